-- Calls that Java would not compile, and that must not pass for another overload.
local java = require "escapement.java"
local fails = require("check").fails

local Integer = java.Integer
local List, Map, Queue = java.ArrayList(Integer), java.HashMap(Integer, Integer), java.PriorityQueue(Integer)
local function value_of(box) return box.value end

fails("sorting_by_a_key", function()
  List.new():sort(value_of) -- error: a comparator takes two elements
end)
fails("a_queue_by_a_key", function()
  Queue.new(value_of) -- error: a comparator takes two elements
end)
fails("a_queue_from_a_collection_and_a_comparator", function()
  Queue.new(List.new(), Integer.compare) -- error: only alone or after a capacity
end)
fails("a_load_factor_after_a_map", function()
  Map.new(Map.new(), 0.75) -- error: a load factor follows a capacity
end)
fails("a_key_that_may_be_an_int_or_a_long", function()
  java.Comparator(Integer).comparing(function(box) return box.value + 1 end) -- error: Long.of ... java.Integer
end)
fails("grouping_into_a_function", function()
  List.new():stream():grouping_by(value_of, value_of) -- error: java.Collectors
end)
fails("appending_a_box", function()
  java.StringBuilder.new():append(Integer.of(1)) -- error: pass a box's value
end)
