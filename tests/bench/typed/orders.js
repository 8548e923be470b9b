// The JSON tasks of orders.fw.
const [task, path, times] = process.argv.slice(2);
const input = require("fs").readFileSync(path, "utf8");
let checksum = 0;
if (task === "decode") {
  for (let i = 0; i < Number(times); i++) checksum += JSON.parse(input).orders.length;
} else {
  const reply = JSON.parse(input);
  for (let i = 0; i < Number(times); i++) checksum += JSON.stringify(reply).length;
}
console.log(String(checksum));
