local vm = require "escapement"
local fails = require("check").fails

local Node, Longs = vm.class("Node"), vm.array(vm.i64)
vm.fields(Node, { link = Node, payload = Longs })
local G = vm.statics { head = Node }

fails("leak", function()
  while true do G.head = Node { link = G.head, payload = Longs(30) } end -- trap: heap
end)

fails("one_array_larger_than_the_heap", function(n)
  G.head = Node { payload = Longs(n * 10000000) } -- trap: heap
end)
