-- One loop in three tiers. Machine code alone makes it fast; only the optimiser stops it allocating.
--   escapement run scripts/tiers.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local List = it.ArrayList(it.Integer)

local function sum_values(list)
  local sum = 0
  for number in vm.each(list) do sum = sum + number.value end
  return sum
end

vm.case("foreach", {
  options = { model = "jdk25", tier = { "interpret", "baseline", "auto" } },
  setup = function()
    local list = List.new()
    for i = 0, 7 do list:add(it.Integer.of(i)) end
    return list
  end,
  run = sum_values,
  -- Boehm widens the JDK's references, and with them its objects.
  expect = function(_, row)
    local bytes = ({ interpret = 32, baseline = 32, auto = 0 })[row.tier]
    return { result = 28, bytes_per_op = not row.gc:find "boehm" and { jdk21 = bytes, jdk25 = bytes } or nil }
  end,
})
