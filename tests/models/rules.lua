-- A small case for each rule of the real optimisers. rules.tsv holds what their twins allocate: Rules.java and Rules.cs
-- in bench/peers. A case is given `t`, which goes round from 0 to 1023; noise() is a call that nothing sees through.
local vm = require "escapement"
local it = require "escapement.iterators"
local i32, i64, Integer = vm.i32, vm.i64, it.Integer

local Point, Node = vm.class("Point", { x = i32, y = i32 }), vm.class("Node")
vm.fields(Node, { next = Node, value = i32 })
local Holder = vm.class("Holder", { first = Point, second = Point })
local Wrapper = vm.struct("Wrapper", { first = Point, second = Point })
local Padded = vm.struct("Padded", { a = vm.u8, b = i64, c = vm.u8 })
local Packed = vm.struct("Packed", { a = vm.u8, b = vm.any, c = vm.u8 })
local Ints, Bytes, Points, IntToInt = vm.array(i32), vm.array(vm.u8), vm.array(Point), vm.func({ i32 }, i32)
local Shape = vm.interface("Shape", {
  area = vm.func({}, i64), measure = vm.func({ Point }, i64), corner = vm.func({ i32 }, Point),
})
local Iterable, Iterator, ArrayList = it.Iterable(Integer), it.Iterator(Integer), it.ArrayList(Integer)
local Sequence, Enumerator, List = it.Enumerable(i32), it.Enumerator(i32), it.List(i32)
local HashMap, Dictionary, View = it.HashMap(Integer, Integer), it.Dictionary(i32, i32), it.ReadOnlyDictionary(i32, i32)
local Walker = vm.interface("Walker", { step = vm.func({}, vm.bool), here = vm.func({}, i32) })
local Walkable, empty_iterator = vm.interface("Walkable", { walk = vm.func({}, Walker) }), it.empty_iterator(Integer)
local G = vm.statics {
  sink = vm.any, clock = i32, eight = i32, disposals = i32, shared = Holder, shapes = vm.array(Shape), list = List,
  iterables = vm.array(Iterable), sequences = vm.array(Sequence), hash_map = HashMap, view = View, walkable = Walkable,
}

local function point(x) return Point { x = x, y = 1 } end
vm.inline(point) -- as a constructor is
function Point:get_x() return self.x end
Point.sum_out_of_line = vm.noinline(function(self) return self.x + self.y end)

local function shape_class(kind, name, factor)
  local Class = kind(name, { side = i32 })
  function Class:area() return self.side * factor end
  function Class:measure(p) return p.x + self.side end
  function Class:corner(t) return point(t + self.side) end
  return Class
end
local Square, Circle = shape_class(vm.class, "Square", 2), shape_class(vm.class, "Circle", 3)
local Triangle, Tile = shape_class(vm.class, "Triangle", 4), shape_class(vm.struct, "Tile", 5)

local Counting, Counter = vm.class("Counting", {}), vm.class("Counter", { at = i32 })
function Counting:iterator() return Counter() end
function Counter:has_next() return self.at < 8 end
function Counter:next()
  self.at = self.at + 1
  return Integer.of(self.at - 1)
end
local Wrapping = vm.class("Wrapping", { inner = Iterator })
function Wrapping:has_next() return self.inner:has_next() end
function Wrapping:next() return self.inner:next() end

local function cursor_class(kind, name)
  local Cursor = kind(name, { at = i32, stop = i32 })
  function Cursor:move_next()
    self.at = self.at + 1
    return self.at < self.stop
  end
  function Cursor:current() return self.at end
  function Cursor.dispose() G.disposals = G.disposals + 1 end
  return Cursor
end
local Range, RangeCursor = vm.class("Range", { count = i32 }), cursor_class(vm.class, "RangeCursor")
function Range:iterator() return vm.as(Enumerator, RangeCursor { at = -1, stop = self.count }) end
local Direct, DirectCursor = vm.class("Direct", {}), cursor_class(vm.struct, "DirectCursor")
function Direct:iterator() return vm.as(Enumerator, DirectCursor { at = -1, stop = 8 }) end
local function forwarding_class(name)
  local Class = vm.class(name, { inner = Sequence })
  function Class:iterator() return self.inner:iterator() end
  return Class
end
local Forwarding, AlsoForwarding = forwarding_class("Forwarding"), forwarding_class("AlsoForwarding")
local Path, Steps = vm.class("Path", {}), vm.class("Steps", { at = i32 })
function Path:walk() return Steps { at = -1 } end
function Steps:step()
  self.at = self.at + 1
  return self.at < 8
end
function Steps:here() return self.at end

