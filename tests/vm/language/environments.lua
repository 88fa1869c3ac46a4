-- Captures mean the same whether a model gives each closure its own fields or each block one object.
local vm = require "escapement"
local check = require "check"
local i32, i64, like_lua = vm.i32, vm.i64, check.like_lua

local Thunk, Step = vm.func({}, i64), vm.func({ i64 }, i64)
local Thunks = vm.array(Thunk)
local apply = vm.noinline(function(f, x) return f(x) end)

like_lua("lambdas_in_one_block_call_each_other", function(n)
  local add = function(x) return x + n end
  local twice = function(x) return apply(add, apply(add, x)) end
  return apply(twice, 1)
end)

like_lua("a_lambda_reaches_through_blocks_and_functions", function(n)
  local total = 0
  for i = 1, 3 do
    local square = i * i
    if i ~= 2 then
      local unrelated = i + 100
      total = total + apply(function(x) return x + unrelated end, 1)
      total = total + apply(function(x) return apply(function(y) return x + y + square + n + total end, 2) end, 3)
    end
  end
  return total
end)

like_lua("local_functions_call_each_other", function(n)
  local total = 0
  local function add(x) total = total + x * n end
  local function add_down(x)
    local function again() add_down(x - 1) end
    add(x)
    if x > 0 then again() end
  end
  for i = 1, 300 do
    local function add_own() add(i) end
    add_own()
  end
  add_down(4)
  return total
end)

local function adder(n)
  local total = 0
  local function add(x)
    total = total + x + n
    return total
  end
  return function(x) return add(x) end
end
like_lua("a_lambda_keeps_a_local_function_alive", function(n)
  local a, b = adder(n), adder(1)
  return a(1) + b(2) * 100 + a(3) * 10000
end)

like_lua("a_recursive_function_is_passed_on", function(n)
  local function sum(x) return x == 0 and n or x + apply(sum, x - 1) end
  return sum(4)
end)

like_lua("two_variables_of_one_name", function(n)
  local first = function() return n end
  local n = n * 2 -- luacheck: ignore 412
  return apply(first) * 100 + apply(function() return n end)
end)

like_lua("a_captured_variable_widens_with_its_loop", function(n)
  local x = 1
  for _ = 1, 3 do x = x / 2 end
  local half = x
  return math.floor(apply(function(y) return half * y * n end, 1000))
end)

check.returns("a_goto_makes_a_declaration_anew", 789, function(n)
  local thunks, at = Thunks(3), 0
  ::again::
  local digit = n + at
  thunks[at] = function() return digit end
  at = at + 1
  if at < 3 then goto again end
  return thunks[0]() * 100 + thunks[1]() * 10 + thunks[2]()
end)

like_lua("captured_text_becomes_a_string", function(n)
  local chosen, grown = n > 0 and "yes" or "no", "a"
  apply(function() grown = grown .. chosen end)
  return #grown
end)

local Box = vm.generic(function(T) return vm.class("Box", { value = T }) end)
check.returns("a_captured_type_is_made_from_one_that_widens", 14, function(n)
  local x = n
  for _ = 1, 2 do x = x / 1 end
  local box = Box(vm.typeof(x)) { value = x }
  return math.floor(apply(function(y) return box.value * y end, 2))
end)

local Narrow, Wide = vm.class("Narrow", { n = i32 }), vm.class("Wide", { n = i64 })
local function getter(object)
  local n = object.n
  return function() return n end
end
check.returns("one_lambda_captures_at_two_widths", 2 ^ 40 + 7, function(n)
  return getter(Narrow { n = n })() + getter(Wide { n = 2 ^ 40 })()
end)

local Counter, Tally = vm.class("Counter", { count = i32 }), vm.struct("Tally", { count = i32 })
local Adder = vm.interface("Adder", { add = Step })
function Counter:add(n)
  self.count = self.count + n
  return self.count
end
Tally.add = Counter.add

check.holds("bind_keeps_the_receiver_that_it_was_given", function(n)
  local counter = Counter()
  local first, add = counter, vm.bind(counter, "add")
  counter = Counter()
  add(n)
  check.equal(vm.as(Step, add)(1), 8)
  check.equal(vm.bind(vm.as(Adder, first), "add")(2), 10)
  check.equal(counter.count, 0)
end)

check.holds("bind_copies_a_struct_once", function(n)
  local tally = Tally { count = 1 }
  local add = vm.as(Step, vm.bind(tally, "add"))
  add(n)
  check.equal(add(n), 15)
  check.equal(tally.count, 1)
end)

function Counter.double(n) return 2 * n end
check.returns("a_classs_function_is_a_value", 14, function(n) return vm.as(Step, Counter.double)(n) end)

local sums = vm.generator({ i64 }, require("escapement.iterators").Enumerable(i64), function(n)
  local total, step, tally = 0, n + 1, Tally { count = n }
  local function add(x) total = total + x * step end
  local function count() return tally:add(1) end
  for i = 1, 3 do
    local square = i * i
    add(i)
    vm.yield(total + count())
    vm.yield(apply(function(x) return x + square + step end, total) + step)
  end
end)

check.holds("environments_and_local_functions_outlive_a_yield", function(n)
  local digest = 0
  for sum in vm.each(sums(n)) do digest = digest * 100 + sum end
  check.equal(digest, 162533445873)
end)
