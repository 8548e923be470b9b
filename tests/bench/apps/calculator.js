// Tokenizes and parses formulas by recursive descent, then evaluates the trees by virtual calls.

const MODULUS = 10007;

class Variable {
  evaluate(x) { return x; }
}

class Literal {
  constructor(value) { this.value = value; }
  evaluate() { return this.value; }
}

class Binary {
  constructor(left, right) {
    this.left = left;
    this.right = right;
  }
}

class Sum extends Binary {
  evaluate(x) { return (this.left.evaluate(x) + this.right.evaluate(x)) % MODULUS; }
}

class Difference extends Binary {
  evaluate(x) { return (this.left.evaluate(x) - this.right.evaluate(x) + MODULUS) % MODULUS; }
}

class Product extends Binary {
  evaluate(x) { return this.left.evaluate(x) * this.right.evaluate(x) % MODULUS; }
}

function tokenize(source) {
  const tokens = [];
  let i = 0;
  while (i < source.length) {
    const c = source[i];
    if (c >= "0" && c <= "9") {
      let value = 0;
      while (i < source.length && source[i] >= "0" && source[i] <= "9") {
        value = value * 10 + source.charCodeAt(i++) - 48;
      }
      tokens.push({ kind: "n", value });
    } else {
      if (c !== " ") tokens.push({ kind: c, value: 0 });
      i++;
    }
  }
  tokens.push({ kind: "$", value: 0 });
  return tokens;
}

class Parser {
  constructor(tokens) {
    this.tokens = tokens;
    this.position = 0;
  }

  accept(kind) {
    if (this.tokens[this.position].kind !== kind) return false;
    this.position++;
    return true;
  }

  sum() {
    let node = this.product();
    for (;;) {
      if (this.accept("+")) node = new Sum(node, this.product());
      else if (this.accept("-")) node = new Difference(node, this.product());
      else return node;
    }
  }

  product() {
    let node = this.atom();
    while (this.accept("*")) node = new Product(node, this.atom());
    return node;
  }

  atom() {
    if (this.accept("x")) return new Variable();
    if (this.accept("n")) return new Literal(this.tokens[this.position - 1].value);
    this.accept("(");
    const node = this.sum();
    this.accept(")");
    return node;
  }
}

let seed = 7;

function random(bound) {
  seed = seed * 1949 % 1048573;
  return seed % bound;
}

function formula(depth) {
  if (depth === 0) return random(3) === 0 ? "x" : String(random(1000));
  const operators = [" + ", " - ", " * "];
  const inner = formula(depth - 1) + operators[random(3)] + formula(random(depth));
  return random(2) === 0 ? `(${inner})` : inner;
}

function run(rounds) {
  const sources = Array.from({ length: 200 }, () => formula(12));
  let hash = 0;
  for (let round = 1; round <= rounds; round++) {
    for (const source of sources) {
      const tree = new Parser(tokenize(source)).sum();
      for (let x = 1; x <= 8; x++) hash = (hash * 31 + tree.evaluate(x + round)) % 1000003;
    }
  }
  console.log(`${hash}`);
}

run(25);
