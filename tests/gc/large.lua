-- Large live data, which must come through full collections whole, and live data that has no end.
local vm = require "escapement"
local it = require "escapement.iterators"

local Node, Longs, Map = vm.class("Node"), vm.array(vm.i64), it.Dictionary(vm.i32, it.Integer)
vm.fields(Node, { next = Node, value = vm.i64 })
local All = vm.class("All", { list = Node, array = Longs, map = Map })
local Arrays, G = it.List(Longs), vm.statics { kept = Node }
local NODES, LONGS, ENTRIES = 5000000, 50000000, 1000000

local function prepend(list, count)
  for value = 1, count do list = Node { next = list, value = value } end
  return list
end

local function triangle(n) return n * (n + 1) / 2 end

vm.case("survives", {
  setup = function()
    G.kept = prepend(G.kept, 1000) -- dropped below, so that everything after it has to move
    vm.collect("full")
    local all = All { list = prepend(vm.zero(Node), NODES), array = Longs(LONGS), map = Map.new() }
    for i = 0, LONGS - 1 do all.array[i] = i % 10 end
    for key = 1, ENTRIES do all.map:set(key, it.Integer.of(key)) end
    return all
  end,
  run = function(all)
    G.kept = nil
    vm.collect("full")
    local sum, node = 0, all.list
    while node do sum, node = sum + node.value, node.next end
    for value in vm.each(all.array) do sum = sum + value end
    for key = 1, ENTRIES do sum = sum + all.map:get(key).value end
    return sum
  end,
  expect = { result = triangle(NODES) + LONGS / 10 * 45 + triangle(ENTRIES) },
})

vm.case("leaks_nodes", { run = function() G.kept = prepend(G.kept, 1000000000) end })

vm.case("leaks_a_list", {
  run = function()
    local list = Arrays.new()
    while true do list:add(Longs(1 + list:count() % 3000)) end
  end,
})

vm.case("lets_go", {
  run = function()
    G.kept = prepend(G.kept, NODES)
    G.kept = nil
    vm.collect("full")
    vm.collect("young")
  end,
})
