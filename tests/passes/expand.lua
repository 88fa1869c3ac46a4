-- A copy of two elements becomes loads and stores, which lets the arrays become scalars.
local vm = require "escapement"
local bulk = require "escapement.bulk"
local Ints = vm.array(vm.i64)

local function run(n)
  local pair, copy = Ints { 1, n }, Ints(2)
  bulk.copy(pair, 0, copy, 0, 2)
  return copy[1]
end

vm.case("expand", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 3, max_bytes = 0 },
})
