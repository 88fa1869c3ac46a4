local vm = require "escapement"
local it = require "escapement.iterators"
local fails = require("check").fails
local i32 = vm.i32

local List, ArrayList = it.List(i32), it.ArrayList(i32)
local Dictionary, SortedList, HashMap = it.Dictionary(i32, i32), it.SortedList(i32, i32), it.HashMap(i32, i32)

local function two_in(list)
  list:add(1)
  list:add(2)
  return list
end

local function two_keys_in(map)
  map:set(1, 1)
  map:set(2, 2)
  return map
end

fails("get_within_the_capacity", function()
  return two_in(List.new()):get(2) -- trap: index 2 is outside a list of 2 elements
end)
fails("set_below_zero", function(n)
  two_in(ArrayList.new()):set(-n, 0) -- trap: index -7 is outside a list of 2 elements
end)
fails("remove_past_the_end", function(n)
  two_in(List.new()):remove_at(n) -- trap: index 7 is outside a list of 2 elements
end)
fails("pop_when_empty", function()
  return List.new():pop() -- trap: pop() on an empty list
end)
fails("negative_capacity", function(n)
  List.new(-n) -- trap: a list cannot have a capacity of -7
end)
fails("negative_range", function(n)
  it.unboxed.range(0, -n) -- trap: a range cannot have -7 elements
end)
fails("next_of_the_empty_iterator", function()
  return it.empty_iterator(i32)():next() -- trap: no elements left
end)
fails("next_past_the_end", function()
  return ArrayList.new(4):iterator():next() -- trap: no elements left
end)

fails("list_grows_in_a_loop", function()
  local list = two_in(List.new())
  for x in vm.each(list) do list:add(x) end -- trap: the list changed while it was being iterated
end)
fails("list_is_set_in_a_boxed_loop", function()
  local list = two_in(List.new())
  for x in vm.each(vm.as(it.Enumerable(i32), list)) do list:set(0, x) end -- trap: the list changed
end)
fails("array_list_shrinks_to_the_cursor", function()
  local list = two_in(ArrayList.new())
  for _ in vm.each(list) do list:pop() end -- trap: the list changed
end)
fails("dictionary_changes_in_a_loop", function()
  local map = two_keys_in(Dictionary.new())
  for pair in vm.each(map) do map:set(pair.key + 2, 0) end -- trap: the map changed while it was being iterated
end)
fails("sorted_list_changes_in_a_loop", function(n)
  local map = two_keys_in(SortedList.new())
  for _ in vm.each(map) do map:set(n, n) end -- trap: the map changed
end)
fails("hash_map_changes_in_its_last_turn", function(n)
  local map = HashMap.new()
  map:set(n, n)
  for _ in vm.each(map) do map:remove(n) end -- trap: the map changed
end)

fails("dictionary_lacks_the_key", function(n)
  return two_keys_in(Dictionary.new()):get(n) -- trap: the map has no key 7
end)
fails("sorted_list_lacks_the_key", function(n)
  return two_keys_in(SortedList.new()):get(n) -- trap: the map has no key 7
end)
fails("hash_map_lacks_the_key", function(n)
  return it.HashMap(it.Integer, i32).new():get(it.Integer.of(n)) -- trap: the map has no such key
end)
fails("negative_capacity_of_a_map", function(n)
  it.HashMap(vm.i32, vm.i32).new(-n) -- trap: a map cannot have a capacity of -7
end)
