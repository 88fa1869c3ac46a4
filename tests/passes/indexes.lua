-- `i + 1` only grows, so the array's length is checked only for the last turn.
local vm = require "escapement"
local Ints = vm.array(vm.i64)

local function run(ints)
  local sum = 0
  for i = 0, #ints - 2 do sum = sum + ints[i + 1] + 1 end
  return sum
end

vm.case("indexes", { setup = function() return Ints(41) end, run = run, expect = { result = 40 } })
