-- vm.generator: what runs when, what survives a yield, and what is disposed of.
local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"
local equal, i32, i64 = check.equal, vm.i32, vm.i64
local Longs, LongCursor = it.Enumerable(i64), it.Enumerator(i64)
-- luacheck: ignore 512

local Log = vm.class("Log", { digits = i64 })
function Log:add(digit) self.digits = self.digits * 10 + digit end

local Scope = vm.class("Scope", { log = Log, id = i32 })
function Scope:dispose() self.log:add(self.id) end

local function digits(source)
  local all = 0
  for x in vm.each(source) do all = all * 10 + x end
  return all
end

local upto = vm.generator({ i32 }, Longs, function(n)
  for i = 1, n do vm.yield(i) end
end)

local noisy = vm.generator({ Log }, LongCursor, function(log)
  log:add(1)
  vm.yield(5)
  log:add(2)
  if log.digits > 0 then return end
  vm.yield(6)
end)

check.holds("a_generator_runs_only_when_it_is_advanced", function()
  local log = Log()
  local cursor = noisy(log)
  equal(log.digits, 0)
  assert(cursor:move_next())
  equal(cursor:current() + cursor:current() + log.digits, 11)
  assert(not cursor:move_next() and not cursor:move_next())
  equal(log.digits, 12)
end)

local countdown = vm.generator({ i32 }, Longs, function(n)
  while n > 0 do
    vm.yield(n)
    n = n - 1
  end
end)

check.holds("each_cursor_starts_from_the_arguments_given", function(n)
  local source, crossed = countdown(n - 5), 0
  for x in vm.each(source) do
    for y in vm.each(source) do crossed = crossed * 100 + x * 10 + y end
  end
  equal(crossed, 22211211)
  equal(digits(source) * 100 + digits(source), 2121)
  local cursor = source:iterator()
  cursor:move_next()
  local copy = source:iterator()
  equal(digits(vm.as(Longs, copy)), 21)
end)

local Point = vm.struct("Point", { x = i32, y = vm.f64 })
function Point:shift() self.x = self.x + 1 end
Point.walk = vm.generator({ Point }, it.Enumerable(Point), function(self)
  for _ = 1, 2 do
    self:shift()
    vm.yield(self)
  end
end)

check.holds("a_generator_has_its_own_copy_of_a_struct", function(n)
  local start, all = Point { x = n, y = 0.5 }, 0
  local walk = start:walk()
  start.x = 0
  for _ = 1, 2 do
    for p in vm.each(walk) do all = all * 10 + p.x + math.floor(p.y) end
  end
  equal(all + start.x, 8989)
end)

local Ints = vm.array(i32)
local locals = vm.generator({ Ints, i32 }, Longs, function(array, n)
  local wide, small, half, last = array[0], vm.var(vm.u8, 255), 0, nil
  for x in vm.each(array) do
    vm.yield(x)
    wide, small, half, last = wide * 65536, small + 1, half + 0.5, Log { digits = x }
  end
  vm.yield(wide == 3 * 65536 * 65536 and small == 1 and half == 1 and last.digits or 0)
  for i = #array - 1, 0, -1 do vm.yield(array[i]) end
  for i = 1, last.digits + n - 7, n - 5 do
    last.digits, n = 0, 0 -- luacheck: ignore 311
    vm.yield(i)
    i = 9 -- luacheck: ignore 311
  end
end)

check.holds("locals_keep_their_values_and_widths", function(n) equal(digits(locals(Ints { 3, 4 }, n)), 3444313) end)

local Tree = vm.class("Tree")
vm.fields(Tree, { left = Tree, right = Tree, value = i32 })
Tree.in_order = vm.generator({ Tree }, Longs, function(self)
  if self.left then
    for x in vm.each(self.left:in_order()) do vm.yield(x) end
  end
  vm.yield(self.value)
  if self.right then
    for x in vm.each(self.right:in_order()) do vm.yield(x) end
  end
end)
local function tree(from, to)
  if from > to then return nil end
  local middle = math.floor((from + to) / 2)
  return Tree { left = tree(from, middle - 1), right = tree(middle + 1, to), value = middle }
end

check.returns("a_generator_may_be_a_recursive_method", 1234567, function(n) return digits(tree(1, n):in_order()) end)

local twice = vm.generator({ Longs }, Longs, function(source)
  for x in vm.each(source) do
    vm.yield(x)
    vm.yield(x)
  end
end)