local function twice(make) return make(), vm.noinline(make()) end
local noise = vm.noinline(function(t) return bit.band(t, 1) end)
local make_out_of_line = vm.noinline(function(t) return point(t) end)
local unwrap_out_of_line = vm.noinline(function(w) return w.first.x end)
local read, read_out_of_line = twice(function() return function(p) return p.x * 3 + p.y * 5 + 1 end end)
local apply, apply_out_of_line = twice(function() return function(f) return f(1) end end)
local work, work_out_of_line = twice(function()
  return function(t)
    local p = point(t)
    return noise(t) + p.x
  end
end)
local function adder(t) return vm.as(IntToInt, function(x) return x + t end) end
local function unbox(boxed) return vm.unbox(i32, boxed) end
local function area_of(shape) return shape:area() end
local function descend(p, left) return left == 0 and p.x or descend(p, left - 1) + p.y end
local function scratch(length, t)
  local a = Ints(length)
  a[0] = t
  return noise(t) + a[0]
end
local function repeated(p)
  local sum = 0
  for _ = 0, G.eight - 1 do sum = sum + p.x end
  return sum
end
local function drain(cursor)
  local sum = 0
  while cursor:move_next() do sum = sum + cursor:current() end
  return sum
end
local function total(items)
  local sum = 0
  for a in vm.each(items) do sum = sum + a end
  return sum
end
local function weighted(p, items)
  local sum = 0
  for a in vm.each(items) do sum = sum + a * p.x end
  return sum
end

local function of_statements(count)
  local lines = {}
  for i = 1, count do lines[i] = ("sum = sum * 3 + p.x * %d + p.y"):format(i + 1) end
  return assert(loadstring(("return function(p) local sum = 0 %s return sum end"):format(table.concat(lines, " "))))()
end
local medium, large, huge = of_statements(4), of_statements(16), of_statements(64)

local function setup()
  G.eight, G.shared, G.walkable = 8, Holder { second = point(1) }, Path()
  local array, boxes, array_list, dictionary = Ints(8), vm.array(Integer)(8), ArrayList.new(), Dictionary.new()
  G.list, G.hash_map = List.new(), HashMap.new()
  for v = 0, 7 do
    array[v], boxes[v] = v, Integer.of(v)
    G.list:add(v)
    array_list:add(boxes[v])
    dictionary:set(v, v)
    G.hash_map:set(boxes[v], boxes[v])
  end
  local shapes, iterables, sequences = vm.array(Shape)(3), vm.array(Iterable)(3), vm.array(Sequence)(8)
  shapes[0], shapes[1], shapes[2] = Square { side = 1 }, Circle { side = 1 }, Triangle { side = 1 }
  iterables[0], iterables[1], iterables[2] = array_list, it.ImmutableList(Integer).of(boxes), Counting()
  sequences[0], sequences[1], sequences[2] = G.list, array, Range { count = 8 }
  sequences[3], sequences[4], sequences[5] = Forwarding { inner = G.list }, Direct(), Ints(0)
  sequences[6], sequences[7] = AlsoForwarding { inner = G.list }, List.new()
  G.shapes, G.iterables, G.sequences, G.view = shapes, iterables, sequences, View.of(dictionary)
end

local function shape(name, body)
  vm.noinline(body)
  vm.case(name, {
    setup = setup,
    run = function()
      G.clock = G.clock + 1
      return body(G.clock % 1024)
    end,
  })
end

local function layout(name, Class) shape(name, function() G.sink = Class() end) end

local function looped_over(length)
  shape("looped_over_" .. length, function(t)
    local a, sum = Ints(length), 0
    for i = 0, #a - 1 do a[i] = t + i end
    for i = 0, #a - 1 do sum = sum + a[i] end
    return sum
  end)
end

local function passed_1_time_in(period)
  shape("passed_1_time_in_" .. period, function(t)
    local p = point(t)
    return t % period == 0 and read(p) or p.x
  end)
end

local function nested(depth)
  local outermost = function(p) return p.x + p.y end
  for _ = 2, depth do
    local inner = outermost
    outermost = function(p) return inner(p) + p.y end
  end
  shape(("nested_%d_deep"):format(depth), function(t) return outermost(point(t)) end)
end

-- Layout

layout("no_fields", vm.class("NoFields", {}))
layout("one_int", vm.class("OneInt", { a = i32 }))
layout("two_ints", vm.class("TwoInts", { a = i32, b = i32 }))
layout("three_ints", vm.class("ThreeInts", { a = i32, b = i32, c = i32 }))
layout("two_refs", vm.class("TwoRefs", { a = vm.any, b = vm.any }))
layout("long_and_int", vm.class("LongAndInt", { a = i64, b = i32 }))
layout("long_and_ref", vm.class("LongAndRef", { a = i64, b = vm.any }))
layout("mixed_fields", vm.class("MixedFields", { a = vm.u8, b = i64, c = vm.u8, d = vm.i16 }))
shape("no_ints", function() G.sink = Ints(0) end)
shape("five_bytes", function() G.sink = Bytes(5) end)
shape("three_refs", function() G.sink = Points(3) end)
shape("boxed_padded_struct", function(t) G.sink = Padded { b = t } end)
shape("boxed_packed_struct", function(t) G.sink = Packed { c = t } end)
shape("array_of_structs", function() G.sink = vm.array(Padded)(3) end)

