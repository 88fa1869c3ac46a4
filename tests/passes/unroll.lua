-- The loop is peeled a turn at a time until its index is a constant in each, which lets the array become scalars.
local vm = require "escapement"
local Ints = vm.array(vm.i64)

local function run(n)
  local pair = Ints(2)
  for i = 0, 1 do pair[i] = n end
  return pair[1]
end

vm.case("unroll", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 3, max_bytes = 0 },
})
