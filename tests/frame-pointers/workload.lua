-- An index of the text on standard input: patterns, tables, sorting, closures and formatting.
local places, words, number = {}, {}, 0
for line in io.lines() do
    number = number + 1
    for word in line:lower():gmatch("%a+") do
        if not places[word] then
            places[word] = {}
            words[#words + 1] = word
        end
        table.insert(places[word], number)
    end
end
table.sort(words, function(a, b)
    if #places[a] ~= #places[b] then return #places[a] > #places[b] end
    return a < b
end)

local function mean(numbers)
    local sum = 0
    for _, value in ipairs(numbers) do sum = sum + value end
    return sum / #numbers
end

for rank = 1, math.min(#words, 300) do
    local lines = places[words[rank]]
    io.write(("%-16s %6.2f %8.2f %s\n"):format(words[rank], math.log(rank * #lines), mean(lines),
        table.concat(lines, ",", 1, math.min(#lines, 4))))
end