-- What escapes

shape("local_object", function(t)
  local p = point(t)
  return p.x + noise(t) + p.y
end)
shape("stored_in_static", function(t)
  local p = point(t)
  G.sink = p
  return p.x
end)
shape("stored_in_shared_object", function(t)
  local p = point(t)
  G.shared.first = p
  return p.x
end)
shape("stored_then_cleared", function(t)
  local p = point(t)
  G.sink = p
  noise(t)
  G.sink = nil
  return p.x
end)
shape("returned_by_a_call", function(t) return make_out_of_line(t).x end)
shape("passed_to_a_call", function(t) return read_out_of_line(point(t)) end)
shape("receiver_of_a_call", function(t) return point(t):sum_out_of_line() end)
shape("passed_to_an_inlined_call", function(t) return read(point(t)) end)
shape("compared", function(t)
  local a, b = point(t), point(t + 1)
  noise(t)
  return (a == b or a == G.shared.first) and 0 or a.x + b.x
end)
shape("escapes_every_other_time", function(t)
  local p = point(t)
  if t % 2 == 0 then G.sink = p end
  return p.x
end)
shape("escapes_rarely", function(t)
  local p = point(t)
  if t == 1000 then G.sink = p end
  return p.x
end)
shape("escapes_on_an_untaken_branch", function(t)
  local p = point(t)
  if t < 0 then G.sink = p end
  return p.x
end)
shape("passed_on_an_untaken_branch", function(t)
  local p = point(t)
  if t < 0 then return read_out_of_line(p) end
  return p.x
end)
shape("made_on_a_rare_branch", function(t)
  if t % 16 ~= 0 then return 0 end
  local p = point(t)
  return noise(t) + p.x
end)
shape("one_of_two_escapes", function(t)
  local a, b = point(t), point(t + 1)
  G.sink = a
  return noise(t) + a.x + b.x
end)

-- Loops

shape("made_in_a_loop", function(t)
  local sum = 0
  for i = 0, G.eight - 1 do
    local p = point(t + i)
    sum = sum + noise(i) + p.x
  end
  return sum
end)
shape("read_at_once_in_a_loop", function(t)
  local sum = 0
  for i = 0, G.eight - 1 do sum = sum + point(t + i).x end
  return sum
end)
shape("made_in_a_loop_of_two", function(t)
  local sum = 0
  for i = 0, 1 do
    local p = point(t + i)
    sum = sum + noise(i) + p.x
  end
  return sum
end)
shape("made_before_a_loop", function(t)
  local p = point(t)
  for i = 0, G.eight - 1 do p.x = p.x + i end
  return p.x
end)
shape("made_after_a_loop", function(t)
  local sum = 0
  for i = 0, G.eight - 1 do sum = sum + i end
  local p = point(sum)
  return noise(t) + p.x
end)
shape("made_on_leaving_a_loop", function(t)
  for i = 0, G.eight - 1 do
    if i == 5 then
      local p = point(t)
      return noise(t) + p.x
    end
  end
  return 0
end)
shape("loop_body_in_a_call", function(t)
  local sum = 0
  for i = 0, G.eight - 1 do sum = sum + work_out_of_line(t + i) end
  return sum
end)
shape("loop_body_inlined", function(t)
  local sum = 0
  for i = 0, G.eight - 1 do sum = sum + work(t + i) end
  return sum
end)
shape("carried_round_a_loop", function(t)
  local p = point(t)
  for i = 0, G.eight - 1 do p = point(p.x + i) end
  return p.x
end)
shape("carried_round_a_loop_of_three", function(t)
  local p = point(t)
  for i = 0, 2 do p = point(p.x + i) end
  return p.x
end)
shape("carried_round_a_loop_of_four", function(t)
  local p = point(t)
  for i = 0, 3 do p = point(p.x + i) end
  return p.x
end)
shape("carried_round_a_loop_of_eight", function(t)
  local p = point(t)
  for i = 0, 7 do p = point(p.x + i) end
  return p.x
end)
shape("carried_round_a_loop_of_sixteen", function(t)
  local p = point(t)
  for i = 0, 15 do p = point(p.x + i) end
  return p.x
end)
shape("previous_turn_is_read", function(t)
  local sum, previous = 0, vm.zero(Point)
  for i = 0, G.eight - 1 do
    local p = point(t + i)
    if previous then sum = sum + previous.x end
    previous = p
  end
  return sum
end)

-- Arrays

