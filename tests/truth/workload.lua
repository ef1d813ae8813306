-- Compiled loops with side exits, coroutines, errors that unwind, and calls to C and back.
local ffi = require("ffi")
ffi.cdef("void qsort(void *, size_t, size_t, int (*)(const int *, const int *));")

local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end

local function sort_in_c(round)
    local numbers = ffi.new("int[8]", 5, round, 3, 8, 1, 9, 2, 7)
    ffi.C.qsort(numbers, 8, 4, function(a, b) return a[0] - b[0] end)
end

for round = 1, math.huge do
    local sum, words = fibonacci(12), {}
    for i = 1, 300 do
        sum = sum + (i % 7 == round % 7 and math.sin(i) or i)
        words[i % 20 + 1] = ("%d:%s"):format(i, round)
    end
    table.sort(words, function(a, b) return a > b end)
    for value in coroutine.wrap(function() for i = 1, 20 do coroutine.yield(i) end end) do
        sum = sum + value
    end
    pcall(string.gsub, table.concat(words), "%d+", function() error("on purpose") end)
    coroutine.resume(coroutine.create(function() return sum + {} end))
    if round < 100 then sort_in_c(round) end
end
