// language.fw, for Node.
import { digits, each, flat, lines, measure, n, names, numbers, page, size } from "./measure.mjs";

class Shape {
  constructor(side) { this.side = side; }
  area() { return this.side; }
}
class Square extends Shape {
  constructor(side) { super(side); }
  area() { return super.area() * this.side; }
}
class Link {
  next = null;
}

const fib = (k) => (k < 2 ? k : fib(k - 1) + fib(k - 2));
const depth = (k) => (k === 0 ? 0 : 1 + depth(k - 1));
const divide = (a, b = 7) => [(a / b) | 0, a % b];
const bump = (box, by) => { box.k ^= by; };
const adder = (amount) => (x) => x + amount;
const element = (row, at) => row[at];
const height = (place) => place.x + place.z;
const same = (a, b) => a.length === b.length && a.every((x, i) => x === b[i]);

const shapes = numbers.map((x) => (x % 2 === 0 ? new Shape(x % 100) : new Square(x % 100)));
const points = numbers.map((x) => ({ x: x % 4, y: 1 }));
const decimals = numbers.map((x) => x / 8);
const [wholes, fractions] = [numbers, decimals];
const mixed = numbers.map((x) => (x % 2 === 0 ? x : x + 0.5));
let counter = 0;

measure("+ - *", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += numbers[i] * 3 - i;
  return total;
});
measure("// %", () => {
  let total = 0;
  for (let i = 0; i < n; i++) {
    total += ((numbers[i] / (i + 1)) | 0) + (numbers[i] % (i + 1));
  }
  return total;
});
measure("bit operators", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += (((numbers[i] << 2) ^ (i >> 1)) & ~7) | 1;
  return total;
});
measure("decimals", () => {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += decimals[i] * 2 - decimals[i] / 4;
  return Math.trunc(sum);
});
measure("if, &&, ||", () => {
  let total = 0;
  for (let i = 0; i < n; i++) {
    if (numbers[i] > 900000 || (i > 5 && numbers[i] < 9000)) total += 1;
  }
  return total;
});
measure("?:", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += numbers[i] % 2 === 0 ? 3 : i;
  return total;
});
measure("while, break, continue", () => {
  let total = 0;
  for (let i = 0; i < n; i++) {
    let k = numbers[i];
    while (true) {
      k >>= 2;
      if (k % 2 === 1) continue;
      if (k < 100) break;
    }
    total += k;
  }
  return total;
});
measure("switch on int", () => {
  let total = 0;
  for (let i = 0; i < n; i++) {
    switch (numbers[i] % 8) {
      case 0: total += 1; break;
      case 1: total += 2; break;
      case 2: total += 5; break;
      case 3: total += 10; break;
      case 4: total += 17; break;
      case 5: total += 26; break;
      default: total -= 1;
    }
  }
  return total;
});
measure("switch on str", () => {
  let total = 0;
  const verbs = ["GET", "POST", "DELETE", "OPTIONS-ALL"];
  for (let i = 0; i < n; i++) {
    switch (verbs[numbers[i] % 4]) {
      case "GET": total += 3; break;
      case "POST": total += 4; break;
      case "DELETE": total += 6; break;
      case "OPTIONS-ALL": total += 11; break;
    }
  }
  return total;
});
measure("a global", () => {
  counter = 0;
  for (let i = 0; i < n; i++) counter = (counter + numbers[i]) & 1023;
  return counter;
});
measure("swap", () => {
  let [a, b] = [0, 1];
  for (let i = 0; i < n; i++) [a, b] = [b, (a + numbers[i]) & 1023];
  return a;
});

each("recursion", (i) => fib(12 + (i % 2)), 100);
each("deep recursion", (i) => depth(5000 + (i % 2)), 1000);
measure("several results, defaults", () => {
  let total = 0;
  for (let i = 0; i < n; i++) {
    const [whole, rest] = divide(numbers[i]);
    total += whole + rest;
  }
  return total;
});
measure("inout", () => {
  const box = { k: 0 };
  for (let i = 0; i < n; i++) bump(box, numbers[i]);
  return box.k;
});
measure("making closures", () => {
  const kept = Array(64).fill(adder(0));
  for (let i = 0; i < n; i++) kept[i & 63] = adder(i);
  return kept[1](1);
});
measure("a captured variable", () => {
  let total = 0;
  const add = (x) => { total += x; };
  for (let i = 0; i < n; i++) add(numbers[i]);
  return total;
});