shape("ints_2", function(t)
  local a = Ints(2)
  a[0], a[1] = t, t + 1
  return noise(t) + a[0] + a[1]
end)
shape("ints_64", function(t)
  local a = Ints(64)
  a[0], a[1] = t, t + 1
  return noise(t) + a[0] + a[1]
end)
shape("ints_65", function(t)
  local a = Ints(65)
  a[0], a[1] = t, t + 1
  return noise(t) + a[0] + a[1]
end)
shape("ints_128", function(t)
  local a = Ints(128)
  a[0], a[1] = t, t + 1
  return noise(t) + a[0] + a[1]
end)
shape("ints_129", function(t)
  local a = Ints(129)
  a[0], a[1] = t, t + 1
  return noise(t) + a[0] + a[1]
end)
shape("long_array_read_back", function(t)
  local a = Ints(1000)
  a[3] = t
  return a[3]
end)
shape("variable_index", function(t)
  local a = Ints(4)
  a[t % 4] = t
  return a[0] + a[1]
end)
shape("variable_index_read", function(t)
  local a = Ints(4)
  a[0], a[1] = t, 1
  return a[t % 4]
end)
shape("variable_length", function(t)
  local a = Ints(G.eight)
  a[0] = t
  return noise(t) + a[0]
end)
shape("length_is_an_argument", function(t) return scratch(4, t) end)
looped_over(1)
looped_over(2)
looped_over(3)
looped_over(4)
looped_over(8)
looped_over(16)
looped_over(20)
looped_over(24)
looped_over(32)
shape("looped_over_2_with_a_call", function(t)
  local a, sum = Ints(2), 0
  for i = 0, #a - 1 do a[i] = noise(t + i) end
  for i = 0, #a - 1 do sum = sum + a[i] end
  return sum
end)
shape("looped_over_4_with_a_call", function(t)
  local a, sum = Ints(4), 0
  for i = 0, #a - 1 do a[i] = noise(t + i) end
  for i = 0, #a - 1 do sum = sum + a[i] end
  return sum
end)
shape("looped_over_8_with_a_call", function(t)
  local a, sum = Ints(8), 0
  for i = 0, #a - 1 do a[i] = noise(t + i) end
  for i = 0, #a - 1 do sum = sum + a[i] end
  return sum
end)
shape("iterated_over_3", function(t)
  local a = Ints(3)
  a[0], a[1], a[2] = t, 1, 2
  return total(a)
end)
shape("objects_looped_over_4", function(t)
  local a, sum = Points(4), 0
  for i = 0, #a - 1 do a[i] = point(t + i) end
  for i = 0, #a - 1 do sum = sum + a[i].x end
  return sum
end)
shape("array_in_a_loop", function(t)
  local sum = 0
  for i = 0, G.eight - 1 do
    local a = Ints(2)
    a[0] = i
    sum = sum + noise(t) + a[0]
  end
  return sum
end)

-- Objects that hold objects

shape("held_by_an_object", function(t)
  local h = Holder { first = point(t) }
  return noise(t) + h.first.x
end)
shape("held_and_read_at_once", function(t) return Holder { first = point(t) }.first.x end)
shape("held_by_an_array", function(t)
  local a = Points(2)
  a[0], a[1] = point(t), point(1)
  return noise(t) + a[0].x + a[1].x
end)
shape("held_three_deep", function(t)
  local n = Node { next = Node { next = Node { value = t } } }
  return noise(t) + n.next.next.value
end)
shape("held_by_one_that_escapes", function(t)
  local h = Holder { first = point(t) }
  G.sink = h
  return h.first.x
end)
shape("held_one_escapes", function(t)
  local h = Holder { first = point(t) }
  noise(t)
  G.sink = h.first
  return h.first.x
end)
shape("held_at_a_variable_index", function(t)
  local a, p = Points(2), point(t)
  a[t % 2] = p
  return a[0] and p.x or 0
end)
shape("holds_a_shared_object", function(t)
  local h = Holder { first = G.shared.second }
  return noise(t) + read_out_of_line(h.first)
end)
shape("cycle", function(t)
  local a, b = Node { value = t }, Node { value = 1 }
  a.next, b.next = b, a
  return noise(t) + a.next.value + b.next.value
end)
shape("points_at_itself", function(t)
  local a = Node { value = t }
  a.next = a
  return noise(t) + a.next.value
end)
shape("turns_in_one_field", function(t)
  local h = Holder { first = point(t) }
  local x = noise(t) + h.first.x
  h.first = point(t + 1)
  return noise(t) + x + h.first.x
end)
shape("field_replaced_on_a_branch", function(t)
  local h = Holder { first = point(t) }
  if t % 2 == 0 then h.first = point(t + 1) end
  return noise(t) + h.first.x
end)
shape("field_replaced_and_read_at_once", function(t)
  local h = Holder { first = point(t) }
  if t % 2 == 0 then h.first = point(t + 1) end
  return h.first.x
end)
shape("field_set_on_each_branch", function(t)
  local h = Holder()
  if t % 2 == 0 then h.first = point(t) else h.first = point(1) end
  return h.first.x
end)
shape("field_replaced_and_read_later", function(t)
  local h = Holder { first = point(t) }
  if t % 2 == 0 then h.first = point(t + 1) end
  noise(t)
  return h.first.x
end)
shape("field_set_later", function(t)
  local h = Holder()
  noise(t)
  h.first = point(t)
  return noise(t) + h.first.x
end)
shape("field_set_on_a_branch", function(t)
  local h = Holder()
  if t % 2 == 0 then h.first = point(t) end
  noise(t)
  return h.first and h.first.x or 0
end)
shape("field_replaced_in_a_loop", function(t)
  local h = Holder { first = point(t) }
  for i = 0, G.eight - 1 do h.first = point(h.first.x + i) end
  return h.first.x
end)
shape("held_by_a_struct", function(t)
  local w = Wrapper { first = point(t) }
  return noise(t) + w.first.x
end)
shape("sibling_in_a_struct_escapes", function(t)
  local w = Wrapper { first = point(t), second = point(1) }
  G.sink = w.second
  return noise(t) + w.first.x
end)
shape("struct_is_passed_on", function(t)
  local w = Wrapper { first = point(t) }
  return unwrap_out_of_line(w)
end)

