-- Two dynamic programmes: the edit distance between strings, and a knapsack.

local seed = 7

local function random(bound)
  seed = seed * 1949 % 1048573
  return seed % bound
end

local function strand(length)
  local bases, parts = {"A", "C", "G", "T"}, {}
  for i = 1, length do parts[i] = bases[random(4) + 1] end
  return table.concat(parts)
end

local function editDistance(a, b)
  local width, previous, current = #b, {}, {}
  for j = 0, width do previous[j], current[j] = j, 0 end
  for i = 1, #a do
    current[0] = i
    for j = 1, width do
      local replaced = previous[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1)
      current[j] = math.min(replaced, math.min(previous[j], current[j - 1]) + 1)
    end
    previous, current = current, previous
  end
  return previous[width]
end

local function knapsack(items, capacity)
  local best = {}
  for room = 0, capacity do best[room] = 0 end
  for _ = 1, items do
    local weight = random(400) + 1
    local value = random(1000)
    for room = capacity, weight, -1 do
      if best[room - weight] + value > best[room] then best[room] = best[room - weight] + value end
    end
  end
  return best[capacity]
end

for _ = 1, 10 do print(editDistance(strand(2000), strand(2000)), knapsack(400, 20000)) end
