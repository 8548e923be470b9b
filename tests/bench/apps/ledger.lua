-- Books a stream of payments: tables with integer and string keys, with insertions and removals.

local function run(payments)
  local shops = {}
  for i = 0, 2999 do shops[i + 1] = "shop-" .. i * 7919 % 10007 end

  local balances, takings = {}, {}
  local closed, seed = 0, 7
  for _ = 1, payments do
    seed = seed * 1949 % 1048573
    local account, amount = seed % 50000 * 1021, seed % 97
    local balance = (balances[account] or 0) + amount
    if balance > 500 then
      balances[account] = nil
      closed = closed + 1
    else
      balances[account] = balance
    end
    local shop = shops[seed % 3000 + 1]
    takings[shop] = (takings[shop] or 0) + amount
  end

  local held, best = 0, 0
  for _, balance in pairs(balances) do held = held + balance end
  for _, taken in pairs(takings) do best = math.max(best, taken) end
  print(closed, held, best)
end

run(3000000)
