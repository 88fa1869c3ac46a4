-- Generators that are consumed where they are made, each beside the loop that it stands for.
-- bench/peers/dotnet/Generators.cs has the same work with `yield return`, under the names that start with "long_".
local vm = require "escapement"
local it = require "escapement.iterators"
local i32 = vm.i32
local IntList, Ints = it.List(i32), it.Enumerable(i32)
local COUNT = 1000

local items = vm.generator({ IntList }, Ints, function(list)
  for x in vm.each(list) do vm.yield(x) end
end)

local evens = vm.generator({ Ints }, Ints, function(source)
  for x in vm.each(source) do
    if bit.band(x, 1) == 0 then vm.yield(x) end
  end
end)

local with_neighbours = vm.generator({ IntList }, Ints, function(list)
  for x in vm.each(list) do
    if x > 0 then vm.yield(x - 1) end
    vm.yield(x)
    if x < 15 then vm.yield(x + 1) end
  end
end)

local function fill()
  local list = IntList.new()
  for i = 0, COUNT - 1 do list:add(i % 16) end
  return list
end

local function case(name, generate, add_by_hand)
  vm.case(name, {
    setup = fill,
    run = function(list)
      local total = 0
      for x in vm.each(generate(list)) do total = total + x end
      return total
    end,
    expect = { bytes_per_op = { native = 0 } },
  })
  vm.case(name .. "_by_hand", {
    setup = fill,
    run = function(list)
      local total = 0
      for x in vm.each(list) do total = add_by_hand(total, x) end
      return total
    end,
  })
end

case("long_list", items, function(total, x) return total + x end)

case("long_nested", function(list) return evens(items(list)) end, function(total, x)
  if bit.band(x, 1) == 0 then total = total + x end
  return total
end)

case("long_three_yields", with_neighbours, function(total, x)
  if x > 0 then total = total + (x - 1) end
  total = total + x
  if x < 15 then total = total + (x + 1) end
  return total
end)
