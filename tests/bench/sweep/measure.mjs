// measure.fw, for Node.
import fs from "node:fs";

export const n = Number(process.argv[2]);

const isWanted = (name) => name.includes(process.argv[3] ?? "");

function rounds(once) {
  const until = performance.now() + 50;
  let count = 0;
  return () => count++ === 0 || (!once && (count <= 5 || performance.now() < until));
}

function note(name, best, result) {
  fs.appendFileSync("timings.tsv", `${name}\t${best}\t${Number(result)}\n`);
}

export function measure(name, work, once = false) {
  if (!isWanted(name)) return;
  let [best, result] = [Infinity];
  for (const goesOn = rounds(once); goesOn(); ) {
    const start = process.hrtime.bigint();
    result = work();
    best = Math.min(best, Number(process.hrtime.bigint() - start));
  }
  note(name, best, result);
}

export async function measureAsync(name, work, once = false) {
  if (!isWanted(name)) return;
  let [best, result] = [Infinity];
  for (const goesOn = rounds(once); goesOn(); ) {
    const start = process.hrtime.bigint();
    result = await work();
    best = Math.min(best, Number(process.hrtime.bigint() - start));
  }
  note(name, best, result);
}

export function each(name, step, weight = 1) {
  measure(name, () => {
    let total = 0;
    for (let i = 0, count = n / weight; i < count; i++) total += step(i);
    return total;
  });
}

export function eachAsync(name, step, weight = 1) {
  return measureAsync(name, async () => {
    let total = 0;
    for (let i = 0; i < n / weight; i++) total += await step(i);
    return total;
  });
}

// V8 puts off joining a string's parts until it is read.
export function flat(text) {
  flat.last = text.charCodeAt(0);
  return text;
}

export const size = (text) => flat(text).length;

export const [numbers, digits, names, lines] = [[], [], [], []];
for (let i = 0, seed = 1; i < n; i++) {
  seed = (seed * 48271) % 2147483647;
  const x = seed % 1000000;
  numbers.push(x);
  digits.push(String(x));
  names.push(flat(`user-${x}`));
  lines.push(flat(`GET /item/${x} 200 ${i % 977}`));
}
export const page = lines.join("\n");
