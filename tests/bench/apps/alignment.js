// Two dynamic programmes: the edit distance between strings, and a knapsack.

let seed = 7;

function random(bound) {
  seed = seed * 1949 % 1048573;
  return seed % bound;
}

function strand(length) {
  let result = "";
  for (let i = 0; i < length; i++) result += "ACGT"[random(4)];
  return result;
}

function editDistance(a, b) {
  const width = b.length;
  let previous = new Int32Array(width + 1), current = new Int32Array(width + 1);
  for (let j = 0; j <= width; j++) previous[j] = j;
  for (let i = 1; i <= a.length; i++) {
    current[0] = i;
    for (let j = 1; j <= width; j++) {
      const replaced = previous[j - 1] + (a.charCodeAt(i - 1) === b.charCodeAt(j - 1) ? 0 : 1);
      current[j] = Math.min(replaced, Math.min(previous[j], current[j - 1]) + 1);
    }
    [previous, current] = [current, previous];
  }
  return previous[width];
}

function knapsack(items, capacity) {
  const best = new Int32Array(capacity + 1);
  for (let item = 0; item < items; item++) {
    const weight = random(400) + 1, value = random(1000);
    for (let room = capacity; room >= weight; room--) {
      if (best[room - weight] + value > best[room]) best[room] = best[room - weight] + value;
    }
  }
  return best[capacity];
}

for (let round = 0; round < 10; round++) {
  console.log(`${editDistance(strand(2000), strand(2000))} ${knapsack(400, 20000)}`);
}