-- Merges

shape("merged_and_read", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return p.x
end)
shape("merged_and_read_later", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return noise(t) + p.x
end)
shape("merged_and_written", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  p.y = t
  return noise(t) + p.x + p.y
end)
shape("merged_and_passed_inline", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return read(p)
end)
shape("merged_and_passed_on", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return read_out_of_line(p)
end)
shape("merged_and_compared", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return p == G.shared.second and 0 or p.x
end)
shape("merged_with_null", function(t)
  local p = t % 2 == 0 and point(t) or nil
  noise(t)
  return p and p.x or 0
end)
shape("merged_with_a_shared_object", function(t)
  local p = t % 2 == 0 and point(t) or G.shared.second
  return noise(t) + p.x
end)
shape("merged_with_one_that_escapes", function(t)
  local kept = point(1)
  G.sink = kept
  local p = t % 2 == 0 and point(t) or kept
  return noise(t) + p.x
end)
shape("replaced_on_a_branch", function(t)
  local p = point(t)
  if t % 2 == 0 then p = point(1) end
  return noise(t) + p.x
end)
shape("replaced_on_an_untaken_branch", function(t)
  local p = point(t)
  if t < 0 then p = point(1) end
  return noise(t) + p.x
end)
shape("one_of_two_is_chosen", function(t)
  local a, b = point(t), point(1)
  local p = t % 2 == 0 and a or b
  return noise(t) + p.x + a.y + b.y
end)
shape("three_are_merged", function(t)
  local p = t % 4 == 0 and point(t) or t % 4 == 1 and point(1) or point(2)
  return noise(t) + p.x
end)
shape("merged_twice", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  noise(p.x)
  if t % 4 < 2 then p = point(2) end
  return noise(t) + p.x
end)
shape("merged_and_held", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  local h = Holder { first = p }
  return noise(t) + h.first.x
end)
shape("null_merge_read_at_once", function(t)
  local p = t % 2 == 0 and point(t) or nil
  return p and p.x or 0
end)
shape("shared_merge_read_at_once", function(t)
  local p = t % 2 == 0 and point(t) or G.shared.second
  return p.x + p.y
end)
shape("replaced_and_read_at_once", function(t)
  local p = point(t)
  if t % 2 == 0 then p = point(1) end
  return p.x + noise(t)
end)
shape("chosen_and_read_at_once", function(t)
  local a, b = point(t), point(1)
  noise(t)
  local p = t % 2 == 0 and a or b
  return p.x + a.y + b.y
end)
shape("three_merged_and_read_at_once", function(t)
  local p = t % 4 == 0 and point(t) or t % 4 == 1 and point(1) or point(2)
  return p.x
end)
shape("merged_twice_and_read_at_once", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  if t % 4 < 2 then p = point(2) end
  return p.x
end)
shape("merged_and_read_before_a_call", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return noise(p.x)
end)
shape("merged_and_read_after_a_store", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  G.shared.first = nil
  return p.x
end)
shape("merged_and_read_after_a_like_store", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  G.shared.second.x = 1
  return p.x
end)
shape("merged_and_read_in_a_loop", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return repeated(p)
end)
shape("merged_and_read_on_a_branch", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return t % 4 < 2 and p.x or p.y
end)
shape("merged_inside_a_loop", function(t)
  local sum = 0
  for i = 0, G.eight - 1 do
    local p = i % 2 == 0 and point(t) or point(i)
    sum = sum + p.x
  end
  return sum
end)
shape("merged_held_and_read_at_once", function(t)
  local p = t % 2 == 0 and point(t) or point(1)
  return Holder { first = p }.first.x
end)
shape("arrays_are_merged", function(t)
  local a = t % 2 == 0 and Ints(2) or Ints(2)
  return noise(t) + a[0]
end)
shape("two_classes_are_merged", function(t)
  local either = t % 2 == 0 and vm.as(Shape, Square { side = t }) or vm.as(Shape, Circle { side = t })
  return either:area()
end)

-- Receiver classes

