-- Twins of bench/peers/dotnet/Cases.cs. tests/models/dotnet.tsv holds what the real runtimes allocate.
local vm = require "escapement"
local it = require "escapement.iterators"
local i32, i64 = vm.i32, vm.i64

local Ints, IntList, IntSeq, IntCursor = vm.array(i32), it.List(i32), it.Enumerable(i32), it.Enumerator(i32)
local Dictionary, SortedList = it.Dictionary(i32, i32), it.SortedList(i32, i32)
local PairSeq = it.Enumerable(it.Pair(i32, i32))
local IntToInt, IntToBool = vm.func({ i32 }, i32), vm.func({ i32 }, vm.bool)
local G = vm.statics { sink = vm.any, disposals = i32 }

local function case(name, result, setup, run, size)
  vm.case(name, { setup = setup, run = run, params = { size = size }, expect = { result = result } })
end

local function total(source)
  local sum = 0
  for x in vm.each(source) do sum = sum + x end
  return sum
end

local total_out_of_line = vm.noinline(function(source)
  local sum = 0
  for x in vm.each(source) do sum = sum + x end
  return sum
end)

-- Maps: only the type that iterator() returns differs.

local function filled(map, p)
  for i = 0, p.size - 1 do map:set(i, i) end
  return map
end
local function dictionary(p) return filled(Dictionary.new(), p) end

case("dictionary_foreach", 105, dictionary, function(map)
  local sum = 0
  for pair in vm.each(map) do sum = sum + pair.value end
  return sum
end, 15)
case("sortedlist_foreach", 105, function(p) return filled(SortedList.new(), p) end, function(map)
  local sum = 0
  for pair in vm.each(map) do sum = sum + pair.value end
  return sum
end, 15)
case("dictionary_as_interface", 105, dictionary, function(map)
  local sum = 0
  for pair in vm.each(vm.as(PairSeq, map)) do sum = sum + pair.value end
  return sum
end, 15)

-- Arrays and lists: directly, through the interface, and through a helper that is not inlined.

local function ascending_array(p)
  local array = Ints(p.size)
  for i = 0, #array - 1 do array[i] = i end
  return array
end

local function ascending(count)
  local list = IntList.new()
  for i = 0, count - 1 do list:add(i) end
  return list
end
local function ascending_list(p) return ascending(p.size) end

local function as_interface(source)
  local sum = 0
  for x in vm.each(vm.as(IntSeq, source)) do sum = sum + x end
  return sum
end
local function via_helper(source) return total_out_of_line(vm.as(IntSeq, source)) end

local sizes = { 8, 10, 1000, 1000000 }
case("array_direct", 130816, ascending_array, total, 512)
case("array_as_interface", 130816, ascending_array, as_interface, 512)
case("array_via_helper", 130816, ascending_array, via_helper, 512)
case("empty_array_as_interface", 0, ascending_array, as_interface, 0)
case("list_direct", nil, ascending_list, total, sizes)
case("list_as_interface", nil, ascending_list, as_interface, sizes)
case("list_via_helper", nil, ascending_list, via_helper, sizes)

case("escape_static", 28, function(p) return vm.as(IntSeq, ascending(p.size)) end, function(items)
  local cursor = items:iterator()
  G.sink = cursor
  local sum = 0
  while cursor:move_next() do sum = sum + cursor:current() end
  cursor:dispose()
  return sum
end, 8)

-- A user's own cursor, as a class behind the interface and as a duck-typed struct.

local function range_cursor(kind, name)
  local Cursor = kind(name, { position = i32, stop = i32 })
  function Cursor:move_next()
    self.position = self.position + 1
    return self.position < self.stop
  end
  function Cursor:current() return self.position end
  function Cursor.dispose() G.disposals = G.disposals + 1 end
  return Cursor
end

local ClassCursor, ClassRange = range_cursor(vm.class, "ClassCursor"), vm.class("ClassRange", { count = i32 })
function ClassRange:iterator() return vm.as(IntCursor, ClassCursor { position = -1, stop = self.count }) end
local StructCursor, StructRange = range_cursor(vm.struct, "StructCursor"), vm.class("StructRange", { count = i32 })
function StructRange:iterator() return StructCursor { position = -1, stop = self.count } end

case("class_enumerator", 28, function(p) return ClassRange { count = p.size } end, total, 8)
case("struct_enumerator", 28, function(p) return StructRange { count = p.size } end, total, 8)

-- Short-lived objects. The state is the number 7, which the optimiser cannot see.

local function seven() return 7 end
local Window = vm.struct("Window", { cells = Ints })

local function fill(cells, turn)
  for i = 0, #cells - 1 do cells[i] = bit.band(turn + i, 255) end
end

local function scratch_array(name, result, Array, length)
  case(name, result, seven, function(turn)
    local cells = Array(length)
    for i = 0, #cells - 1 do cells[i] = bit.band(turn + i, 255) end
    local sum = 0
    for cell in vm.each(cells) do sum = sum + cell end
    return sum
  end)
end
scratch_array("int_array_8", 84, Ints, 8)
scratch_array("int_array_128", 9024, Ints, 128)
scratch_array("int_array_129", 9159, Ints, 129)
scratch_array("long_array_64", 2464, vm.array(i64), 64)
scratch_array("long_array_65", 2535, vm.array(i64), 65)
scratch_array("byte_array_512", 65280, vm.array(vm.u8), 512)
scratch_array("byte_array_513", 65287, vm.array(vm.u8), 513)

