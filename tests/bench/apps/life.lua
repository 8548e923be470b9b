-- Conway's Life on a torus: two-dimensional arrays.

local SIZE = 160

local function neighbours(board, y, x)
  local count = 0
  for dy = -1, 1 do
    for dx = -1, 1 do
      if dx ~= 0 or dy ~= 0 then count = count + board[(y + dy) % SIZE][(x + dx) % SIZE] end
    end
  end
  return count
end

local function step(board, next)
  local alive = 0
  for y = 0, SIZE - 1 do
    for x = 0, SIZE - 1 do
      local count = neighbours(board, y, x)
      next[y][x] = (count == 3 or (count == 2 and board[y][x] == 1)) and 1 or 0
      alive = alive + next[y][x]
    end
  end
  return alive
end

local function run(rounds)
  local even, odd, seed = {}, {}, 7
  for y = 0, SIZE - 1 do
    even[y], odd[y] = {}, {}
    for x = 0, SIZE - 1 do
      seed = seed * 1949 % 1048573
      even[y][x], odd[y][x] = seed % 3 == 0 and 1 or 0, 0
    end
  end
  local hash = 0
  for _ = 1, rounds do hash = (hash * 31 + step(even, odd) + step(odd, even)) % 1000003 end
  print(hash)
end

run(260)
