-- Ranks players several ways: the library's sort with a closure.

local function digest(players)
  local hash = 0
  for _, p in ipairs(players) do hash = (hash * 31 + p.id) % 1000003 end
  return hash
end

local function run(count)
  local seed = 7
  local function random(bound)
    seed = seed * 1949 % 1048573
    return seed % bound
  end
  local players = {}
  for id = 1, count do
    players[id] = {id = id, name = "player" .. random(50000), score = random(10000), age = random(60) + 15}
  end

  table.sort(players, function(a, b)
    if a.name ~= b.name then return a.name < b.name end
    return a.id < b.id
  end)
  print(digest(players))
  for target = 2000, 8000, 2000 do
    local adults = {}
    for _, p in ipairs(players) do
      if p.age >= 18 then adults[#adults + 1] = p end
    end
    local function gap(p) return math.abs(p.score - target) end
    table.sort(adults, function(a, b)
      if gap(a) ~= gap(b) then return gap(a) < gap(b) end
      return a.id < b.id
    end)
    print(digest(adults))
  end
end

run(100000)
