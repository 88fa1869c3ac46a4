-- The methods of escapement.dotnet that the measured chains of tests/models/queries.tsv do not reach.
local vm = require "escapement"
local it = require "escapement.iterators"
local net = require "escapement.dotnet"
local check = require "check"
local equal, i32 = check.equal, vm.i32

local Ints, List, Set = vm.array(i32), net.List(i32), net.HashSet(i32)
assert(List == it.List(i32) and net.Dictionary(i32, i32) == it.Dictionary(i32, i32))

local function digits(source)
  local number = 0
  for digit in vm.each(source) do number = number * 10 + digit end
  return number
end

check.holds("list_methods", function(n)
  local list = List.new(Ints { 3, 1, n, 1 })
  assert(list:contains(n) and list:index_of(1) == 1 and list:index_of(9) == -1 and list:capacity() == 4)
  assert(list:find(function(x) return x > 3 end) == 7 and list:find_index(function(x) return x > n end) == -1)
  assert(list:exists(function(x) return x == n end) and not list:true_for_all(function(x) return x > 1 end))
  assert(list:remove(1) and not list:remove(2))
  list:add_range(list)
  equal(digits(list), 371371)
  list:remove_range(1, 2)
  list:reverse()
  equal(digits(list:get_range(1, 3)), 733)
  list:sort()
  equal(digits(list:as_read_only()), 1337)
  local total = 0
  list:for_each(function(x) total = total + x end)
  equal(total, 14)
end)

check.holds("sorting_a_long_array", function(n)
  local numbers = net.range(0, 200):select(function(i) return vm.as(i32, i * n % 101) end):to_array()
  local total = numbers:sum()
  net.sort(numbers, function(a, b) return b - a end)
  for i = 1, #numbers - 1 do assert(numbers[i - 1] >= numbers[i]) end
  equal(numbers:sum(), total)
end)

check.holds("dictionary_methods", function(n)
  local map = net.Dictionary(vm.string, i32).new()
  map:add("a", 1)
  assert(map:try_add("b", n) and not map:try_add("a", 2) and map:contains_value(7) and map:keys():contains("b"))
  assert(map:get_value_or_default("c") == 0 and map:get_value_or_default("c", 5) == 5 and map:keys() == map:keys())
  local view = net.ReadOnlyDictionary(vm.string, i32).of(map)
  local found, value = view:try_get_value("b")
  assert(found and value == 7 and not view:contains_key("c") and view:keys():count() == 2)
  equal(digits(view:values():to_list()), 17)
  equal(view:to_array()[1].value, 7)
  map:clear()
  map:set("c", 3)
  equal(digits(map:values()), 3)
end)

check.holds("sorted_list_methods", function(n)
  local map = net.SortedList(i32, i32).new()
  for key in vm.each(Ints { 5, n, 2 }) do map:add(key, key + 1) end
  assert(map:index_of_key(n) == 2 and map:index_of_key(3) == -1 and map:values():get(0) == 3 and map:contains_value(6))
  map:remove_at(1)
  equal(digits(map:keys()), 27)
  equal(map:to_list():get(1).value, 8)
  map:clear()
  assert(not map:try_get_value(2))
end)

check.holds("set_methods", function(n)
  local set, odd = Set.new(net.range(1, n)), Set.new(Ints { 1, 3, 5 })
  assert(odd:is_subset_of(set) and set:is_superset_of(odd) and not odd:is_superset_of(set))
  assert(set:overlaps(Ints { 9, n }) and not odd:overlaps(Ints { 2 }))
  equal(set:remove_where(function(x) return x < 3 end), 2)
  set:intersect_with(odd)
  equal(digits(Set.new(set)), 35)
end)

check.holds("queue_wraps_round_and_grows", function(n)
  local queue = net.Queue(i32).new(3)
  for i = 1, n do
    queue:enqueue(i)
    if i % 3 == 0 then queue:dequeue() end
  end
  assert(queue:peek() == 3 and queue:contains(7) and not queue:contains(2))
  equal(digits(queue:to_array()), 34567)
  queue:clear()
  assert(not queue:try_dequeue() and not queue:try_peek())
end)

check.holds("stack_gives_the_latest_first", function(n)
  local stack = net.Stack(i32).new(Ints { 1, 2 })
  stack:push(n)
  equal(digits(stack), 721)
  local _, top = stack:try_pop()
  assert(top == 7 and stack:pop() == 2 and stack:peek() == 1)
end)

