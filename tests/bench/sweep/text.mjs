// text.fw, for Node.
import { digits, each, flat, lines, measure, n, names, page, size } from "./measure.mjs";

const padded = lines.map((line) => flat(`  ${line} `));
const accented = flat(page.replaceAll("e", "é"));
const [base64, hex] = ["base64", "hex"].map((code) => Buffer.from(page).toString(code));

each("length, isEmpty", (i) => lines[i].length + (lines[i] === ""));
measure("countChars", () => {
  let count = 0;
  for (const _ of accented) count++;
  return count;
});
each("charAt", (i) => lines[i].charCodeAt(11));
each("concat", (i) => size(names[i].concat(lines[i])));
each("startsWith", (i) => lines[i].startsWith("GET /item/1"));
each("endsWith", (i) => lines[i].endsWith("7"));
each("contains", (i) => lines[i].includes("77"));
each("indexOf, in a line", (i) => lines[i].indexOf(" 200"));
measure("indexOf, in a page", () => page.indexOf("item/x"));
each("lastIndexOf, in a line", (i) => lines[i].lastIndexOf("/"));
measure("lastIndexOf, in a page", () => page.lastIndexOf("item/x"));
// Node's own searches are quadratic here, so it looks only for the letter that is missing.
const repetitive = flat("a".repeat(10 * n));
measure("indexOf, repetitive", () => repetitive.indexOf("ab"), true);
measure("lastIndexOf, repetitive", () => repetitive.lastIndexOf("ab"), true);
each("substring", (i) => size(lines[i].substring(3, 15)));
each("slice", (i) => size(lines[i].slice(4)));
measure("slice, cutting lines off both ends", () => {
  let rest = "a line of some text\n".repeat(n), count = 0;
  for (; rest !== ""; count++) rest = count % 2 === 0 ? rest.slice(20) : rest.slice(0, -20);
  return count;
});
const cellAt = (cells, at) => cells[at];
measure("s[i] = c, on a field that a function reads", () => {
  const canvas = { cells: Buffer.alloc(n, ".") };
  let total = 0;
  for (let i = 0; i < n; i++) {
    canvas.cells[i] = 120;
    total += cellAt(canvas.cells, i);
  }
  return total;
});
each("trim", (i) => size(padded[i].trim()));
each("trimStart", (i) => size(padded[i].trimStart()));
each("trimEnd", (i) => size(padded[i].trimEnd()));
each("toUpper, a line", (i) => size(lines[i].toUpperCase()));
measure("toLower, a page", () => size(page.toLowerCase()));
each("equalsIgnoreCase", (i) => lines[i].toLowerCase() === lines[i & ~1].toLowerCase());
measure("reverse", () => size([...page].reverse().join("")));
each("replace, in a line", (i) => size(lines[i].replaceAll("/", "::")));
measure("replace, in a page", () => size(page.replaceAll("item", "article")));
each("split, a line", (i) => lines[i].split(" ").length);
measure("split, a page", () => page.split(" ").length);
measure("split, into characters", () => page.split("").length);
measure("words", () => page.split(/\s+/).length);
measure("lines", () => page.split(/\r?\n/).length);
measure("join", () => size(names.join(", ")));
each("repeat", (i) => size("-".repeat(i % 40)));
each("padLeft", (i) => size(names[i].padStart(20)));
each("padRight", (i) => size(names[i].padEnd(20, ".")));
each("parseInt", (i) => parseInt(digits[i]));
const prices = digits.map((whole) => flat(`${whole}.25`));

each("parseDeci", (i) => Math.trunc(parseFloat(prices[i])));
each("format, plain", (i) => size(`${names[i]} has ${i}`));
each("format, columns", (i) =>
  size(names[i].padEnd(14) + (i / 4).toFixed(2).padStart(10) + String(i).padStart(8)));
measure("toBase64", () => size(Buffer.from(page).toString("base64")));
measure("fromBase64", () => size(Buffer.from(base64, "base64").toString()));
measure("toHex", () => size(Buffer.from(page).toString("hex")));
measure("fromHex", () => size(Buffer.from(hex, "hex").toString()));
each("Text", (i) => size(padded[i].trim().concat("!").toLowerCase().substring(2, 12)));

const request = /^(\w+) \/item\/(?<id>\d+) 2\d\d/;
const [number, address] = [/\d+/g, /[\w.]+@\w+\.(com|org)/];

let made = 0;

each("regex compile, a new pattern", (i) => new RegExp(`u${++made}|\\d+`).test(names[i]), 100);
each("regex compile, the same again", (i) => new RegExp("^\\w").test(names[i]));
each("regex escape", (i) => size(`${digits[i]}.5`.replace(/\W/g, "\\$&")));
each("regex matches, a line", (i) => request.test(lines[i]));
measure("regex matches, a page", () => address.test(page));
each("regex find", (i) => request.exec(lines[i])[2].length);
each("regex group by name", (i) => request.exec(lines[i]).groups.id.length);
measure("regex findAll", () => [...page.matchAll(number)].length);
measure("regex split", () => page.split(number).length);
measure("regex replace", () => size(page.replace(number, "<$&>")));
measure("regex replaceWith", () => size(page.replace(number, (text) => text + "0")));

const result = (message, code, details = "") => ({ message, code, details });

each("Err::ok, error", (i) => {
  const made = i % 2 === 0 ? result("OK", 0) : result(names[i], 2);
  return (made.code === 0) + (made.code !== 0);
});
each("Result.withDetails, toString", (i) => {
  const { message, details } = { ...result(names[i], 2), details: lines[i] };
  return size(`Error: ${message} (Details: ${details})`);
});
