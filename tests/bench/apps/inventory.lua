-- A plain script: top-level loops, with tables as lists and as a map.

local prices, names, stock = {}, {}, {}
local seed, revenue, refills = 7, 0, 0

for i = 0, 499 do
  names[i + 1] = "item" .. i
  prices[i + 1] = i % 40 + 1
  stock["item" .. i] = 20
end

for _ = 1, 3000 do
  local basket = {}
  while #basket < 1000 do
    seed = seed * 1949 % 1048573
    basket[#basket + 1] = seed % 500 + 1
  end
  for j = 1, #basket do
    local item = basket[j]
    local name = names[item]
    local left = stock[name]
    if left == 0 then
      left = 20
      refills = refills + 1
      prices[item] = prices[item] % 40 + 1
    end
    stock[name] = left - 1
    revenue = revenue + prices[item]
  end
end

print(revenue, refills)