measure("new, super", () => {
  const kept = Array(64).fill(shapes[0]);
  for (let i = 0; i < n; i++) kept[i & 63] = new Square(i % 100);
  return kept[1].side;
});
measure("methods", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += shapes[i].area();
  return total;
});
measure("fields", () => {
  for (let i = 0; i < n; i++) points[i].y = points[i].x & 1;
  return points[0].y;
});
measure("a long chain of objects", () => {
  let head = null;
  for (let i = 0; i < n; i++) {
    const link = new Link();
    link.next = head;
    head = link;
  }
  return head !== null;
});
measure("record literals", () => {
  const kept = Array(64).fill(points[0]);
  for (let i = 0; i < n; i++) kept[i & 63] = { x: i, y: 2 };
  return kept[1].x;
});
measure("records compared", () => {
  let total = 0;
  for (let i = 0; i < n; i++) {
    total += points[i].x === points[0].x && points[i].y === points[0].y;
  }
  return total;
});
measure("records converted", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += height({ ...points[i], z: 0 });
  return total;
});
measure("fixed arrays", () => {
  const grid = Array.from({ length: 64 }, () => new Int32Array(64));
  for (let i = 0; i < n; i++) grid[i & 63][numbers[i] & 63] += 1;
  return grid[1][1];
});
measure("a fixed array as an argument", () => {
  let total = 0;
  const row = new Int32Array(256).fill(3);
  for (let i = 0; i < n; i++) total += element(row, i & 255);
  return total;
});
measure("fixed arrays copied", () => {
  const row = new Int32Array(16);
  const rows = Array.from({ length: 8 }, () => new Int32Array(16));
  for (let i = 0; i < n; i++) {
    rows[i & 7].set(row);
    row[i & 15] = i;
  }
  return rows[1][1];
});

measure("dyn + *, ints", () => {
  let sum = 0;
  for (let i = 0; i < n; i++) sum = sum + wholes[i] * 2;
  return Math.trunc(sum);
});
measure("dyn <, ints", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += wholes[i] < wholes[0];
  return total;
});
measure("dyn + *, decimals", () => {
  let sum = 0;
  for (let i = 0; i < n; i++) sum = sum + fractions[i] * 2;
  return Math.trunc(sum);
});
measure("dyn <, decimals", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += fractions[i] < fractions[0];
  return total;
});
measure("dyn + *, both at random", () => {
  let sum = 0;
  for (let i = 0; i < n; i++) sum = sum + mixed[i] * 2;
  return Math.trunc(sum);
});
measure("dyn <, both at random", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += mixed[i] < mixed[0];
  return total;
});
measure("in and out of dyn", () => {
  let total = 0;
  const held = Array(64).fill(0);
  for (let i = 0; i < n; i++) {
    held[i & 63] = shapes[i];
    const shape = held[i & 63];
    if (shape instanceof Shape) total += shape.side;
  }
  return total;
});

each("str + str", (i) => size(names[i] + ": " + lines[i]));
measure("str +=", () => {
  let s = "";
  for (let i = 0; i < n; i++) s += names[i];
  return size(s);
});
measure("str += char", () => {
  let s = "";
  for (let i = 0; i < n; i++) s += String.fromCharCode(97 + (i % 26));
  return size(s);
});
measure("str prepended", () => {
  let s = "";
  for (let i = 0; i < n; i++) s = i % 1000 === 0 ? "" : digits[i] + flat(s);
  return size(s);
});
measure("str ==", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += lines[i] === lines[i >> 1];
  return total;
});
measure("str <", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += lines[i] < lines[i >> 1];
  return total;
});
measure("s[i]", () => {
  let total = 0;
  for (let i = 0; i < n; i++) total += page.charCodeAt(i * 7);
  return total;
});
measure("s[i] = c", () => {
  const s = Buffer.from(page, "latin1");
  for (let i = 0; i < n; i++) s[i * 7] = 120;
  return s.latin1Slice().length;
});
measure("for in a str", () => {
  let total = 0;
  for (const c of page) total += c === " ";
  return total;
});
each("String(int)", (i) => size(String(numbers[i] * 1000 + 7)));
each("String(deci)", (i) => size(String(decimals[i])));
each("Int32(str)", (i) => Number(digits[i]));
each("Decimal(str)", (i) => Math.trunc(Number(digits[i] + ".25")));
measure("String(list)", () => size(`[ ${numbers.join(", ")} ]`));

measure("list literals", () => {
  const kept = Array(64).fill([0]);
  for (let i = 0; i < n; i++) kept[i & 63] = [i, 2, 3];
  return kept[1][0];
});
measure("map literals", () => {
  const kept = Array(64).fill(new Map());
  for (let i = 0; i < n; i++) kept[i & 63] = new Map().set("a", i).set("b", 2);
  return kept[1].get("a");
});
measure("fill", () => new Array(n).fill(7)[n - 1]);
measure("for in a list", () => {
  let total = 0;
  numbers.forEach((x, i) => { total += x ^ i; });
  return total;
});
measure("lists compared", () => same(numbers.slice(), numbers));
measure("lists of lists compared", () => {
  const [a, b] = [numbers.map((x) => [x, 1]), numbers.map((x) => [x, 1])];
  return a.every((row, i) => same(row, b[i]));
});

each("println", (i) => {
  console.log(`${names[i]} ${i}`);
  return 0;
}, 10);
each("println(record)", (i) => {
  console.log(points[i]);
  return 0;
}, 10);
