-- Two maps, one loop. Both cursors are structs, but SortedList's iterator() returns its cursor as an interface.
--   escapement explain scripts/sorted_list.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local function sum_values(map)
  local sum = 0
  for pair in vm.each(map) do sum = sum + pair.value end
  return sum
end

local function case(name, Map, bytes)
  vm.case(name, {
    options = { model = { "net8", "net9", "net10" } },
    setup = function()
      local map = Map.new()
      for key = 0, 14 do map:set(key, key) end
      return map
    end,
    run = sum_values,
    expect = { result = 105, bytes_per_op = bytes },
  })
end

case("dictionary", it.Dictionary(vm.i32, vm.i32), 0)
case("sorted_list", it.SortedList(vm.i32, vm.i32), { net8 = 48, net9 = 48, net10 = 0 })
