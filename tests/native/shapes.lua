-- What the native model must keep off the heap, and what it must not. `bytes` is exact, per operation.
-- "imprecise" marks where a better analysis would allocate less.
local vm = require "escapement"
local it = require "escapement.iterators"
local i32, i64 = vm.i32, vm.i64

local Point = vm.class("Point", { x = i64, y = i64 }) -- 24 bytes
local Pair = vm.class("Pair", { left = Point, right = Point }) -- 24 bytes
local Node = vm.class("Node")
vm.fields(Node, { next = Node, value = i64 }) -- 24 bytes
local Ints, Points, IntList, IntSeq = vm.array(i32), vm.array(Point), it.List(i32), it.Enumerable(i32)
local Shape = vm.interface("Shape", { area = vm.func({}, i64) })
local Visitor = vm.interface("Visitor", { visit = vm.func({ Point }, i64) })
local Supplier = vm.func({}, i64)
local G = vm.statics { sink = vm.any, turn = i64 }

local function tick()
  G.turn = G.turn + 1
  return G.turn
end

local function case(name, bytes, run, setup)
  vm.case(name, { setup = setup or function() return 8 end, run = run, expect = { bytes_per_op = { native = bytes } } })
end

local function total(source)
  local sum = 0
  for x in vm.each(source) do sum = sum + x end
  return sum
end

local function ascending(count)
  local list = IntList.new()
  for i = 0, count - 1 do list:add(i) end
  return list
end

-- Partial escape: one operation in eight pays.

case("rare_escape", 24 / 8, function(n)
  local point = Point { x = n, y = 2 }
  if tick() % 8 == 0 then G.sink = point end
  point.x = point.x + 1
  return point.x + point.y
end)

case("rare_escape_of_a_graph", 72 / 8, function(n)
  local pair = Pair { left = Point { x = n }, right = Point { y = n } }
  if tick() % 8 == 0 then G.sink = pair end
  return pair.left.x + pair.right.y
end)

case("rare_escape_in_a_loop", 24, function(n)
  local sum = 0
  for i = 1, n do
    local point = Point { x = i, y = n }
    if tick() % 8 == 0 then G.sink = point end
    sum = sum + point.x * point.y
  end
  return sum
end)

case("rare_escape_of_an_array", 48 / 8, function(n)
  local cells = Ints(8)
  for i = 0, n - 1 do cells[i] = i end
  if tick() % 8 == 0 then G.sink = cells end
  return total(cells)
end)

local publish = vm.noinline(function(object) G.sink = object end)
case("rare_escape_into_a_call", 24 / 8, function(n)
  local point = Point { x = n }
  if tick() % 8 == 0 then publish(point) end
  return point.x
end)

case("rare_escape_of_a_closure", (16 + 16) / 8, function(n)
  local count = n
  local function bump()
    count = count + 1
    return count
  end
  bump()
  if tick() % 8 == 0 then G.sink = vm.as(Supplier, bump) end
  return bump()
end)

case("rare_escape_of_a_cursor", 32 / 8, function(list)
  local cursor, sum, turn = list:iterator(), 0, tick()
  while cursor:move_next() do
    if turn % 8 == 0 and cursor:current() == 3 then G.sink = cursor end
    sum = sum + cursor:current()
  end
  return sum
end, function() return vm.as(IntSeq, ascending(8)) end)

case("rare_escape_of_a_merge", 24 / 8, function(n)
  local turn = tick()
  local point
  if turn % 2 == 0 then point = Point { x = n } else point = Point { y = n } end
  if turn % 8 == 0 then G.sink = point end
  return point.x + point.y
end)

case("rare_escape_of_a_cycle", 48, function(n) -- imprecise: objects move to the heap one at a time
  local a, b = Node { value = n }, Node { value = 1 }
  a.next, b.next = b, a
  if tick() % 8 == 0 then G.sink = a end
  return a.next.next.value
end)

case("rare_escape_of_a_list", (24 + 32) / 8, function()
  local list = IntList.new(4)
  for i = 1, 4 do list:add(i) end
  if tick() % 8 == 0 then G.sink = list end
  return total(list)
end)

-- Summaries.

