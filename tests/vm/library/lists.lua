local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"
local equal, i32 = check.equal, vm.i32

local function digits(source)
  local number = 0
  for x in vm.each(source) do number = number * 10 + x end
  return number
end

local function upto(List, count, capacity)
  local list = List.new(capacity)
  for i = 1, count do list:add(i) end
  return list
end

for name, List in pairs { list = it.List(i32), array_list = it.ArrayList(i32) } do
  check.returns(name .. "_grows_past_its_capacity", 1234567, function(n) return digits(upto(List, n, 1)) end)

  check.returns(name .. "_edits", 29456, function(n)
    local list = upto(List, n)
    equal(list:pop(), 7)
    list:set(2, 9)
    list:remove_at(0)
    equal(list:count(), 5)
    return digits(list)
  end)

  check.returns(name .. "_is_usable_after_clear", 7, function(n)
    local list = upto(List, n)
    list:clear()
    list:add(n)
    return digits(list)
  end)

  check.returns(name .. "_cursors_are_independent", 3 * 123 * 2, function()
    local list, sum = upto(List, 3), 0
    for x in vm.each(list) do sum = sum + x * digits(list) end
    return sum
  end)
end

local Ints, IntList, IntSeq = vm.array(i32), it.List(i32), it.Enumerable(i32)
check.returns("new_lists_share_nothing", 12, function()
  local a, b = IntList.new(), IntList.new(0)
  a:add(1)
  b:add(2)
  return a:get(0) * 10 + b:get(0)
end)

check.returns("list_as_enumerable", 1234567, function(n) return digits(vm.as(IntSeq, upto(IntList, n))) end)

local Pair = it.Pair(vm.u8, it.Integer)
local PairList = it.List(Pair)
check.returns("list_of_structs_holding_references", 28 * 1001, function(n)
  local list, sum = PairList.new(), 0
  for i = 1, n do list:add(Pair { key = i, value = it.Integer.of(i * 1000) }) end
  for pair in vm.each(list) do sum = sum + pair.key + pair.value.value end
  return sum
end)

check.returns("array_as_enumerable", 70, function(n)
  local array = Ints(2)
  array[0] = n
  return digits(vm.as(IntSeq, array))
end)

check.holds("empty_arrays_share_a_cursor", function(n)
  local a, b = vm.as(IntSeq, Ints(0)):iterator(), vm.as(IntSeq, Ints(n - 7)):iterator()
  assert(a == b and not a:move_next() and not b:move_next())
  assert(Ints(1):iterator() ~= Ints(1):iterator())
end)

local ImmutableList = it.ImmutableList(i32)
check.returns("immutable_list_copies_its_array", 70, function(n)
  local array = Ints(2)
  array[0] = n
  local list = ImmutableList.of(array)
  array[1] = 1
  assert(list:count() == 2 and list:get(0) == 7)
  return digits(vm.as(it.Iterable(i32), list))
end)

local Removing = vm.interface("Removing", { remove = vm.func({}) })
check.returns("array_list_cursor_removes", 246, function(n)
  local list = upto(it.ArrayList(i32), n)
  local cursor = list:iterator()
  while cursor:has_next() do
    if cursor:next() % 2 == 1 then vm.as(Removing, cursor):remove() end
  end
  return digits(list)
end)

local empty_iterator = it.empty_iterator(it.Integer)
check.holds("the_empty_iterator_is_shared", function()
  assert(empty_iterator() == empty_iterator() and not empty_iterator():has_next())
end)

check.holds("small_integers_are_shared", function(n)
  local of = it.Integer.of
  assert(of(120 + n) == of(127) and of(-121 - n) == of(-128) and of(128) ~= of(128) and of(-129) ~= of(-129))
  assert(of(n).value == 7 and of(-129).value == -129 and of(1000):equals(of(1000)))
end)
