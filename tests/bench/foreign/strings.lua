-- Calls a C function that takes a string.

local ffi = require("ffi")
ffi.cdef("int atoi(const char* s);")
local C = ffi.C

local numbers, sum = {"7", "-250", "65536", "  1000000007"}, 0
for i = 1, 20000000 do sum = sum + C.atoi(numbers[bit.band(i, 3) + 1]) end
print(string.format("%d", sum))