local Word = vm.class("Word", { length = i32 })
local Words, TwoWords = vm.array(Word), vm.class("TwoWords", { left = Word, right = Word, turn = i32 })
case("ref_array_2", 16, function()
  return TwoWords { left = Word { length = 4 }, right = Word { length = 5 }, turn = 7 }
end, function(state)
  local words = Words(2)
  words[0], words[1] = state.left, state.right
  local sum = state.turn
  for word in vm.each(words) do sum = sum + word.length end
  return sum
end)

case("array_in_struct", 84, seven, function(turn)
  local window = Window { cells = Ints(8) }
  for i = 0, 7 do window.cells[i] = turn + i end
  local sum = 0
  for cell in vm.each(window.cells) do sum = sum + cell end
  return sum
end)

case("lambda_capture", 17, seven, function(turn)
  local shift = vm.as(IntToInt, function(x) return x + turn end)
  return shift(1) + shift(2)
end)
case("lambda_no_capture", 18, seven, function(turn)
  local twice = vm.as(IntToInt, function(x) return x * 2 end)
  return twice(turn) + twice(2)
end)
case("box_unbox", 7, seven, function(turn) return vm.unbox(i32, vm.box(i32, turn)) end)

case("list_of_4", 34, seven, function(turn)
  local items = IntList.new()
  items:add(turn); items:add(turn + 1); items:add(turn + 2); items:add(turn + 3)
  local sum = 0
  for x in vm.each(items) do sum = sum + x end
  return sum
end)

case("fresh_array_as_interface", 34, seven, function(turn)
  local cells = Ints(4)
  cells[0], cells[1], cells[2], cells[3] = turn, turn + 1, turn + 2, turn + 3
  local sum = 0
  for x in vm.each(vm.as(IntSeq, cells)) do sum = sum + x end
  return sum
end)

case("fresh_array_8_as_interface", 35, seven, function(turn)
  local cells = Ints(8)
  cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6], cells[7] = turn, 1, 2, 3, 4, 5, 6, 7
  local sum = 0
  for x in vm.each(vm.as(IntSeq, cells)) do sum = sum + x end
  return sum
end)

case("array_to_static", 84, seven, function(turn)
  local cells = Ints(8)
  fill(cells, turn)
  G.sink = cells
  return total(cells)
end)
case("array_to_noinline", 84, seven, function(turn)
  local cells = Ints(8)
  fill(cells, turn)
  return total_out_of_line(cells)
end)
case("array_variable_length", 84, seven, function(turn)
  local cells = Ints(vm.opaque(8))
  fill(cells, turn)
  return total(cells)
end)

case("score_check", 319, seven, function(turn)
  local window = Window { cells = Ints(8) }
  for i = 0, 7 do window.cells[i] = (turn * 31 + i * 17) % 128 end
  local valid = vm.as(IntToBool, function(score) return score <= 100 end)
  local sum = 0
  for score in vm.each(window.cells) do
    if valid(score) then sum = sum + score end
  end
  return sum
end)

case("score_check_in_loop", 2594, function(p) return p.size end, function(turns)
  local sum = 0
  for turn = 0, turns - 1 do
    local window = Window { cells = Ints(8) }
    for i = 0, 7 do window.cells[i] = (turn * 31 + i * 17) % 128 end
    local valid = vm.as(IntToBool, function(score) return score <= 100 end)
    for score in vm.each(window.cells) do
      if valid(score) then sum = sum + score end
    end
  end
  return sum
end, 8)

-- Cliffs: where the optimisation is lost. Read the first with --warmup 0 --ops 1 --rounds 200.

local Lists = vm.class("Lists", { long = IntSeq, short = IntSeq, size = i32 })
local function lists(p) return Lists { long = ascending(p.size), short = ascending(8), size = p.size } end

case("cliff_long_loop", 499999500000, lists, function(state)
  local sum = 0
  for x in vm.each(state.long) do sum = sum + x end
  return sum
end, 1000000)

case("cliff_nested_loop", 224, lists, function(state)
  local sum = 0
  for _ = 1, state.size do
    for x in vm.each(state.short) do sum = sum + x end
  end
  return sum
end, 8)

case("cliff_nested_call", 224, lists, function(state)
  local sum = 0
  for _ = 1, state.size do sum = sum + total_out_of_line(state.short) end
  return sum
end, 8)

case("cliff_second_loop", nil, lists, function(state)
  local sum = 0
  for x in vm.each(state.long) do sum = sum + x end
  for x in vm.each(state.short) do sum = sum + x end
  return sum
end, { 8, 9000, 11000, 1000000 })

-- finish() runs once a traversal: the longer the range, the colder it looks to the inliner.
local RareEnd = vm.class("RareEnd", { count = i32, edits = i32 })
local RareCursor = vm.struct("RareCursor", { range = RareEnd, next = i32, item = i32, edits = i32 })
function RareEnd:iterator() return RareCursor { range = self, edits = self.edits } end
function RareCursor:current() return self.item end
function RareCursor.dispose() end
function RareCursor:finish()
  if self.edits ~= self.range.edits then error("the range changed") end
  self.next, self.item = self.range.count + 1, 0
  return false
end
function RareCursor:move_next()
  if self.edits ~= self.range.edits or self.next >= self.range.count then return self:finish() end
  self.item, self.next = self.next, self.next + 1
  return true
end

case("cliff_rare_end", nil, function(p) return vm.as(IntSeq, RareEnd { count = p.size }) end, total,
  { 10, 100, 1000, 1000000 })
