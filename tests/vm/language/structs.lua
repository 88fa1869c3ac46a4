local vm = require "escapement"
local check = require "check"

local Point = vm.struct("Point", { x = vm.i32, y = vm.i32 })
function Point:shift(by) self.x = self.x + by end
function Point:digits() return self.x * 10 + self.y end
function Point:shift_twice(by)
  self:shift(by)
  self:shift(by)
end
function Point:copy() return self end
function Point:take_swapped(other)
  self.x = other.y
  self.y = other.x
end

local Segment = vm.struct("Segment", { from = Point, to = Point })
local Sprite, Points = vm.class("Sprite", { at = Point, path = Segment }), vm.array(Point)
local G = vm.statics { origin = Point }

check.returns("assignment_copies", 7212, function(n)
  local a = Point { x = 1, y = 2 }
  local b = a
  a.x = n
  return a:digits() * 100 + b:digits()
end)

local function spoil(point)
  point.x = 9
  point:shift(1)
  return point.x
end
check.returns("a_call_copies", 107, function(n)
  local point = Point { x = n }
  return spoil(point) * 10 + point.x
end)

check.returns("a_method_acts_on_a_local", 152, function(n)
  local point = Point { x = 1, y = 2 }
  point:shift_twice(n)
  return point:digits()
end)

check.returns("a_method_acts_on_a_field_an_element_and_a_static", 777, function(n)
  local sprite, points = Sprite(), Points(2)
  G.origin = Point()
  sprite.path.to:shift(n)
  points[1]:shift(n)
  G.origin:shift(n)
  return sprite.path.to.x * 100 + points[1].x * 10 + G.origin.x + sprite.path.from.x + points[0].x
end)

check.returns("field_stores_act_in_place", 73, function(n)
  local points, segment = Points(2), Segment()
  points[1].x = n
  segment.to.y = 3
  return points[1].x * 10 + segment.to.y
end)

check.returns("reading_a_field_or_element_into_a_local_copies", 0, function(n)
  local sprite, points = Sprite(), Points(1)
  local at, first = sprite.at, points[0]
  at:shift(n)
  first.x = n
  sprite.at.y, points[0].y = n, n
  return sprite.at.x + points[0].x + at.y + first.y
end)

check.returns("storing_copies", 11, function(n)
  local point = Point { x = 1 }
  local sprite, points = Sprite { at = point }, Points(1)
  points[0] = point
  point.x = n
  return sprite.at.x * 10 + points[0].x
end)

check.returns("returning_self_copies", 1, function(n)
  local point = Point { x = 1 }
  point:copy():shift(n)
  local copy = point:copy()
  copy.x = n
  return point.x
end)

check.returns("an_argument_is_a_copy_even_of_the_receiver", 27, function(n)
  local point = Point { x = n, y = 2 }
  point:take_swapped(point)
  return point:digits()
end)

local function first_x(point) return point.x end
function Point:bumped()
  self.x = self.x + 1
  return self.x
end
check.returns("an_argument_is_copied_before_later_ones_run", 77, function(n)
  local point, sprite = Point { x = n }, Sprite { at = Point { x = n } }
  return first_x(point, point:bumped()) * 10 + first_x(sprite.at, sprite.at:bumped())
end)

check.returns("swapping", 2727, function(n)
  local a, b, points = Point { x = n }, Point { x = 2 }, Points(2)
  points[0], points[1] = a, b
  a, b = b, a
  points[0], points[1] = points[1], points[0]
  return a.x * 1000 + b.x * 100 + points[0].x * 10 + points[1].x
end)

check.returns("an_initialiser_reads_the_variable_it_replaces", 27, function(n)
  local point = Point { x = n, y = 2 }
  point = Point { x = point.y, y = point.x }
  return point:digits()
end)

check.returns("structs_rotate_round_a_loop", 2134, function(n)
  local previous, latest = Point(), Point { x = 1 }
  for _ = 0, n do previous, latest = latest, Point { x = previous.x + latest.x } end
  return previous.x * 100 + latest.x
end)

check.returns("a_struct_made_in_a_loop_starts_at_zero", 28, function(n)
  local sum = 0
  for i = 1, n do
    local point = Point()
    point:shift(i)
    sum = sum + point.x
  end
  return sum
end)

check.returns("a_choice_between_structs_copies", 81, function(n)
  local a, b = Point { x = 1 }, Point { x = 2 }
  local chosen = n > 3 and a or b
  chosen:shift(n)
  return chosen.x * 10 + a.x
end)

check.returns("the_loop_variable_is_a_copy", 0, function(n)
  local points = Points(2)
  for point in vm.each(points) do point:shift(n) end
  return points[0].x + points[1].x
end)

local ends = vm.noinline(function(segment) return segment.to, segment.from end)
check.returns("structs_as_several_results", 3472, function(n)
  local to, from = ends(Segment { from = Point { x = n, y = 2 }, to = Point { x = 3, y = 4 } })
  return to:digits() * 100 + from:digits()
end)

function Point:seen_through(sprite)
  self.x = 5
  return sprite.at.x
end
check.returns("self_is_the_callers_own_struct_throughout_the_call", 5, function()
  local sprite = Sprite()
  return sprite.at:seen_through(sprite)
end)

local Count = vm.struct("Count", { x = vm.i64 })
local Counts = vm.struct("Counts", { first = Count, second = Count })
function Count:next()
  self.x = self.x + 1
  return self.x
end
function Count:add(n)
  self.x = self.x + n
  return self.x
end
function Count:set_after_branch(n) -- luacheck: ignore self
  if n < 0 then G.origin.x = 1 end
  self = Count { x = n }
end
function Count:set_in_loop(n) -- luacheck: ignore self
  for i = 1, n do self = Count { x = i > 3 and i or 0 } end
end
function Counts:bump_first()
  self.first.x = self.first.x + 10
  return "x"
end

check.returns("assigning_self_after_a_merge", 707, function(n)
  local a, b = Count(), Count()
  a:set_after_branch(n)
  b:set_in_loop(n)
  return a.x * 100 + b.x
end)

check.returns("a_receiver_sees_what_its_arguments_did", 4, function(n)
  local count = Count { x = 1 }
  return count:add(n > 0 and count:next() or 0)
end)

check.returns("a_nested_receiver_sees_what_its_arguments_did", 6, function(n)
  local counts = Counts { second = Count { x = 1 } }
  return counts.second:add((n > 0 and counts.second:next() or 0) + (n < 0 and counts.second:next() or 2))
end)

check.returns("a_base_sees_what_its_key_did", 1010, function()
  local counts, array = Counts(), vm.array(Counts)(1)
  return counts.first[counts:bump_first()] * 100 + array[0].first[array[0]:bump_first()]
end)

check.returns("results_of_intrinsics_are_copies", 77, function(n)
  local count, array = Count { x = n }, vm.array(Count)(1)
  array[0] = count
  vm.as(Count, count):next()
  vm.as(Count, array[0]):next()
  assert(count):next()
  return count.x * 10 + array[0].x
end)
