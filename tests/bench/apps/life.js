// Conway's Life on a torus: two-dimensional arrays.

const SIZE = 160;

function neighbours(board, y, x) {
  let count = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      if (dx !== 0 || dy !== 0) count += board[(y + dy + SIZE) % SIZE][(x + dx + SIZE) % SIZE];
    }
  }
  return count;
}

function step(board, next) {
  let alive = 0;
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const count = neighbours(board, y, x);
      next[y][x] = count === 3 || (count === 2 && board[y][x] === 1) ? 1 : 0;
      alive += next[y][x];
    }
  }
  return alive;
}

function run(rounds) {
  const even = Array.from({ length: SIZE }, () => new Int32Array(SIZE));
  const odd = Array.from({ length: SIZE }, () => new Int32Array(SIZE));
  let seed = 7;
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      seed = seed * 1949 % 1048573;
      if (seed % 3 === 0) even[y][x] = 1;
    }
  }
  let hash = 0;
  for (let round = 0; round < rounds; round++) hash = (hash * 31 + step(even, odd) + step(odd, even)) % 1000003;
  console.log(`${hash}`);
}

run(260);