check.returns("generators_nest", 11112222, function(n) return digits(twice(twice(upto(n - 5)))) end)

local guarded = vm.generator({ Log, i32 }, Longs, function(log, id)
  vm.yield(0)
  for _ in vm.using(Scope { log = log, id = id }) do
    for _ in vm.using(Scope { log = log, id = id + 1 }) do vm.yield(1) end
    vm.yield(2)
  end
  vm.yield(3)
end)
local wrapped = vm.generator({ Log }, Longs, function(log)
  for _ in vm.using(Scope { log = log, id = 3 }) do
    for x in vm.each(guarded(log, 1)) do vm.yield(x) end
  end
end)

check.holds("leaving_early_disposes_from_the_inside_out", function()
  for stop = 0, 4 do
    local log = Log()
    for x in vm.each(wrapped(log)) do
      if x == stop then break end
    end
    equal(log.digits, stop == 0 and 3 or 213)
  end
end)

check.holds("a_generator_that_was_disposed_of_has_ended", function()
  local log = Log()
  local cursor = guarded(log, 1):iterator()
  assert(cursor:move_next() and cursor:move_next())
  cursor:dispose()
  cursor:dispose()
  assert(not cursor:move_next())
  equal(log.digits, 21)
end)

local Tally = vm.struct("Tally", { log = Log, count = i32 })
function Tally:dispose() self.log:add(self.count) end
local endless = vm.generator({ Log }, Longs, function(log)
  for tally in vm.using(Tally { log = log }) do
    while true do
      tally.count = tally.count + 1
      vm.yield(tally.count)
    end
  end
end)

check.holds("an_endless_generator_disposes_of_a_struct", function(n)
  local log = Log()
  for x in vm.each(endless(log)) do
    if x == n then break end
  end
  equal(log.digits, n)
end)

local Thunk = vm.func({}, i64)
local counters = vm.generator({ i32 }, it.Enumerable(Thunk), function(step)
  local total = 0
  local function bump() total = total + step end
  for i = 1, 3 do
    bump()
    vm.yield(function() return total * 10 + i end)
    step = step + 1
  end
end)

check.holds("closures_share_variables_across_yields", function()
  local all, first = 0, nil
  for thunk in vm.each(counters(1)) do
    first = first or thunk
    all = all * 100 + thunk()
  end
  equal(all * 100 + first(), 11326361)
end)

local logs = vm.generator({ Log }, it.Iterable(Log), function(log)
  log:add(1)
  vm.yield(nil)
  log:add(2)
  vm.yield(log)
end)

check.holds("has_next_runs_the_body_once_an_element", function()
  local log = Log()
  local cursor = logs(log):iterator()
  assert(cursor:has_next() and cursor:has_next())
  equal(log.digits, 1)
  assert(cursor:next() == nil and cursor:next() == log and not cursor:has_next())
  equal(log.digits, 12)
end)

local helped = vm.generator({ i32 }, Longs, function(n)
  local total, base = 0, n * 2
  local function add(x) total = total + x + base end
  for i = 1, 2 do
    add(i)
    vm.yield(total % 10)
  end
end)

check.returns("a_local_function_keeps_its_variables_across_yields", 51, function(n) return digits(helped(n)) end)

local Stepper = vm.interface("Stepper", { move_next = vm.func({}, vm.bool), current = vm.func({}, vm.u8) })
local Bag = vm.class("Bag", { count = i32 })
Bag.iterator = vm.generator({ Bag }, Stepper, function(self)
  local i = 0
  ::again::
  i = i + 1
  vm.yield(256 + i)
  if i < self.count then goto again end
end)
local nothing = vm.generator({}, Longs, function() end)

check.holds("a_generator_may_be_the_cursor_of_a_class", function(n)
  equal(digits(Bag { count = n }) + digits(nothing()), 1234567)
end)

local Counter = vm.struct("Counter", { n = i32 })
local counted = vm.generator({ Counter }, Longs, function(given)
  local own = Counter()
  local step = vm.as(vm.func {}, function() given.n, own.n = given.n + 1, own.n + 2 end)
  for _ = 1, 2 do
    step()
    vm.yield(given.n)
    vm.yield(own.n)
  end
end)

check.returns("a_captured_struct_is_shared_across_yields", 8294, function(n)
  return digits(counted(Counter { n = n }))
end)