shape("fresh_receiver", function(t) return vm.as(Shape, Square { side = t }):area() end)
shape("argument_to_one_receiver", function(t) return G.shapes[0]:measure(point(t)) end)
shape("result_of_one_receiver", function(t) return G.shapes[0]:corner(t).x end)
shape("argument_to_two_receivers", function(t) return G.shapes[t % 2]:measure(point(t)) end)
shape("result_of_two_receivers", function(t) return G.shapes[t % 2]:corner(t).x end)
shape("argument_to_three_receivers", function(t) return G.shapes[t % 16 % 3]:measure(point(t)) end)
shape("result_of_three_receivers", function(t) return G.shapes[t % 16 % 3]:corner(t).x end)
shape("argument_to_three_receivers_one_dominant", function(t)
  return G.shapes[t % 64 < 2 and 1 + t % 2 or 0]:measure(point(t))
end)
shape("result_of_three_receivers_one_dominant", function(t)
  return G.shapes[t % 64 < 2 and 1 + t % 2 or 0]:corner(t).x
end)

-- Inlining

passed_1_time_in(2)
passed_1_time_in(16)
passed_1_time_in(64)
passed_1_time_in(128)
passed_1_time_in(1024)
shape("passed_rarely_to_a_getter", function(t)
  local p = point(t)
  return t == 0 and p:get_x() or p.y
end)
nested(8)
nested(15)
nested(16)
nested(17)
nested(20)
nested(21)
nested(22)
shape("recursion_of_two", function(t) return descend(point(t), 1) end)
shape("recursion_of_five", function(t) return descend(point(t), 4) end)
shape("passed_to_a_medium_callee", function(t) return medium(point(t)) end)
shape("seldom_passed_to_a_medium_callee", function(t)
  local p = point(t)
  return t % 8 == 0 and medium(p) or p.x
end)
shape("passed_to_a_large_callee", function(t) return large(point(t)) end)
shape("seldom_passed_to_a_large_callee", function(t)
  local p = point(t)
  return t % 8 == 0 and large(p) or p.x
end)
shape("passed_to_a_huge_callee", function(t) return huge(point(t)) end)
shape("seldom_passed_to_a_huge_callee", function(t)
  local p = point(t)
  return t % 8 == 0 and huge(p) or p.x
end)
shape("passed_to_a_medium_callee_after_a_branch", function(t)
  local p = point(t)
  return t % 16 ~= 0 and medium(p) or p.x
end)
shape("passed_to_a_large_callee_after_a_branch", function(t)
  local p = point(t)
  return t % 16 ~= 0 and large(p) or p.x
end)
shape("passed_to_a_huge_callee_after_a_branch", function(t)
  local p = point(t)
  return t % 16 ~= 0 and huge(p) or p.x
end)
shape("callee_has_a_loop_after_a_branch", function(t)
  local p = point(t)
  return t % 16 ~= 0 and repeated(p) or p.x
end)
shape("seldom_passed_to_a_callee_with_a_loop", function(t)
  local p = point(t)
  return t % 8 == 0 and repeated(p) or p.x
end)
shape("callee_has_a_loop", function(t) return repeated(point(t)) end)

-- Closures and boxes

shape("closure_is_called", function(t)
  local f = vm.as(IntToInt, function(x) return x + t end)
  return noise(t) + f(1)
end)
shape("closure_escapes", function(t)
  local f = vm.as(IntToInt, function(x) return x + t end)
  G.sink = f
  return f(1)
end)
shape("closure_passed_inline", function(t) return apply(vm.as(IntToInt, function(x) return x + t end)) end)
shape("closure_passed_on", function(t) return apply_out_of_line(vm.as(IntToInt, function(x) return x + t end)) end)
shape("closure_without_captures_passed_on", function()
  return apply_out_of_line(vm.as(IntToInt, function(x) return x + 1 end))
end)
shape("closure_called_in_a_loop", function(t)
  local f, sum = vm.as(IntToInt, function(x) return x + t end), 0
  for i = 0, G.eight - 1 do sum = sum + f(i) end
  return sum
end)
shape("closure_made_in_a_loop", function(t)
  local sum = 0
  for i = 0, G.eight - 1 do sum = sum + vm.as(IntToInt, function(x) return x + i end)(t) end
  return sum
end)
shape("closure_holds_an_object", function(t)
  local p = point(t)
  local f = vm.as(IntToInt, function(x) return x + p.x end)
  return noise(t) + f(1)
end)
shape("closure_returned_inline", function(t) return noise(t) + adder(t)(1) end)
shape("integer_is_unboxed", function(t)
  local boxed = Integer.of(t + 1000)
  return noise(t) + boxed.value
end)
shape("integer_may_be_cached", function(t)
  local boxed = Integer.of(t)
  return boxed.value
end)
shape("integer_is_summed", function()
  local sum = Integer.of(1000)
  for i = 0, G.eight - 1 do sum = Integer.of(sum.value + i) end
  return sum.value
end)
shape("box_is_unboxed_later", function(t)
  local boxed = vm.box(i32, t)
  return noise(t) + vm.unbox(i32, boxed)
end)
shape("box_passed_inline", function(t) return unbox(vm.box(i32, t)) end)
shape("box_is_unboxed_in_a_loop", function()
  local sum = 0
  for i = 0, G.eight - 1 do sum = sum + vm.unbox(i32, vm.box(i32, i)) end
  return sum
end)
shape("boxed_struct_is_called", function(t) return vm.as(Shape, Tile { side = t }):area() end)
shape("boxed_struct_is_called_twice", function(t)
  local tile = vm.as(Shape, Tile { side = t })
  return tile:area() + noise(t) + tile:area()
end)
shape("boxed_struct_is_called_twice_at_once", function(t)
  local tile = vm.as(Shape, Tile { side = t })
  return tile:area() + tile:area()
end)
shape("boxed_struct_is_called_in_a_loop", function()
  local sum = 0
  for i = 0, G.eight - 1 do sum = sum + vm.as(Shape, Tile { side = i }):area() end
  return sum
end)
shape("boxed_struct_passed_inline", function(t) return area_of(vm.as(Shape, Tile { side = t })) end)

