local vm = require "escapement"
local net = require "escapement.dotnet"
local fails = require("check").fails
local i32 = vm.i32
local Ints = vm.array(i32)

fails("first_of_nothing", function()
  return Ints(0):first() -- trap: the sequence has no such element
end)
fails("sum_overflows", function(n)
  return net.repeated(vm.as(i32, 2000000000), n):sum() -- trap: the sum 14000000000 is too large
end)
fails("query_of_nil", function()
  vm.zero(Ints):distinct() -- trap: a query's source is nil
end)
fails("repeated_key", function(n)
  Ints(n):to_dictionary(function(x) return x end) -- trap: the map has that key already
end)
fails("then_by_without_order_by", function(n)
  Ints(n):then_by(function(x) return x end) -- trap: then_by must come straight after order_by
end)
fails("negative_range", function(n)
  net.range(1, -n) -- trap: cannot have -7 elements
end)
fails("empty_queue", function()
  return net.Queue(i32).new():dequeue() -- trap: the queue is empty
end)
fails("node_of_another_list", function(n)
  local List = net.LinkedList(i32)
  List.new():remove(List.new():add_last(n)) -- trap: the node is not in this list
end)
fails("nil_as_a_key", function(n)
  net.Dictionary(vm.string, i32).new():set(nil, n) -- trap: a key cannot be nil
end)
fails("search_past_the_end", function(n)
  return net.List(i32).new(Ints(n)):index_of(0, 2, n) -- trap: index 2 with a count of 7 is out of bounds
end)

local Base = vm.class("Base")
local Misspelt = vm.class("Misspelt", { id = i32 }, Base)
function Misspelt:equals(other) return self.id == other.di end

fails("equals_that_does_not_compile", function()
  net.List(Base).new(vm.array(Base) { Misspelt() }):contains(Misspelt()) -- trap: 'equals' does not compile
end)
fails("objects_without_an_order", function()
  net.sort(vm.array(Base) { Base(), Misspelt() }) -- trap: two objects have no order
end)
