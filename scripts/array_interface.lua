-- An array needs no cursor until it is seen through its interface. Even then, all empty arrays share one.
--   escapement explain scripts/array_interface.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local Array, Ints = vm.array(vm.i32), it.Enumerable(vm.i32)

local function sum_directly(array)
  local sum = 0
  for x in vm.each(array) do sum = sum + x end
  return sum
end

local function sum_through_interface(array)
  local sum = 0
  for x in vm.each(vm.as(Ints, array)) do sum = sum + x end
  return sum
end

local function case(name, length, run, bytes)
  vm.case(name, {
    options = { model = { "net9", "net10" } },
    setup = function()
      local array = Array(length)
      for i = 0, #array - 1 do array[i] = 1 end
      return array
    end,
    run = run,
    expect = { result = length, bytes_per_op = bytes },
  })
end

case("array_directly", 512, sum_directly, 0)
case("array_through_interface", 512, sum_through_interface, { net9 = 32, net10 = 0 })
case("empty_through_interface", 0, sum_through_interface, 0)