-- Java's iterators

shape("nested_iterators", function()
  local sum = 0
  for a in vm.each(G.iterables[0]) do
    for b in vm.each(G.iterables[0]) do sum = sum + a.value * b.value end
  end
  return sum
end)
shape("successive_iterators", function()
  local sum = 0
  for a in vm.each(G.iterables[0]) do sum = sum + a.value end
  for b in vm.each(G.iterables[1]) do sum = sum + b.value end
  return sum
end)
shape("iterator_left_early", function()
  local sum = 0
  for a in vm.each(G.iterables[0]) do
    if a.value == 5 then break end
    sum = sum + a.value
  end
  return sum
end)
shape("iterators_of_two_classes", function(t)
  local sum = 0
  for a in vm.each(G.iterables[t % 2]) do sum = sum + a.value end
  return sum
end)
shape("iterators_of_three_classes", function(t)
  local sum = 0
  for a in vm.each(G.iterables[t % 16 % 3]) do sum = sum + a.value end
  return sum
end)
shape("iterator_of_our_own", function()
  local sum = 0
  for a in vm.each(G.iterables[2]) do sum = sum + a.value end
  return sum
end)
shape("iterator_on_a_rare_branch", function(t)
  local sum = 0
  if t % 256 == 0 then
    for a in vm.each(G.iterables[0]) do sum = sum + a.value end
  end
  return sum
end)
shape("iterator_is_wrapped", function()
  local sum = 0
  local cursor = vm.as(Iterator, Wrapping { inner = G.iterables[0]:iterator() })
  while cursor:has_next() do sum = sum + cursor:next().value end
  return sum
end)
shape("iterator_or_the_empty_one", function(t)
  local sum = 0
  local cursor = t % 2 == 0 and G.iterables[0]:iterator() or empty_iterator()
  while cursor:has_next() do sum = sum + cursor:next().value end
  return sum
end)
shape("iterator_of_a_hash_map", function()
  local sum = 0
  for entry in vm.each(G.hash_map) do sum = sum + entry.value.value end
  return sum
end)
shape("fresh_array_list", function()
  local sum = 0
  local list = ArrayList.new()
  list:add(Integer.of(1))
  list:add(Integer.of(2))
  for a in vm.each(list) do sum = sum + a.value end
  return sum
end)

-- C#'s enumerators