local length_of = vm.noinline(function(point) return point.x + point.y end)
local length_of_both = vm.noinline(function(pair) return length_of(pair.left) + length_of(pair.right) end)
local left_of = vm.noinline(function(pair) return pair.left end)
local publish_left = vm.noinline(function(pair) G.sink = pair.left end)
local swap = vm.noinline(function(pair) pair.left, pair.right = pair.right, pair.left end)
local total_out_of_line = vm.noinline(function(source) return total(source) end)
local call_twice = vm.noinline(function(f) return f() + f() end)
local function new_pair(n) return Pair { left = Point { x = n }, right = Point { y = 1 } } end

case("callee_reads", 0, function(n) return length_of(Point { x = n, y = 1 }) end)
case("callee_passes_on", 0, function(n) return length_of_both(new_pair(n)) end)
case("callee_returns_a_part", 0, function(n) return left_of(new_pair(n)).x end)
case("callee_keeps_a_part", 48, function(n) publish_left(new_pair(n)) end) -- imprecise: `right` goes with `left`
case("callee_rearranges", 0, function(n)
  local pair = new_pair(n)
  swap(pair)
  return pair.right.x
end)
case("callee_iterates_a_list", 0, function(n) return total_out_of_line(ascending(n)) end)
case("callee_iterates_through_the_interface", 104, function(n) -- imprecise: its cursor may be on the heap
  return total_out_of_line(vm.as(IntSeq, ascending(n)))
end)
case("callee_calls_a_closure", 0, function(n)
  local count = 0
  return call_twice(vm.as(Supplier, function()
    count = count + n
    return count
  end))
end)

local function depth_of(node, limit)
  if node == nil or limit == 0 then return 0 end
  return node.value + depth_of(node.next, limit - 1)
end
case("callee_is_recursive", 0, function(n)
  local a, b = Node { value = 1 }, Node { value = 2 }
  a.next, b.next = b, a
  return depth_of(a, n)
end)

local Visitors, visitor_classes = vm.array(Visitor), {}
for i = 1, 6 do
  local Class = vm.class("Visitor" .. i)
  function Class.visit(_, point) return point.x * i end
  visitor_classes[i] = Class
end
case("callee_has_many_receivers", 0, function(visitors)
  local sum = 0
  for visitor in vm.each(visitors) do sum = sum + visitor:visit(Point { x = sum % 5 + 1 }) end
  return sum
end, function()
  local all, classes = Visitors(6), visitor_classes
  all[0], all[1], all[2] = classes[1](), classes[2](), classes[3]()
  all[3], all[4], all[5] = classes[4](), classes[5](), classes[6]()
  return all
end)

-- Holders, cycles and merges.

case("closure_with_cell", 0, function(n)
  local sum = 0
  local function add(x) sum = sum + x end
  for i = 1, n do add(i) end
  return sum
end)

case("held_by_an_array", 0, function(n)
  local points = Points(2)
  points[0], points[1] = Point { x = n }, Point { x = 2 }
  return points[tick() % 2].x
end)

case("array_filled_in_a_loop", 0, function(n)
  local points, sum = Points(4), 0
  for i = 0, 3 do points[i] = Point { x = n + i } end
  for point in vm.each(points) do sum = sum + point.x end
  return sum
end)

case("cycle", 0, function(n)
  local a, b = Node { value = n }, Node { value = 1 }
  a.next, b.next = b, a
  return a.next.next.value
end)

case("cycle_in_a_loop", 0, function(n)
  local sum = 0
  for i = 1, n do
    local a = Node { value = i }
    a.next = Node { value = 1, next = a }
    sum = sum + a.next.next.value
  end
  return sum
end)

case("merge_written_afterwards", 0, function(n)
  local a, b = Point { x = n }, Point { x = 1 }
  local either = tick() % 2 == 0 and a or b
  either.x = either.x + 10
  return a.x + b.x
end)

case("merge_with_a_heap_object", 0, function(kept)
  local point = kept
  if tick() % 2 == 0 then point = Point { x = 1 } end
  return point.x
end, function() return Point { x = 1 } end)

local Square, Line = vm.class("Square", { side = i64 }), vm.class("Line", { length = i64 })
function Square:area() return self.side * self.side end
function Line:area() return self.length * 8 end
case("merge_of_two_classes", 0, function(n)
  local shape = tick() % 2 == 0 and vm.as(Shape, Square { side = n }) or vm.as(Shape, Line { length = n })
  return shape:area()
end)

