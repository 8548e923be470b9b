// data.fw, for Node.
import fs from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { digits, each, flat, lines, measure, n, names, size } from "./measure.mjs";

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

const quote = (field) => (/[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
const formatRow = (row) => row.map(quote).join(",");
const formatCsv = (rows) => rows.map((row) => formatRow(row) + "\r\n").join("");

const objects = digits.map((x, i) =>
  flat(`{"id":${i},"name":"user ${x}","score":${x}.5,"tags":["red","green"]}`));
const rows = digits.map((x, i) => [flat(`row ${i}`), names[i], "Kite, large", x]);
const [document, table] = [flat(`[${objects.join(",")}]`), formatCsv(rows)];
const series = flat(`[${digits.join(",")}]`);
const wide = JSON.stringify(Array.from({ length: n / 40 }, (_, i) => Object.fromEntries(
  digits.slice(40 * i, 40 * i + 40).map((x, at) => [`field_number_${at}`, Number(x)]))));
const tree = JSON.parse(document);
fs.writeFileSync("table.csv", table);

measure("json parse, records", () => JSON.parse(document).length);
measure("json wide records, parse, get", () => {
  let total = 0;
  for (const record of JSON.parse(wide)) total += record.field_number_12 + record.field_number_31;
  return total;
});
measure("json parse, numbers", () => JSON.parse(series).length);
each("json tryParse, small", (i) => JSON.parse(objects[i]).id);
measure("json compact", () => size(JSON.stringify(tree)));
each("json stringify, small", (i) => flat(JSON.stringify(tree[i])) !== "");
measure("json pretty", () => size(JSON.stringify(tree, null, 2)));
each("json quote", (i) => size(JSON.stringify(lines[i])));
each("json getAt", (i) => typeof tree[i] === "object");
each("json getAt, get", (i) => tree[i].id);
measure("json for in, get", () => {
  let total = 0;
  for (const record of tree) total += record.name.length;
  return total;
});
each("json keys, size", (i) => Object.keys(tree[i]).length + tree[i].tags.length);
measure("json put, many keys", () => {
  const object = {};
  for (let i = 0; i < n; i++) object[names[i]] = true;
  return Object.keys(object).length;
});
measure("json get, key assigned", () => {
  const object = {};
  for (let i = 0; i < n; i++) object[`k${i}`] = true;
  for (let i = 0; i < n; i++) {
    object[`renamed ${i}`] = object[`k${i}`];
    delete object[`k${i}`];
  }
  return Object.keys(object).length;
}, true);
each("json built and written", (i) =>
  size(JSON.stringify({ id: i, name: names[i], tags: [0.5, null] })));

measure("csv parse", () => parseCsv(table).length);
measure("csv format", () => size(formatCsv(rows)));
each("csv formatRow", (i) => size(formatRow(rows[i])));
each("csv asText", (i) => size(/^[=+@\t\r-]/.test(names[i]) ? `'${names[i]}` : names[i]));
measure("csv open", () =>
  parseCsv(fs.readFileSync("table.csv", "utf8")).reduce((sum, row) => sum + row.length, 0));
measure("csv records", () => {
  const [header, ...rest] = parseCsv(fs.readFileSync("table.csv", "utf8"));
  let total = 0;
  for (const row of rest) total += new Map(header.map((name, i) => [name, row[i]])).size;
  return total;
});

const db = new DatabaseSync(":memory:");
function refill() {
  db.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); BEGIN");
  const insert = db.prepare("INSERT INTO t VALUES (?, ?)");
  let last;
  names.forEach((name, i) => { last = insert.run(i, name); });
  db.exec("COMMIT");
  return last.lastInsertRowid + last.changes;
}
refill();
const byId = db.prepare("SELECT name FROM t WHERE id = ?");
measure("sqlite execute", refill);

measure("sqlite query", () =>
  db.prepare("SELECT * FROM t").all().reduce((sum, row) => sum + row.id, 0));
measure("sqlite records", () =>
  db.prepare("SELECT * FROM t").all().reduce((sum, row) => sum + row.id, 0));
each("sqlite first", (i) => byId.get(i).name.length);
const blank = db.prepare("UPDATE t SET name = '' WHERE id = ?");
each("sqlite transaction", (i) => {
  db.exec("BEGIN IMMEDIATE");
  blank.run(i);
  db.exec("COMMIT");
  return 0;
}, 10);
each("sqlite open, close", () => {
  new DatabaseSync(":memory:").close();
  return 0;
}, 500);
