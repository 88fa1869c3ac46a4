-- Mistakes with vm.generator, vm.yield and vm.using.
local vm = require "escapement"
local fails = require("check").fails
local Ints = require("escapement.iterators").Enumerable(vm.i32)
local Plain = vm.class("Plain", {})
-- luacheck: ignore 512

fails("yield_outside_a_generator", function(n)
  vm.yield(n) -- error: vm.yield ... vm.generator(
end)

local delegating = vm.generator({}, Ints, function()
  local function emit(x)
    vm.yield(x) -- error: function inside a generator ... yield it there
  end
  emit(1)
end)
fails("yield_in_a_closure", function()
  delegating() -- from
end)

local returning = vm.generator({}, Ints, function()
  return 1 -- error: cannot return a value ... vm.yield(x)
end)
fails("return_with_a_value", function()
  returning() -- from
end)

local mistyped = vm.generator({}, Ints, function()
  vm.yield(0.5) -- error: the value of vm.yield must be i32 ... math.floor
end)
fails("yield_of_the_wrong_type", function()
  mistyped() -- from
end)

fails("using_without_dispose", function()
  for _ in vm.using(Plain()) do end -- error: dispose() or close() ... Plain
end)

fails("using_without_a_block", function()
  vm.using(nil) -- error: for x in vm.using(value) do
end)
