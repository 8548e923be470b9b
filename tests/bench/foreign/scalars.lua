-- Calls a C function that does almost nothing, so that the time is that of the calls.

local ffi = require("ffi")
ffi.cdef("int toupper(int c);")
local C = ffi.C

local sum = 0
for i = 1, 100000000 do sum = sum + C.toupper(bit.band(i, 127)) end
print(string.format("%d", sum))
