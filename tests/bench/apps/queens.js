// Counts the ways to place queens by backtracking: recursion over a shared board.

function place(row, size, columns, rising, falling) {
  if (row === size) return 1;
  let solutions = 0;
  for (let column = 0; column < size; column++) {
    const up = row + column, down = row - column + size;
    if (columns[column] || rising[up] || falling[down]) continue;
    columns[column] = rising[up] = falling[down] = 1;
    solutions += place(row + 1, size, columns, rising, falling);
    columns[column] = rising[up] = falling[down] = 0;
  }
  return solutions;
}

function count(size) { return place(0, size, new Uint8Array(16), new Uint8Array(32), new Uint8Array(32)); }

for (let size = 8; size <= 12; size++) console.log(`${count(size)}`);
console.log(`${count(12)}`);
