-- What each construct and cursor allocates before any optimisation, under the three layouts: native, jdk*, net*.
local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"
local i32 = vm.i32

local Empty, Point = vm.class("Empty"), vm.struct("Point", { x = i32, y = i32 })
local Mixed = vm.class("Mixed", { a = vm.u8, b = vm.i64, c = vm.u8, d = vm.i16 })
local Ints, Empties, Thunk = vm.array(i32), vm.array(Empty), vm.func({}, vm.i64)
local shared = vm.statics({ empty = Empty }, function(record) record.empty = Empty() end)
function Empty.nothing(_) end

check.allocates("empty_object", 8, 16, 24, function() Empty() end)
check.allocates("fields_fill_gaps", 24, 24, 32, function() Mixed() end)
local Flagged = vm.class("Flagged", { flag = vm.bool })
local Wide = vm.class("Wide", { big = vm.i64 }, Flagged)
local Padded, Late = vm.class("Padded", { small = vm.i16 }, Flagged), vm.class("Late", { small = vm.i16 }, Wide)
check.allocates("subclass_fills_the_padding", 16, 16, 24, function() Padded() end)
check.allocates("only_dotnet_keeps_a_gap_inside_its_base", 24, 24, 40, function() Late() end)
check.allocates("array_literal", 32, 32, 40, function(n) return #Ints { n, n, n } end)
check.allocates("string_literal", 0, 0, 0, function() return #vm.opaque(vm.as(vm.string, "con" .. "stant")) end)
check.allocates("chain_makes_one_string", 32, 24 + 32, 40, function(n) return #("item " .. n .. " of") end)
check.allocates("small_number_as_text", 0, 24 + 24, 0, function(n) return #tostring(n) end)
check.allocates("large_number_as_text", 24, 24 + 24, 32, function(n) return #tostring(n + 293) end)
check.allocates("unchanged_or_empty_string", 0, 0, 0, function()
  return #("same"):trim():lower():substring(0) + #("  "):trim()
end)
check.allocates("split", 32 + 2 * 24, 56 + 24 + 2 * 48, 40 + 24 + 32, function() return #("a,bc"):split "," end)
check.allocates("integer_array", 48, 48, 56, function(n) return #Ints(n) end)
check.allocates("reference_array", 72, 48, 80, function(n) return #Empties(n) end)
check.allocates("struct", 0, 0, 0, function(n) return Point { x = n }.x end)
check.allocates("boxed_struct", 16, 24, 24, function() vm.as(vm.any, Point()) end)
check.allocates("closure", 16, 24, 24 + 64, function(n) return (function() return n end)() end)
check.allocates("closure_as_func", 16, 24, 24 + 64, function(n) return vm.as(Thunk, function() return n end)() end)
check.allocates("closure_without_captures", 0, 0, 0, function() return vm.as(Thunk, function() return 1 end)() end)
check.allocates("one_delegate_for_two_conversions", 16, 24, 24 + 64, function(n)
  local f = function() return n end
  return vm.as(Thunk, f)() + vm.as(Thunk, f)()
end)
check.allocates("captures_keep_their_widths", 16, 24, 24 + 64, function(n)
  local a, b = Point { x = n }.x, vm.var(i32, n)
  return vm.as(Thunk, function() return a + b end)()
end)
check.allocates("local_function", 16 + 16, 24 + 16, 0, function(n)
  local function grow() n = n + 1 end
  grow()
end)
check.allocates("method_group", 16, 16, 64, function() vm.bind(shared.empty, "nothing") end)

-- No lambda is reached in these, so they show which blocks have been entered.
local keep = vm.noinline(function(_) end)
check.allocates("closure_of_a_function", 0, 0, 24, function(n)
  if n > 0 then return end
  local m = n + 1
  keep(function() return m end)
end)
check.allocates("closure_of_a_do_block", 0, 0, 0, function(n)
  if n > 0 then return end
  do
    local m = n + 1
    keep(function() return m end)
  end
end)
check.allocates("closures_of_branches", 0, 0, 24, function(n)
  if n < 0 then
    local m = n + 1
    keep(function() return m end)
  else
    if n > 0 then return end
    local m = n + 2
    keep(function() return m end)
  end
end)
check.allocates("closure_of_a_for", 0, 0, 3 * 32, function(n)
  for i = 1, n do
    if i == 3 then break end
    local m = i + 1
    if n < 0 then keep(function() return i + m end) end
  end
end)
check.allocates("closure_of_a_while", 0, 0, 3 * 24, function(n)
  while n > 0 do
    if n == 5 then break end
    local m = n
    if n < 0 then keep(function() return m end) end
    n = n - 1
  end
end)
check.allocates("closure_of_a_branch_that_ends_a_loop", 0, 0, 2 * 24 + 24, function(n)
  for i = 1, n do
    if i % 3 == 0 then
      local m = i
      if n < 0 then keep(function() return m end) end
    end
  end
  while n > 0 do
    n = n - 1
    if n == 1 then
      if n > 0 then return end
      local m = n
      keep(function() return m end)
    end
  end
end)

local IntList, Pairs = it.List(i32), it.Enumerable(it.Pair(i32, i32))
local Dictionary, SortedList, HashMap = it.Dictionary(i32, i32), it.SortedList(i32, i32), it.HashMap(i32, i32)
local ArrayList, ImmutableList, IntSeq = it.ArrayList(i32), it.ImmutableList(i32), it.Enumerable(i32)
local View, empty_iterator = it.ReadOnlyDictionary(i32, i32), it.empty_iterator(i32)

local made = vm.statics({
  list = IntList, array = Ints, no_ints = Ints, dictionary = Dictionary, sorted = SortedList, view = View,
  array_list = ArrayList, immutable = ImmutableList, hash_map = HashMap,
}, function(record)
  record.list, record.array, record.no_ints = IntList.new(), Ints(2), Ints(0)
  record.dictionary, record.sorted, record.hash_map = Dictionary.new(), SortedList.new(), HashMap.new()
  record.list:add(1)
  record.dictionary:set(1, 1)
  record.sorted:set(1, 1)
  record.view = View.of(record.dictionary)
  record.array_list, record.immutable = ArrayList.new(), ImmutableList.of(record.array)
end)

local function count(source)
  local elements = 0
  for _ in vm.each(source) do elements = elements + 1 end
  return elements
end

check.allocates("empty_list", 24, 24, 32, function() IntList.new() end)
check.allocates("list_grows_to_4_then_8", 24 + 32 + 48, 24 + 32 + 48, 32 + 40 + 56, function()
  local list = IntList.new()
  for i = 1, 5 do list:add(i) end
end)
check.allocates("list_cursor", 0, 0, 0, function() return count(made.list) end)
check.allocates("boxed_list_cursor", 32, 32, 40, function() return count(vm.as(IntSeq, made.list)) end)
check.allocates("array_cursor", 24, 24, 32, function() return count(vm.as(IntSeq, made.array)) end)
check.allocates("empty_array_cursor", 0, 0, 0, function() return count(vm.as(IntSeq, made.no_ints)) end)
check.allocates("dictionary_cursor", 0, 0, 0, function() return count(made.dictionary) end)
check.allocates("boxed_dictionary_cursor", 40, 40, 48, function() return count(vm.as(Pairs, made.dictionary)) end)
check.allocates("sorted_list_cursor", 40, 40, 48, function() return count(made.sorted) end)
check.allocates("read_only_dictionary_cursor", 40, 40, 48, function() return count(made.view) end)
check.allocates("array_list_cursor", 32, 32, 40, function() return count(made.array_list) end)
check.allocates("immutable_list_cursor", 32, 32, 40, function() return count(made.immutable) end)
check.allocates("hash_map_cursor", 40, 32, 48, function() return count(made.hash_map) end)
check.allocates("empty_iterator", 0, 0, 0, function() empty_iterator() end)
check.allocates("cached_integer", 0, 0, 0, function() return it.Integer.of(127).value + it.Integer.of(-128).value end)
check.allocates("fresh_integer", 16, 16, 24, function() return it.Integer.of(128).value end)

check.allocates("boxed_range", 24 + 24, 32 + 32, 32 + 32, function(n) return count(it.boxed.range(0, n)) end)
check.allocates("unboxed_chain", 0, 0, 0, function(n)
  local lazy = it.unboxed
  local odd = lazy.filter(lazy.range(0, n), function(x) return x % 2 == 1 end)
  local sums = lazy.zip(lazy.map(odd, function(x) return x * x end), made.array, function(x, y) return x + y end)
  return count(lazy.take(lazy.skip(lazy.flat_map(sums, function(x) return lazy.range(0, x) end), 1), 5))
end)

local function filled(Map, capacity, keys)
  return function()
    local map = Map(vm.i32, vm.i32).new(capacity)
    for key = 1, keys do map:set(key, key) end
  end
end

-- A map, and arrays that are made once: 107 entries of 16 bytes and as many links; 100 keys and values; 1,024 buckets.
check.allocates("dictionary_with_room", 72 + 1728 + 448, 56 + 1728 + 448, 80 + 1736 + 456,
  filled(it.Dictionary, 100, 100))
check.allocates("sorted_list_with_room", 56 + 2 * 416, 40 + 2 * 416, 64 + 2 * 424, filled(it.SortedList, 100, 100))
check.allocates("hash_map_with_room", 56 + 8208 + 700 * 32, 48 + 4112 + 700 * 32, 64 + 8216 + 700 * 40,
  filled(it.HashMap, 1000, 700))
check.allocates("hash_map_waits_for_its_first_key", 56, 48, 64, filled(it.HashMap, 1024, 0))
