// The work of cases.fw, for Node. Usage: node cases.js SIZE [PART_OF_A_NAME]
const fs = require("node:fs");
const path = require("node:path");

const n = Number(process.argv[2]);

function measure(name, work) {
  if (!name.includes(process.argv[3] ?? "")) return;
  let best = Infinity;
  let result;
  for (let round = 0; round < 5; round++) {
    const start = process.hrtime.bigint();
    result = work();
    best = Math.min(best, Number(process.hrtime.bigint() - start));
  }
  console.log(`${name}\t${best}\t${result}`);
}

function measureEach(name, step) {
  measure(name, () => {
    let total = 0;
    for (let i = 0; i < n; i++) total += step(i);
    return total;
  });
}

// V8 puts off joining a string's parts until it is read.
function flat(text) {
  flat.last = text.charCodeAt(0);
  return text;
}

// Node has no CSV of its own.
function parseCsv(text) {
  const rows = [];
  let row = [];
  for (let at = 0; at < text.length; at++) {
    const start = at;
    if (text[at] === '"') {
      do at = text.indexOf('"', at + 1) + 1;
      while (text[at] === '"');
      row.push(text.slice(start + 1, at - 1).replaceAll('""', '"'));
    } else {
      while (text[at] !== "," && text[at] !== "\r") at++;
      row.push(text.slice(start, at));
    }
    if (text[at] === "\r") {
      at++;
      rows.push(row);
      row = [];
    }
  }
  return rows;
}

function formatCsv(rows) {
  const quote = (field) => (/[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
  return rows.map((row) => row.map(quote).join(",") + "\r\n").join("");
}

const adder = (amount) => (x) => x + amount;

const [numbers, digits, names, paths, lines, objects, rows] = [[], [], [], [], [], [], []];
for (let i = 0, seed = 1; i < n; i++) {
  seed = (seed * 48271) % 2147483647;
  const x = seed % 1000000;
  numbers.push(x);
  digits.push(String(x));
  names.push(flat(`user-${x}`));
  paths.push(flat(`/srv/site/${x}/index.html`));
  lines.push(flat(`GET /item/${x} 200 ${i % 977}`));
  objects.push(`{"id":${i},"name":"user ${x}","score":${x}.5,"tags":["red","green"]}`);
  rows.push([`row ${i}`, `user-${x}`, "Kite, large", String(x)]);
}
const [page, table] = [lines.join("\n"), formatCsv(rows)];
const document = flat(`[${objects.join(",")}]`);
const tree = JSON.parse(document);
const [request, number] = [/^(\w+) \/item\/(\d+) 2\d\d/, /\d+/g];
fs.writeFileSync("table.csv", table);

// Lists, maps and closures
measure("sort ints", () => numbers.slice().sort((a, b) => a - b)[n >> 1]);
measure("sort strings", () => names.slice().sort()[n >> 1].length);
measure("sortBy", () => numbers.slice().sort((a, b) => b - a)[0]);
measure("map and filter", () => numbers.filter((x) => x % 2 === 1).map((x) => x * 2).length);
measure("reverse, slice, indexOf", () => numbers.slice(1).reverse().indexOf(-1));
measureEach("closures", (i) => adder(i)(1));
measure("int map", () => {
  const counts = new Map();
  for (const x of numbers) counts.set(x, (counts.get(x) ?? 0) + 1);
  return [...counts.keys()].length;
});
measure("string map", () => {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  for (let i = 0; i < n >> 1; i++) counts.delete(names[i]);
  return [...counts.values()].length;
});
measure("Vec", () => {
  const v = [];
  for (const x of numbers) v.push(x);
  return v.sort((a, b) => a - b)[n >> 1] + v.indexOf(-1);
});
measure("Map", () => {
  const m = new Map();
  for (const name of names) m.set(name, (m.get(name) ?? 0) + 1);
  return m.size;
});

// Text
measureEach("split a line", (i) => lines[i].split(" ").length);
measure("split a page", () => page.split(" ").length);
measure("lines", () => page.split(/\r?\n/).length);
measure("words", () => page.split(/\s+/).length);
measure("join", () => names.join(", ").length);
measure("replace", () => flat(page.replaceAll("item", "article")).length);
measure("search a page", () => page.indexOf("item/x") + page.lastIndexOf("item/x"));
measureEach("search a line", (i) =>
  lines[i].indexOf("200") + (lines[i].startsWith("GET") && lines[i].endsWith("7")));
measure("change case", () => page.toUpperCase().toLowerCase().length);
measure("reverse, countChars", () => [...page].reverse().join("").length);
measureEach("substring, trim", (i) => lines[i].substring(3, 15).trim().length);
measureEach("pad, repeat", (i) =>
  flat(names[i].padStart(20)).length + flat("-".repeat(i % 40)).length);
measureEach("format", (i) =>
  flat(names[i].padEnd(14) + (i / 4).toFixed(2).padStart(10) + String(i).padStart(8)).length);
measureEach("parseInt, parseDeci", (i) => parseInt(digits[i]) + parseFloat(digits[i]));
measure("base64", () =>
  Buffer.from(Buffer.from(page).toString("base64"), "base64").toString().length);
measure("hex", () => Buffer.from(Buffer.from(page).toString("hex"), "hex").toString().length);

// Regular expressions
measureEach("regex matches", (i) => Number(request.test(lines[i])));
measureEach("regex find", (i) => request.exec(lines[i])[2].length);
measure("regex findAll", () => [...page.matchAll(number)].length);
measure("regex replace", () => flat(page.replace(number, "<$&>")).length);
measure("regex split", () => page.split(number).length);

// JSON and CSV
measure("json parse", () => JSON.parse(document).length);
measure("json compact", () => flat(JSON.stringify(tree)).length);
measure("json pretty", () => flat(JSON.stringify(tree, null, 2)).length);
measureEach("json getAt, get", (i) => tree[i].id);
measure("json put", () => {
  const object = {};
  for (const name of names) object[name] = true;
  return Object.keys(object).length;
});
measure("csv parse", () => parseCsv(table).length);
measure("csv format", () => flat(formatCsv(rows)).length);
measure("csv records", () => {
  const [header, ...rest] = parseCsv(fs.readFileSync("table.csv", "utf8"));
  let total = 0;
  for (const row of rest) total += new Map(header.map((name, i) => [name, row[i]])).size;
  return total;
});

// Time, arithmetic and files
measureEach("toIso, parseIso", (i) => Date.parse(new Date(i * 1000001).toISOString()) % 1000);
measureEach("toDate", (i) => new Date(i * 1000001).getUTCDate());
measureEach("math", (i) =>
  Math.floor(Math.sqrt(i) + Math.sin(i) + Math.log(i + 1)) + Math.max(i, 9));
measureEach("Random", (i) => Number(Math.random() < 1));
measureEach("paths", (i) => path.join(path.dirname(paths[i]), path.extname(paths[i])).length);
measure("writeText, readText", () => {
  fs.writeFileSync("page.txt", page);
  return fs.readFileSync("page.txt", "utf8").length;
});
measureEach("stat", (i) => fs.statSync("table.csv").size);
