// The JSON tasks of orders.fw.
const [task, path, batches, size] = process.argv.slice(2);

function measure(work) {
  for (let batch = 0; batch < Number(batches); batch++) {
    const start = process.cpuUsage();
    let checksum = 0;
    for (let i = Number(size); i > 0; i--) checksum += work();
    const { user, system } = process.cpuUsage(start);
    console.log(`${user + system} ${checksum}`);
  }
}

const input = require("fs").readFileSync(path, "utf8");
if (task === "decode") {
  measure(() => JSON.parse(input).orders.length);
} else {
  const reply = JSON.parse(input);
  measure(() => JSON.stringify(reply).length);
}
