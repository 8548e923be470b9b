-- Counts the ways to place queens by backtracking: recursion over a shared board.

local function place(row, size, columns, rising, falling)
  if row == size then return 1 end
  local solutions = 0
  for column = 1, size do
    local up, down = row + column, row - column + size + 1
    if not (columns[column] or rising[up] or falling[down]) then
      columns[column], rising[up], falling[down] = true, true, true
      solutions = solutions + place(row + 1, size, columns, rising, falling)
      columns[column], rising[up], falling[down] = false, false, false
    end
  end
  return solutions
end

local function flags(count)
  local result = {}
  for i = 1, count do result[i] = false end
  return result
end

local function count(size) return place(0, size, flags(16), flags(32), flags(32)) end

for size = 8, 12 do print(count(size)) end
print(count(12))