shape("nested_enumerators", function()
  local sum = 0
  for a in vm.each(G.sequences[0]) do
    for b in vm.each(G.sequences[0]) do sum = sum + a * b end
  end
  return sum
end)
shape("successive_enumerators", function()
  local sum = 0
  for a in vm.each(G.sequences[0]) do sum = sum + a end
  for b in vm.each(G.sequences[1]) do sum = sum + b end
  return sum
end)
shape("enumerator_left_early", function()
  local sum = 0
  for a in vm.each(G.sequences[0]) do
    if a == 5 then break end
    sum = sum + a
  end
  return sum
end)
shape("enumerator_never_left_early", function()
  local sum = 0
  for a in vm.each(G.sequences[2]) do
    if a == 50 then return 0 end
    sum = sum + a
  end
  return sum
end)
shape("class_enumerator_left_early", function()
  local sum = 0
  for a in vm.each(G.sequences[2]) do
    if a == 5 then return sum end
    sum = sum + a
  end
  return sum
end)
shape("enumerator_with_a_call_in_its_loop", function()
  local sum = 0
  for a in vm.each(G.sequences[0]) do sum = sum + noise(a) end
  return sum
end)
shape("enumerator_with_a_large_loop", function()
  local sum = 0
  local p = G.shared.second
  for a in vm.each(G.sequences[0]) do sum = sum + a + large(p) + large(p) + large(p) end
  return sum
end)
shape("enumerator_with_a_medium_loop", function()
  local sum = 0
  local p = G.shared.second
  for a in vm.each(G.sequences[0]) do sum = sum + a + medium(p) end
  return sum
end)
shape("enumerator_mostly_of_one_class", function(t)
  local sum = 0
  for a in vm.each(G.sequences[t % 4 == 0 and 1 or 0]) do sum = sum + a end
  return sum
end)
shape("enumerators_of_many_classes", function(t)
  local sum = 0
  for a in vm.each(G.sequences[t % 16 % 5 == 4 and 6 or t % 16 % 5]) do sum = sum + a end
  return sum
end)
shape("enumerator_before_one_of_many_classes", function(t)
  local sum = 0
  for a in vm.each(G.sequences[0]) do sum = sum + a end
  for b in vm.each(G.sequences[t % 16 % 5 == 4 and 6 or t % 16 % 5]) do sum = sum + b end
  return sum
end)
shape("enumerator_after_one_of_many_classes", function(t)
  local sum = 0
  for b in vm.each(G.sequences[t % 16 % 5 == 4 and 6 or t % 16 % 5]) do sum = sum + b end
  for a in vm.each(G.sequences[0]) do sum = sum + a end
  return sum
end)
shape("enumerator_around_one_of_many_classes", function(t)
  local sum = 0
  for a in vm.each(G.sequences[0]) do
    for b in vm.each(G.sequences[t % 16 % 5 == 4 and 6 or t % 16 % 5]) do sum = sum + a * b end
  end
  return sum
end)
shape("enumerator_before_an_untaken_loop", function(t)
  local sum = 0
  for a in vm.each(G.sequences[0]) do sum = sum + a end
  if t < 0 then
    for b in vm.each(G.sequences[1]) do sum = sum + b end
  end
  return sum
end)
shape("enumerator_with_2_medium_calls", function()
  local sum, p = 0, G.shared.second
  for a in vm.each(G.sequences[0]) do
    sum = sum + a + medium(p) + medium(p)
  end
  return sum
end)
shape("enumerator_with_3_medium_calls", function()
  local sum, p = 0, G.shared.second
  for a in vm.each(G.sequences[0]) do
    sum = sum + a + medium(p) + medium(p) + medium(p)
  end
  return sum
end)
shape("enumerator_with_4_medium_calls", function()
  local sum, p = 0, G.shared.second
  for a in vm.each(G.sequences[0]) do
    sum = sum + a + medium(p) + medium(p) + medium(p) + medium(p)
  end
  return sum
end)
shape("enumerator_with_6_medium_calls", function()
  local sum, p = 0, G.shared.second
  for a in vm.each(G.sequences[0]) do
    sum = sum + a + medium(p) + medium(p) + medium(p) + medium(p) + medium(p) + medium(p)
  end
  return sum
end)
shape("enumerator_is_forwarded", function()
  local sum = 0
  for a in vm.each(G.sequences[3]) do sum = sum + a end
  return sum
end)
shape("struct_enumerator_made_directly", function()
  local sum = 0
  for a in vm.each(G.sequences[4]) do sum = sum + a end
  return sum
end)
shape("usually_empty_array", function(t)
  local sum = 0
  for a in vm.each(G.sequences[t % 8 == 0 and 1 or 5]) do sum = sum + a end
  return sum
end)
shape("empty_list", function()
  local sum = 0
  for a in vm.each(G.sequences[7]) do sum = sum + a end
  return sum
end)
shape("enumerator_on_a_rare_branch", function(t)
  local sum = 0
  if t % 16 == 0 then
    for a in vm.each(G.sequences[0]) do sum = sum + a end
  end
  return sum
end)
shape("enumerator_driven_by_hand", function()
  local sum = 0
  local cursor = G.sequences[0]:iterator()
  while cursor:move_next() do sum = sum + cursor:current() end
  return sum
end)
shape("enumerator_passed_inline", function() return drain(G.sequences[0]:iterator()) end)
shape("enumerator_in_a_callee", function() return total(G.sequences[0]) end)
shape("callee_with_a_finally", function(t) return weighted(point(t), G.list) end)
shape("protocol_under_other_names", function()
  local sum = 0
  local cursor = G.walkable:walk()
  while cursor:step() do sum = sum + cursor:here() end
  return sum
end)
shape("read_only_dictionary", function()
  local sum = 0
  for pair in vm.each(G.view) do sum = sum + pair.value end
  return sum
end)
shape("fresh_source", function()
  local sum = 0
  for a in vm.each(vm.as(Sequence, Range { count = 8 })) do sum = sum + a end
  return sum
end)
shape("fresh_empty_list", function(t)
  local sum = 0
  local list = List.new()
  sum = sum + noise(t) + list:count()
  return sum
end)
shape("fresh_list_with_capacity", function(t)
  local sum = 0
  local list = List.new(4)
  list:add(t)
  sum = sum + list:get(0)
  return sum
end)
