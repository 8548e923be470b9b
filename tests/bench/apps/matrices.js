// Multiplies large matrices of decimals, held as lists of rows.

const zeros = (size) => Array.from({ length: size }, () => new Float64Array(size));

function make(size, salt) {
  const matrix = zeros(size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) matrix[i][j] = (i * salt + j * j) % 17 * 0.25;
  }
  return matrix;
}

function multiply(a, b) {
  const size = a.length, product = zeros(size);
  for (let i = 0; i < size; i++) {
    const row = product[i];
    for (let k = 0; k < size; k++) {
      const factor = a[i][k], other = b[k];
      for (let j = 0; j < size; j++) row[j] += factor * other[j];
    }
  }
  return product;
}

function traceOfProduct(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) {
    for (let k = 0; k < a.length; k++) sum += a[i][k] * b[k][i];
  }
  return sum;
}

function run(size) {
  const a = make(size, 3), b = make(size, 5);
  console.log(`${Math.trunc(traceOfProduct(multiply(a, b), multiply(b, a)))}`);
}

run(580);
