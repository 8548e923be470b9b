// collections.fw, for Node.
import { each, lines, measure, n, names, numbers } from "./measure.mjs";

const decimals = numbers.map((x) => x / 8);
const byNumber = new Map(numbers.map((x, i) => [x, i]));
const byName = new Map(names.map((name, i) => [name, i]));
const [values, entries] = [numbers.slice(), new Map(byName)];

measure("list.push", () => {
  const list = [];
  for (let i = 0; i < n; i++) list.push(i);
  return list.length;
});
measure("list.pop, isEmpty", () => {
  const list = numbers.slice();
  let total = 0;
  while (list.length > 0) total += list.pop();
  return total;
});
measure("list.insert, removeAt", () => {
  let total = 0;
  const list = Array(100).fill(0);
  for (let i = 0; i < n; i++) {
    list.splice(numbers[i] % 100, 0, i);
    total += list.splice(i % 100, 1)[0];
  }
  return total;
});
measure("list.removeAt(0), as a queue", () => {
  const list = names.slice();
  let total = 0;
  while (list.length > 0) total += list.shift().length;
  return total;
}, true);
// Node's unshift is linear, so the front is gathered apart.
measure("list.insert(0), with push", () => {
  const front = [], back = [];
  for (let i = 0; i < n; i++) (i % 3 === 0 ? back : front).push(names[i]);
  const list = front.reverse().concat(back);
  return list[0].length + list.length;
}, true);
measure("list.clear", () => {
  const list = [];
  for (let i = 0; i < n; i++) {
    list.push(names[i]);
    if (i % 10 === 0) list.length = 0;
  }
  return list.length;
});
measure("list.copy", () => numbers.slice().length + names.slice().length);
each("list.slice", (i) => numbers.slice(i, i + 8).length);
measure("list.indexOf, ints", () => numbers.indexOf(-1));
measure("list.indexOf, decimals", () => decimals.indexOf(-1.5));
measure("list.indexOf, strings", () => names.indexOf("user-nobody"));
each("list.contains, short", (i) => [3, 5, 8, 13].includes(i & 15));
measure("list.reverse, ints", () => {
  numbers.reverse().reverse();
  return 0;
});
measure("list.reverse, strings", () => {
  names.reverse().reverse();
  return 0;
});
measure("list.sort, ints", () => numbers.slice().sort((a, b) => a - b)[n >> 1]);
measure("list.sort, decimals", () => Math.trunc(decimals.slice().sort((a, b) => a - b)[n >> 1]));
measure("list.sort, strings", () => names.slice().sort()[n >> 1].length);
measure("list.sortBy", () => numbers.slice().sort((a, b) => b - a)[0]);
const ordered = numbers.slice().sort((a, b) => a - b);

measure("list.sortBy, in order", () => ordered.sort((a, b) => a - b)[0]);
measure("list.map", () => numbers.map((x) => x * 2)[0]);
measure("list.filter", () => numbers.filter((x) => x % 2 === 1).length);

measure("map[int] =", () => {
  const counts = new Map();
  for (let i = 0; i < n; i++) counts.set(numbers[i], i);
  return counts.size;
});
measure("map[str] =", () => {
  const counts = new Map();
  for (let i = 0; i < n; i++) counts.set(names[i], i);
  return counts.size;
});
each("map[int]", (i) => byNumber.get(numbers[i]));
each("map[str]", (i) => byName.get(names[i]));
each("map.has", (i) => byName.has(lines[i]));
each("map.getOr", (i) => byNumber.get(i) ?? 1);
measure("map.remove", () => {
  let total = 0;
  const recent = new Map();
  for (let i = 0; i < n; i++) {
    recent.set(names[i], i);
    if (i >= 100) total += recent.delete(names[i - 100]);
  }
  return total;
});
// In Node, a new iterator for each key or the same key each time would be quadratic.
measure("map, oldest key removed", () => {
  const cache = new Map(), oldest = cache.keys();
  for (let i = 0; i < n; i++) {
    cache.set(i, i);
    if (cache.size > Math.floor(n / 4)) cache.delete(oldest.next().value);
  }
  return cache.size;
}, true);
measure("map, one key moved to the end", () => {
  const cache = new Map();
  for (let i = 0; i < n; i++) cache.set(i, i);
  for (let i = 0; i < n; i++) {
    cache.delete(i);
    cache.set(i, i);
  }
  return cache.get(n - 1);
}, true);
measure("map.clear, isEmpty", () => {
  let total = 0;
  const few = new Map();
  for (let i = 0; i < n; i++) {
    few.set(i, i);
    if (i % 10 === 0) few.clear();
    total += few.size === 0;
  }
  return total;
});
measure("map.keys", () => [...byName.keys()].length);
measure("map.values", () => [...byName.values()].length);
measure("for in a map", () => {
  let total = 0;
  for (const [key, value] of byNumber) total += key ^ value;
  return total;
});

measure("Vec.push, pop, size", () => {
  const v = [];
  for (let i = 0; i < n; i++) {
    v.push(i, names[i]);
    v.pop();
  }
  return v.length;
});
each("Vec.get, set", (i) => (values[i] = values[i]));
measure("Vec.insert, removeAt, clear", () => {
  let total = 0;
  const v = [];
  for (let i = 0; i < n; i++) {
    v.unshift(i, 2);
    v.shift();
    if (v.length > 50) total += (v.length = 0) === 0;
  }
  return total;
});
measure("Vec.indexOf", () => values.indexOf(-1));
measure("Vec filled, then searched", () => {
  const v = [];
  for (const x of numbers) v.push(x);
  return v.indexOf(-1);
});
measure("Vec.reverse", () => values.reverse().reverse().length);
measure("Vec.sort", () => values.slice().sort((a, b) => a - b)[n >> 1]);
measure("Map.set, getOr", () => {
  const m = new Map();
  for (let i = 0; i < n; i++) m.set(names[i], (m.get(names[i]) ?? 0) + 1);
  return m.size;
});
each("Map.get, has, contains", (i) =>
  (entries.has(names[i]) && entries.has(names[0]) ? entries.get(names[i]) : 0));
measure("Map.insert, remove", () => {
  let total = 0;
  const m = new Map();
  for (let i = 0; i < n; i++) total += m.set(names[i], i).delete(names[i]);
  return total;
});
measure("Map.keys, values", () => [...entries.keys()].length + [...entries.values()].length);
