-- Traces spheres with shadows and reflections: many short-lived vector objects.

local Vector = {}
Vector.__index = Vector

local function vector(x, y, z) return setmetatable({x = x, y = y, z = z}, Vector) end

function Vector:plus(other) return vector(self.x + other.x, self.y + other.y, self.z + other.z) end
function Vector:minus(other) return vector(self.x - other.x, self.y - other.y, self.z - other.z) end
function Vector:times(k) return vector(self.x * k, self.y * k, self.z * k) end
function Vector:dot(other) return self.x * other.x + self.y * other.y + self.z * other.z end
function Vector:unit() return self:times(1 / math.sqrt(self:dot(self))) end

local LIGHT = vector(-6, 9, -4)

local function nearest(scene, origin, direction)
  local best
  for _, sphere in ipairs(scene) do
    local offset = sphere.center:minus(origin)
    local along = offset:dot(direction)
    local inside = sphere.radius * sphere.radius - offset:dot(offset) + along * along
    if inside >= 0 then
      local distance = along - math.sqrt(inside)
      if distance > 0.001 and (not best or distance < best.distance) then
        best = {sphere = sphere, distance = distance}
      end
    end
  end
  return best
end

local function trace(scene, origin, direction, depth)
  local hit = nearest(scene, origin, direction)
  if not hit then return vector(0.2, 0.3, 0.5) end
  local point = origin:plus(direction:times(hit.distance))
  local normal = point:minus(hit.sphere.center):unit()
  local toLight = LIGHT:minus(point):unit()
  local brightness = 0.1
  if not nearest(scene, point, toLight) then brightness = brightness + math.max(0, normal:dot(toLight)) end
  local color = hit.sphere.color:times(brightness)
  if depth == 0 then return color end
  local bounce = direction:minus(normal:times(2 * direction:dot(normal)))
  return color:plus(trace(scene, point, bounce, depth - 1):times(hit.sphere.shine))
end

local function render(size)
  local scene = {{center = vector(0, -1001, 0), radius = 1000, color = vector(0.6, 0.6, 0.6), shine = 0.2}}
  for i = 0, 11 do
    local center = vector(i % 4 * 1.5 - 2.25, i % 3 * 0.4 - 0.3, math.floor(i / 4) * 1.5 + 3)
    scene[#scene + 1] = {center = center, radius = 0.6, color = vector(i * 0.08, 0.5, 1 - i * 0.08), shine = 0.5}
  end
  local eye = vector(0, 1, -2)
  local hash = 0
  for row = 0, size - 1 do
    for column = 0, size - 1 do
      local direction = vector(column / size - 0.5, 0.3 - row / size, 1)
      local color = trace(scene, eye, direction:unit(), 3)
      hash = (hash * 31 + math.floor((color.x + color.y + color.z) * 85)) % 1000003
    end
  end
  print(hash)
end

render(700)
