// Writes a table as text, splits it up again and rewrites its fields: building, scanning and slicing.

function table(rows, salt) {
  const cities = ["oslo", "lima", "cairo", "new delhi", "quito", "san jose", "perth"];
  let result = "";
  for (let id = 1; id <= rows; id++) {
    result += `${id},${cities[(id + salt) % 7]},${id * salt % 9973},aaabccdddd${id % 1000}\n`;
  }
  return result;
}

function runLengths(s) {
  let result = "", i = 0;
  while (i < s.length) {
    const start = i;
    while (i < s.length && s[i] === s[start]) i++;
    result += s[start];
    if (i - start > 1) result += i - start;
  }
  return result;
}

function rewrite(source) {
  const lines = [];
  for (const line of source.split("\n")) {
    if (line === "") continue;
    const fields = line.split(",");
    if (Number(fields[2]) % 5 === 0 || fields[1].includes("ose")) continue;
    const city = fields[1].slice(0, 1).toUpperCase() + fields[1].slice(1);
    lines.push(`${city}:${fields[0]}:${runLengths(fields[3])}`);
  }
  return lines.join(";");
}

function run(rounds) {
  let hash = 0;
  for (let round = 1; round <= rounds; round++) {
    const output = rewrite(table(5000, round));
    for (let i = 0; i < output.length; i++) hash = (hash * 31 + output.charCodeAt(i)) % 1000003;
  }
  console.log(`${hash}`);
}

run(50);
