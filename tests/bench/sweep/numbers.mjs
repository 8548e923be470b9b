// numbers.fw, for Node.
import assert from "node:assert";
import { each, names, numbers, size } from "./measure.mjs";

const fractions = numbers.map((x) => (x + 1) / 1000001);
const moments = numbers.map((x) => x * 1000001);
const stamps = moments.map((moment) => new Date(moment).toISOString());

each("abs, min, max, clamp", (i) =>
  Math.abs(Math.min(i, 9) - Math.max(i, 99)) + Math.min(Math.max(i, 5), 50));
each("floor", (i) => Math.floor(fractions[i] * 99));
each("ceil", (i) => Math.ceil(fractions[i] * 99));
each("round", (i) => Math.round(fractions[i] * 99));
each("sqrt", (i) => Math.trunc(Math.sqrt(fractions[i]) * 99));
each("exp", (i) => Math.trunc(Math.exp(fractions[i]) * 99));
each("log", (i) => Math.trunc(Math.log(fractions[i]) * 99));
each("log2", (i) => Math.trunc(Math.log2(fractions[i]) * 99));
each("log10", (i) => Math.trunc(Math.log10(fractions[i]) * 99));
each("sin", (i) => Math.trunc(Math.sin(fractions[i]) * 99));
each("cos", (i) => Math.trunc(Math.cos(fractions[i]) * 99));
each("tan", (i) => Math.trunc(Math.tan(fractions[i]) * 99));
each("asin", (i) => Math.trunc(Math.asin(fractions[i]) * 99));
each("acos", (i) => Math.trunc(Math.acos(fractions[i]) * 99));
each("atan", (i) => Math.trunc(Math.atan(fractions[i]) * 99));
each("pow", (i) => Math.trunc(Math.pow(fractions[i], 1.5) * 99));
each("hypot", (i) => Math.trunc(Math.hypot(fractions[i], 1.5) * 99));
each("atan2", (i) => Math.trunc(Math.atan2(fractions[i], 1.5) * 99));
each("pow, squaring", (i) => Math.trunc(Math.pow(fractions[i], 2) * 99));
each("isNaN", (i) => Number.isNaN(fractions[i]));
each("Random.next", () => Math.random() < 1);
each("Random.nextInt, between", (i) =>
  Math.floor(Math.random() * (i + 1)) + Math.floor(Math.random() * 6) + 1 > 0);

each("now", () => Date.now() > 0);
each("parseIso", (i) => Date.parse(stamps[i]) % 1000);
each("toIso", (i) => new Date(moments[i]).toISOString().charCodeAt(3));
each("time::format", (i) => size(new Date(moments[i]).toUTCString()));
each("localOffset", (i) => -new Date(moments[i]).getTimezoneOffset());
each("fromDate", (i) => Date.UTC(1970 + (i % 99), i % 12, 1 + (i % 28)) % 1009);
each("toDate", (i) => new Date(moments[i]).getUTCDate());

each("test::check", (i) => {
  assert.ok(numbers[i] >= 0);
  return 0;
});
each("test::equal", (i) => {
  assert.deepStrictEqual([i, names[i]], [i, names[i]]);
  return 0;
});
