-- Multiplies large matrices of decimals, held as lists of rows.

local function make(size, salt)
  local matrix = {}
  for i = 0, size - 1 do
    local row = {}
    for j = 0, size - 1 do row[j + 1] = (i * salt + j * j) % 17 * 0.25 end
    matrix[i + 1] = row
  end
  return matrix
end

local function multiply(a, b)
  local size, product = #a, {}
  for i = 1, size do
    local row = {}
    for j = 1, size do row[j] = 0 end
    for k = 1, size do
      local factor, other = a[i][k], b[k]
      for j = 1, size do row[j] = row[j] + factor * other[j] end
    end
    product[i] = row
  end
  return product
end

local function traceOfProduct(a, b)
  local sum = 0
  for i = 1, #a do
    for k = 1, #a do sum = sum + a[i][k] * b[k][i] end
  end
  return sum
end

local function run(size)
  local a, b = make(size, 3), make(size, 5)
  print(string.format("%d", traceOfProduct(multiply(a, b), multiply(b, a))))
end

run(580)
