-- Fills a buffer from xorshift, then takes its CRC-32, its Adler-32 and a 64-bit FNV-1a of its start.

local band, bor, bxor, lshift, rshift = bit.band, bit.bor, bit.bxor, bit.lshift, bit.rshift

local TABLE = {}
for n = 0, 255 do
  local c = n
  for _ = 1, 8 do c = band(c, 1) == 1 and bxor(0xEDB88320, rshift(c, 1)) or rshift(c, 1) end
  TABLE[n] = c
end

local function scramble(bytes, state)
  for i = 1, #bytes do
    state = bxor(state, lshift(state, 13))
    state = bxor(state, rshift(state, 17))
    state = bxor(state, lshift(state, 5))
    bytes[i] = band(state, 255)
  end
  return state
end

local function crc32(bytes)
  local crc = -1
  for i = 1, #bytes do crc = bxor(TABLE[band(bxor(crc, bytes[i]), 255)], rshift(crc, 8)) end
  return bit.bnot(crc)
end

local function adler32(bytes)
  local a, b = 1, 0
  for i = 1, #bytes do
    a = (a + bytes[i]) % 65521
    b = (b + a) % 65521
  end
  return bor(lshift(b, 16), a)
end

local function fnv1a(bytes, count)
  local hash = 0xCBF29CE484222325ULL
  for i = 1, count do hash = bxor(hash, bytes[i]) * 0x100000001B3ULL end
  return hash
end

local function run(rounds)
  local bytes, state, sum = {}, 7, 0
  for i = 1, 65536 do bytes[i] = 0 end
  for _ = 1, rounds do
    state = scramble(bytes, state)
    sum = bxor(sum, crc32(bytes), adler32(bytes), tonumber(rshift(fnv1a(bytes, 1024), 32)))
  end
  print(sum)
end

run(300)
