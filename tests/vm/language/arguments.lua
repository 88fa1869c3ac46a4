-- Optional parameters, overloads, and the calls that keep Lua's rule.
local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"
local holds, equal = check.holds, check.equal

local Queue = vm.class("Queue", { head = vm.i32 })
Queue.take = vm.overloads(
  vm.typed({ Queue, vm.i32, vm.i32 }, vm.i32, function(_, a, b) return a * b end),
  function(self) return self.head end,
  function(self, item) return item and self.head + item or -1 end)
local Taker = vm.interface("Taker", { take = vm.func({ vm.i32 }, vm.i32) })
local area = vm.overloads(function(side) return side * side end, function(width, height) return width * height end)
local function two() return 3, 4 end

holds("an_overload_is_chosen_by_the_count", function(n)
  local queue = Queue { head = n }
  equal(queue:take() * 10000 + queue:take(3) * 100 + queue:take(3, 4), 71012)
  equal(queue:take(nil), -1)
  equal(vm.as(Taker, queue):take(1) + vm.bind(queue, "take")(2) + Queue.take(queue), 24)
  equal(area(n) + vm.as(vm.func({ vm.i32, vm.i32 }, vm.i32), area)(n, 2), 63)
end)

holds("a_call_in_last_place_gives_what_is_needed", function()
  local list = it.List(vm.i32):new(4)
  list:add(two())
  list:insert(0, 9)
  equal(area(two()) * 100 + list:get(1) * 10 + vm.rem(two()), 933)
end)

local scaled = vm.optional(1, function(x, by) return x * (by or 2) end)

holds("a_function_may_ignore_arguments_and_leave_out_optional_ones", function(n)
  local function own(a, b) return b or a end
  equal(own(n) + own(1, 2, 3), 9)
  local Step = vm.func({ vm.i32 }, vm.i32)
  equal(vm.as(Step, scaled)(n) + vm.as(Step, function() return 1 end)(n), 15)
  equal(vm.opaque(n, nil), n)
  equal(vm.arity(own) * 1000 + vm.arity(scaled) * 100 + vm.arity(vm.zero(vm.func {})) * 10 + vm.arity(tostring), 2101)
end)
