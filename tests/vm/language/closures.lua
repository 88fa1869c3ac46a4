local vm = require "escapement"
local check = require "check"

local Thunk, Step = vm.func({}, vm.i64), vm.func({ vm.i64 }, vm.i64)
local Thunks = vm.array(Thunk)

local function call_all(thunks)
  local digits = 0
  for thunk in vm.each(thunks) do digits = digits * 10 + thunk() end
  return digits
end

local function counter(count)
  return function()
    count = count + 1
    return count
  end
end

check.like_lua("each_closure_has_its_own_cell", function(n)
  local a, b = counter(n), counter(0)
  a()
  b()
  return a() * 10 + b()
end)

check.like_lua("closures_share_a_reassigned_capture", function(n)
  local function get() return n end
  local function add(amount) n = n + amount end
  add(2)
  n = n * 2
  return get() * 100 + n
end)

check.like_lua("capture_through_two_levels", function(n)
  local total = 0
  local function outer(a)
    return function(b) total = total + a * b + n end
  end
  outer(2)(3)
  outer(4)(5)
  return total
end)

check.like_lua("a_local_function_calls_itself", function(n)
  local function power(exponent) return exponent == 0 and 1 or n * power(exponent - 1) end
  return power(3)
end)

check.like_lua("a_captured_integer_becomes_a_float", function(n)
  local sum = 0
  local function add(x) sum = sum + x end
  add(n / 2)
  return sum
end)

check.like_lua("a_reused_slot_is_a_new_variable", function(n)
  local get
  do
    local first = n
    get = function() return first end
  end
  local second = 1
  second = second + n
  return get() * 10 + second
end)

check.returns("each_turn_has_its_own_loop_variable", 789, function(n)
  local thunks = Thunks(3)
  for i = n, n + 2 do thunks[i - n] = function() return i end end
  return call_all(thunks)
end)

check.returns("each_turn_has_its_own_cell", 123234, function()
  local thunks, i = Thunks(3), 0
  while i < 3 do
    local count = i
    thunks[i] = function()
      count = count + 1
      return count
    end
    i = i + 1
  end
  return call_all(thunks) * 1000 + call_all(thunks)
end)

check.returns("a_variable_outside_the_loop_is_shared", 333, function()
  local thunks, i = Thunks(3), 0
  while i < 3 do
    thunks[i] = function() return i end
    i = i + 1
  end
  return call_all(thunks)
end)

local function negate(x) return -x end
check.returns("function_values_merge_as_a_func_type", -(7 + 1) * 2, function(n)
  local value = 1
  for i = 1, 3 do
    local step = vm.as(Step, function(x) return x + n end)
    if i == 2 then step = vm.as(Step, negate) elseif i == 3 then step = vm.as(Step, function(x) return x * 2 end) end
    value = step(value)
  end
  return value
end)

local Link = vm.class("Link", { value = vm.i32 })
check.returns("a_captured_reference_starts_as_nil", 7, function(n)
  local found
  local function remember(value) found = Link { value = value } end
  assert(found == nil)
  remember(n)
  return found.value
end)

local Point = vm.struct("Point", { x = vm.i32, y = vm.i32 })
check.returns("a_reassigned_struct_is_shared", 72, function(n)
  local point = Point { x = 1, y = 1 }
  local function read() return point.x * 10 + point.y end
  assert(read() == 11)
  point = Point { x = n, y = 2 }
  return read()
end)

check.returns("a_captured_struct_is_shared", 899, function(n)
  local point = Point { x = 1 }
  local function bump()
    point.x = point.x + 1
    return point.x
  end
  point.x = n
  return bump() * 100 + bump() * 10 + point.x
end)

local Tally = vm.struct("Tally", { at = Point, left = vm.i32 })
function Tally:add(n) self.at.x = self.at.x + n end
function Tally:move_next() self.left = self.left - 1; return self.left >= 0 end
function Tally:current() return self.left end
local run_action = vm.noinline(vm.typed({ vm.func {} }, nil, function(action) action() end))

check.holds("a_captured_struct_is_shared_however_it_is_changed", function(n)
  local by_method, by_part, by_step, by_inner = Tally(), Tally(), Tally { left = n }, Tally()
  local step = vm.advance
  run_action(function() by_method:add(n) end)
  run_action(function() by_part.at.x = n end)
  run_action(function() step(by_step) end)
  run_action(function() run_action(function() by_inner:add(n) end) end)
  check.equal(by_method.at.x * 1000 + by_part.at.x * 100 + by_step.left * 10 + by_inner.at.x, 7767)
end)

local function bump_own(tally)
  run_action(function() tally:add(1) end)
  return tally.at.x
end

check.holds("each_struct_variable_is_shared_apart", function(n)
  local tallies, sum = vm.array(Tally)(2), 0
  for tally in vm.each(tallies) do
    local read = vm.as(vm.func({}, vm.i32), function() return tally.at.x end)
    tally:add(n)
    sum = sum + read() + bump_own(tally) + tally.at.x
  end
  check.equal(sum + tallies[0].at.x, 44)
end)

local Button = vm.class("Button", { on_press = Step, presses = vm.i32 })
function Button:counting()
  return function(times)
    self.presses = self.presses + times
    return self.presses
  end
end
check.returns("a_closure_captures_the_self_of_a_class", 9, function(n)
  local button = Button()
  assert(button.on_press == nil)
  button.on_press = button:counting()
  button.on_press(n)
  return button.on_press(2)
end)

check.returns("a_reassigned_local_function_first_in_a_loop", 3, function()
  local steps, i = vm.array(Thunk)(3), 0
  repeat
    local function step()
      step = step
      return 1
    end
    steps[i] = step
    i = i + 1
  until i == 3
  return steps[0]() + steps[1]() + steps[2]()
end)

check.returns("a_reassigned_local_function_after_a_label_is_new_each_time", 11, function()
  local steps, i = vm.array(Thunk)(2), 0
  ::again::
  local function step()
    local was_there = step ~= nil
    step = nil
    return was_there and 1 or 0
  end
  steps[i] = step
  i = i + 1
  if i < 2 then goto again end
  return steps[0]() * 10 + steps[1]()
end)

check.returns("a_reassigned_local_function_last_in_its_block", 7, function(n)
  do
    local function unused() unused = nil end -- luacheck: ignore
  end
  return n
end)
