-- Calls a C function that takes a decimal and writes through a pointer.

local ffi = require("ffi")
ffi.cdef("double frexp(double x, int* exponent);")
local C = ffi.C

local sum, exponent = 0, ffi.new("int[1]")
for i = 1, 50000000 do
  C.frexp(i, exponent)
  sum = sum + exponent[0]
end
print(string.format("%d", sum))