case("carried_round_a_loop", 0, function(n)
  local point = Point { x = 1, y = 1 }
  for _ = 1, n do point = Point { x = point.y, y = point.x + point.y } end
  return point.y
end)

case("two_carried_round_a_loop", 0, function(n)
  local previous, current = Point { x = 0 }, Point { x = 1 }
  for _ = 1, n do
    previous, current = current, Point { x = previous.x + current.x }
    previous.y = 1
  end
  return current.x
end)

case("best_so_far", 0, function(n)
  local best
  for i = 1, n do
    local candidate = Point { x = i * 5 % 7, y = i }
    if best == nil or candidate.x > best.x then best = candidate end
  end
  return best.y
end)

case("carried_in_a_field", 0, function(n)
  local pair = new_pair(n)
  for _ = 1, n do pair.left = Point { x = pair.left.x + pair.right.y } end
  return pair.left.x
end)

case("chain_built_in_a_loop", 8 * 24, function(n)
  local head
  for i = 1, n do head = Node { next = head, value = i } end
  return depth_of(head, n)
end)

-- Loops over interfaces.

local Sources = vm.array(IntSeq)
local function three_classes()
  local sources, cells = Sources(3), Ints(8)
  for i = 0, 7 do cells[i] = i end
  sources[0], sources[1], sources[2] = ascending(8), cells, vm.as(IntSeq, it.boxed.range(0, 8))
  return sources
end

case("loop_for_each_class", 0, function(sources) return total(sources[tick() % 3]) end, three_classes)
case("nested_loops_of_several_classes", 0, function(sources)
  local sum, turn = 0, tick()
  for x in vm.each(sources[turn % 3]) do
    for y in vm.each(sources[(turn + x) % 3]) do sum = sum + x * y end
  end
  return sum
end, three_classes)

-- Arrays and lists.

local function scratch(length)
  local cells = Ints(length)
  for i = 0, #cells - 1 do cells[i] = i end
  return total(cells)
end
case("array_of_4_kb", 0, function() return scratch(1024) end)
case("array_over_4_kb", 4120, function() return scratch(1025) end)
case("array_short_at_run_time", 0, function(n) return scratch(n) end)
case("array_long_at_run_time", 8016, function(n) return scratch(n * 250) end)
case("list_that_grows", 0, function(n) return total(ascending(n * 10)) end)
case("list_in_a_loop", 0, function(n)
  local sum = 0
  for i = 1, n do sum = sum + total(ascending(i)) end
  return sum
end)
case("java_list", 0, function(n)
  local list = it.ArrayList(i32).new()
  for i = 1, n do list:add(i) end
  return total(list)
end)
case("list_of_objects", 0, function(n)
  local list, sum = it.List(Point).new(), 0
  list:add(Point { x = n })
  list:add(Point { x = 1 })
  for point in vm.each(list) do sum = sum + point.x end
  return sum
end)

-- Adaptor chains.

local boxed = it.boxed
local function is_even(x) return x % 2 == 0 end
local function square(x) return x * x end

case("five_stages", 0, function(n)
  local stages = boxed.filter(boxed.map(boxed.range(0, n * 100), function(x) return x + n end), is_even)
  return total(boxed.take(boxed.map(stages, square), 300))
end)
case("one_class_wrapping_itself", 0, function(n)
  return total(boxed.map(boxed.map(boxed.map(boxed.map(boxed.range(0, n), square), square), square), square))
end)
case("zip", 0, function(list)
  return total(boxed.zip(boxed.skip(list, 1), boxed.range(0, 100), function(a, b) return a * b end))
end, function() return vm.as(IntSeq, ascending(8)) end)
case("flat_map", 0, function(n)
  return total(boxed.flat_map(boxed.range(0, n), function(x) return boxed.range(0, x) end))
end)
case("flat_map_of_chains", 0, function(n)
  return total(boxed.filter(boxed.flat_map(boxed.range(0, n), function(x)
    return boxed.map(boxed.range(0, x), function(y) return x * y end)
  end), is_even))
end)
