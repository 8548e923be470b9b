-- Tokenizes and parses formulas by recursive descent, then evaluates the trees by virtual calls.

local MODULUS = 10007

local function class()
  local methods = {}
  methods.__index = methods
  return methods
end

local Variable, Number, Sum, Difference, Product, Parser = class(), class(), class(), class(), class(), class()

function Variable:evaluate(x) return x end
function Number:evaluate() return self.value end
function Sum:evaluate(x) return (self.left:evaluate(x) + self.right:evaluate(x)) % MODULUS end
function Difference:evaluate(x) return (self.left:evaluate(x) - self.right:evaluate(x) + MODULUS) % MODULUS end
function Product:evaluate(x) return self.left:evaluate(x) * self.right:evaluate(x) % MODULUS end

local function binary(kind, left, right) return setmetatable({left = left, right = right}, kind) end

local function tokenize(source)
  local tokens, i = {}, 1
  while i <= #source do
    local c = source:byte(i)
    if c >= 48 and c <= 57 then
      local value = 0
      while c and c >= 48 and c <= 57 do
        value = value * 10 + c - 48
        i = i + 1
        c = source:byte(i)
      end
      tokens[#tokens + 1] = {kind = "n", value = value}
    else
      if c ~= 32 then tokens[#tokens + 1] = {kind = string.char(c), value = 0} end
      i = i + 1
    end
  end
  tokens[#tokens + 1] = {kind = "$", value = 0}
  return tokens
end

function Parser:accept(kind)
  if self.tokens[self.position].kind ~= kind then return false end
  self.position = self.position + 1
  return true
end

function Parser:sum()
  local node = self:product()
  while true do
    if self:accept("+") then node = binary(Sum, node, self:product())
    elseif self:accept("-") then node = binary(Difference, node, self:product())
    else return node end
  end
end

function Parser:product()
  local node = self:atom()
  while self:accept("*") do node = binary(Product, node, self:atom()) end
  return node
end

function Parser:atom()
  if self:accept("x") then return setmetatable({}, Variable) end
  if self:accept("n") then return setmetatable({value = self.tokens[self.position - 1].value}, Number) end
  self:accept("(")
  local node = self:sum()
  self:accept(")")
  return node
end

local seed = 7

local function random(bound)
  seed = seed * 1949 % 1048573
  return seed % bound
end

local function formula(depth)
  if depth == 0 then return random(3) == 0 and "x" or tostring(random(1000)) end
  local operators = {" + ", " - ", " * "}
  local inner = formula(depth - 1) .. operators[random(3) + 1] .. formula(random(depth))
  return random(2) == 0 and "(" .. inner .. ")" or inner
end

local function run(rounds)
  local sources = {}
  for i = 1, 200 do sources[i] = formula(12) end
  local hash = 0
  for round = 1, rounds do
    for _, source in ipairs(sources) do
      local tree = setmetatable({tokens = tokenize(source), position = 1}, Parser):sum()
      for x = 1, 8 do hash = (hash * 31 + tree:evaluate(x + round)) % 1000003 end
    end
  end
  print(hash)
end

run(25)
