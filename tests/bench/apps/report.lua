-- Writes a table as text, splits it up again and rewrites its fields: building, scanning and slicing.

local function makeTable(rows, salt)
  local cities = {"oslo", "lima", "cairo", "new delhi", "quito", "san jose", "perth"}
  local lines = {}
  for id = 1, rows do
    lines[id] = id .. "," .. cities[(id + salt) % 7 + 1] .. "," .. id * salt % 9973
      .. ",aaabccdddd" .. id % 1000 .. "\n"
  end
  return table.concat(lines)
end

local function split(s, separator)
  local parts, start = {}, 1
  while true do
    local at = s:find(separator, start, true)
    parts[#parts + 1] = s:sub(start, (at or 0) - 1)
    if not at then return parts end
    start = at + 1
  end
end

local function runLengths(s)
  local result, i = "", 1
  while i <= #s do
    local start = i
    while i <= #s and s:byte(i) == s:byte(start) do i = i + 1 end
    result = result .. s:sub(start, start)
    if i - start > 1 then result = result .. i - start end
  end
  return result
end

local function rewrite(source)
  local lines = {}
  for _, line in ipairs(split(source, "\n")) do
    if line ~= "" then
      local fields = split(line, ",")
      if tonumber(fields[3]) % 5 ~= 0 and not fields[2]:find("ose", 1, true) then
        local city = fields[2]:sub(1, 1):upper() .. fields[2]:sub(2)
        lines[#lines + 1] = city .. ":" .. fields[1] .. ":" .. runLengths(fields[4])
      end
    end
  end
  return table.concat(lines, ";")
end

local function run(rounds)
  local hash = 0
  for round = 1, rounds do
    local output = rewrite(makeTable(5000, round))
    for i = 1, #output do hash = (hash * 31 + output:byte(i)) % 1000003 end
  end
  print(hash)
end

run(50)
