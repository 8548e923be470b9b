// Toggles random keys in a balanced tree: recursion, rotations and a steady turnover of nodes.

class Node {
  constructor(key) {
    this.key = key;
    this.height = 1;
    this.left = null;
    this.right = null;
  }
}

function heightOf(node) { return node === null ? 0 : node.height; }

function measure(node) {
  node.height = Math.max(heightOf(node.left), heightOf(node.right)) + 1;
  return node;
}

function rotateLeft(node) {
  const top = node.right;
  node.right = top.left;
  top.left = measure(node);
  return measure(top);
}

function rotateRight(node) {
  const top = node.left;
  node.left = top.right;
  top.right = measure(node);
  return measure(top);
}

function balance(node) {
  const tilt = heightOf(node.left) - heightOf(node.right);
  if (tilt > 1) {
    if (heightOf(node.left.left) < heightOf(node.left.right)) node.left = rotateLeft(node.left);
    return rotateRight(node);
  }
  if (tilt < -1) {
    if (heightOf(node.right.right) < heightOf(node.right.left)) node.right = rotateRight(node.right);
    return rotateLeft(node);
  }
  return measure(node);
}

// Adds the key if it is absent, and removes it otherwise.
function toggle(node, key) {
  if (node === null) return new Node(key);
  if (key < node.key) {
    node.left = toggle(node.left, key);
  } else if (key > node.key) {
    node.right = toggle(node.right, key);
  } else {
    if (node.left === null) return node.right;
    if (node.right === null) return node.left;
    let next = node.right;
    while (next.left !== null) next = next.left;
    node.key = next.key;
    node.right = toggle(node.right, next.key);
  }
  return balance(node);
}

function digest(node, hash) {
  if (node === null) return hash;
  return digest(node.right, (digest(node.left, hash) * 31 + node.key) % 1000003);
}

function run(changes) {
  let root = null, seed = 7;
  for (let n = 0; n < changes; n++) {
    seed = seed * 1949 % 1048573;
    root = toggle(root, seed % 40000);
  }
  console.log(`${root.height} ${digest(root, 0)}`);
}

run(700000);
