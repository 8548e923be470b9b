-- Toggles random keys in a balanced tree: recursion, rotations and a steady turnover of nodes.

local function heightOf(node) return node and node.height or 0 end

local function measure(node)
  node.height = math.max(heightOf(node.left), heightOf(node.right)) + 1
  return node
end

local function rotateLeft(node)
  local top = node.right
  node.right = top.left
  top.left = measure(node)
  return measure(top)
end

local function rotateRight(node)
  local top = node.left
  node.left = top.right
  top.right = measure(node)
  return measure(top)
end

local function balance(node)
  local tilt = heightOf(node.left) - heightOf(node.right)
  if tilt > 1 then
    if heightOf(node.left.left) < heightOf(node.left.right) then node.left = rotateLeft(node.left) end
    return rotateRight(node)
  end
  if tilt < -1 then
    if heightOf(node.right.right) < heightOf(node.right.left) then node.right = rotateRight(node.right) end
    return rotateLeft(node)
  end
  return measure(node)
end

-- Adds the key if it is absent, and removes it otherwise.
local function toggle(node, key)
  if not node then return {key = key, height = 1, left = false, right = false} end
  if key < node.key then
    node.left = toggle(node.left, key)
  elseif key > node.key then
    node.right = toggle(node.right, key)
  else
    if not node.left then return node.right end
    if not node.right then return node.left end
    local next = node.right
    while next.left do next = next.left end
    node.key = next.key
    node.right = toggle(node.right, next.key)
  end
  return balance(node)
end

local function digest(node, hash)
  if not node then return hash end
  return digest(node.right, (digest(node.left, hash) * 31 + node.key) % 1000003)
end

local function run(changes)
  local root, seed = false, 7
  for _ = 1, changes do
    seed = seed * 1949 % 1048573
    root = toggle(root, seed % 40000)
  end
  print(root.height, digest(root, 0))
end

run(700000)