check.holds("linked_list_moves_its_nodes", function(n)
  local list = net.LinkedList(i32).new(Ints { 1, 2, 3 })
  local two = list:find(2)
  list:remove(two)
  list:add_first(two)
  list:add_after(two, n)
  list:add_before(two, 9)
  equal(digits(list), 92713)
  assert(two:previous() == list:first() and list:first():previous() == nil and list:last():next() == nil)
  assert(list:remove(7) and not list:contains(7))
  list:remove_first()
  list:remove_last()
  two:set_value(4)
  equal(digits(list), 41)
  list:clear()
  assert(list:first() == nil and list:last() == nil)
end)

check.holds("immutable_array_is_copied_to_change", function(n)
  local short = net.ImmutableArray(i32).of(Ints { 1, 2 })
  local long = short:add(n):set_item(0, 4)
  assert(digits(short) == 12 and digits(long) == 427 and long:length() == 3 and long:index_of(7) == 2)
  assert(long:any() and long:all(function(x) return x > 1 end) and long:first(function(x) return x < 4 end) == 2)
  assert(long:last() == 7 and long:aggregate(0, function(a, b) return a + b end) == 13 and long:sum() == 13)
  equal(digits(long:where(function(x) return x > 2 end)), 47)
  equal(net.ImmutableArray(i32).empty():first_or_default(), 0)
end)

check.holds("string_builder_spans_chunks", function(n)
  local text = net.StringBuilder.new("0123456789abcde"):append(-n * 1000):append(vm.as(vm.string, "xy"):char_at(1))
  assert(text:append_line():to_string() == "0123456789abcde-7000y\n" and text:get(16) == 55)
  text:set_length(3)
  assert(text:append("!"):to_string() == "012!" and text:clear():to_string() == "")
end)

local Shape = vm.class("Shape", { size = i32 })
local Square = vm.class("Square", {}, Shape)
function Shape:area() return vm.as(i32, self.size * self.size) end

check.holds("queries_over_subclasses_boxes_and_strings", function(n)
  local shapes = vm.array(Shape) { Shape { size = 1 }, Square { size = n }, nil, Square { size = 2 } }
  equal(shapes:of_type(Square):select(Shape.area):sum(), 53)
  equal(digits(vm.array(vm.any) { vm.box(i32, n), shapes, vm.box(i32, 3) }:of_type(i32)), 73)
  local words = vm.as(vm.string, "b,c,a,b"):split(",")
  assert(words:min() == "a" and words:distinct():order_by(function(word) return word end):last() == "c")
  assert(words:contains("c") and words:group_by(function(word) return word end):first():count() == 2)
  assert(net.repeated(0.5, n):sum() == 3.5 and net.empty(vm.string):max() == nil)
end)

local Key = vm.class("Key", {})
vm.methods(Key, { hash = vm.func({}, i32), equals = vm.func({ Key }, vm.bool) })
local AbstractKey = vm.class("AbstractKey", {}, Key)
local NumberKey = vm.class("NumberKey", { number = i32 }, AbstractKey)
function NumberKey:hash() return self.number end
function NumberKey:equals(other) return self.number == vm.as(NumberKey, other).number end

check.holds("a_key_may_inherit_abstract_methods", function(n)
  local set = net.HashSet(AbstractKey).new()
  assert(set:add(NumberKey { number = n }) and not set:add(NumberKey { number = 7 }) and set:add(NumberKey()))
end)

local Log = vm.statics { disposals = i32 }
local Closing = vm.class("Closing", {})
function Closing.dispose() Log.disposals = Log.disposals + 1 end

local counting = vm.generator({}, net.Enumerable(i32), function()
  for _ in vm.using(Closing()) do
    for i = 1, 9 do vm.yield(i) end
  end
end)

check.holds("a_query_that_stops_early_disposes_of_its_source", function()
  Log.disposals = 0
  equal(digits(counting():where(function(x) return x > 2 end):take(2)), 34)
  equal(counting():select_many(function() return counting() end):first(), 1)
  equal(digits(counting():zip(Ints { 1 }, function(a, b) return a + b end)), 2)
  equal(Log.disposals, 4)
end)
