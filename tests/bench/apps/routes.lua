-- Finds routes: Dijkstra with a binary heap on a random graph, and breadth first through a maze.

local seed = 7

local function random(bound)
  seed = seed * 1949 % 1048573
  return seed % bound
end

local function add(heap, entry)
  local i = #heap + 1
  heap[i] = entry
  while i > 1 and heap[bit.rshift(i, 1)].distance > entry.distance do
    heap[i] = heap[bit.rshift(i, 1)]
    i = bit.rshift(i, 1)
  end
  heap[i] = entry
end

local function take(heap)
  local top, last = heap[1], table.remove(heap)
  local size, i = #heap, 1
  if size == 0 then return top end
  while 2 * i <= size do
    local child = 2 * i
    if child < size and heap[child + 1].distance < heap[child].distance then child = child + 1 end
    if heap[child].distance >= last.distance then break end
    heap[i] = heap[child]
    i = child
  end
  heap[i] = last
  return top
end

local function farthest(graph, start)
  local distances, heap, result = {}, {}, 0
  for i = 1, #graph do distances[i] = 1000000000 end
  distances[start] = 0
  add(heap, {node = start, distance = 0})
  while #heap > 0 do
    local entry = take(heap)
    if entry.distance <= distances[entry.node] then
      result = entry.distance
      for _, edge in ipairs(graph[entry.node]) do
        local distance = entry.distance + edge.cost
        if distance < distances[edge.target] then
          distances[edge.target] = distance
          add(heap, {node = edge.target, distance = distance})
        end
      end
    end
  end
  return result
end

local function flood(walls, start)
  local size, steps = #walls, {}
  for y = 1, size do
    local row = {}
    for x = 1, size do row[x] = -1 end
    steps[y] = row
  end
  local dx, dy = {1, 0, -1, 0}, {0, 1, 0, -1}
  local queue, head, total = {start * size + start}, 1, 0
  steps[start + 1][start + 1] = 0
  while queue[head] do
    local x, y = queue[head] % size + 1, math.floor(queue[head] / size) + 1
    head = head + 1
    total = total + steps[y][x]
    for d = 1, 4 do
      local nx, ny = x + dx[d], y + dy[d]
      if nx >= 1 and ny >= 1 and nx <= size and ny <= size and not walls[ny][nx] and steps[ny][nx] < 0 then
        steps[ny][nx] = steps[y][x] + 1
        queue[#queue + 1] = (ny - 1) * size + nx - 1
      end
    end
  end
  return total
end

local function run(nodes, rounds)
  local graph, walls = {}, {}
  for i = 1, nodes do
    graph[i] = {}
    for j = 1, 5 do graph[i][j] = {target = random(nodes) + 1, cost = random(100) + 1} end
  end
  for y = 1, 400 do
    walls[y] = {}
    for x = 1, 400 do walls[y][x] = random(4) == 0 end
  end
  local hash = 0
  for round = 1, rounds do
    hash = (hash * 31 + farthest(graph, round + 1) + flood(walls, round * 10)) % 1000003
  end
  print(hash)
end

run(20000, 16)
