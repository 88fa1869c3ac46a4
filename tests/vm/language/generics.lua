local vm = require "escapement"
local check = require "check"
local equal = check.equal

local Holder = vm.generic(function(T) return vm.struct("Holder", { value = T }) end)
local function hold(value) return Holder(vm.typeof(value)) { value = value } end
local Node = vm.class("Node", { value = vm.i32 })

check.holds("the_same_arguments_give_the_same_type", function()
  assert(Holder(Node) == Holder(Node) and Holder(Node) ~= Holder(vm.i32))
end)
assert(vm.array(Node) == vm.array(Node) and vm.func({ Node }, vm.i32) == vm.func({ Node }, vm.i32))

check.returns("types_are_made_from_vm_code", 17.5, function(n)
  return hold(n).value + hold(n / 2).value + hold(hold(Node { value = n })).value.value.value
end)

check.returns("a_closure_keeps_its_own_type_in_a_field", 10, function(n)
  return hold(function(x) return x + n end).value(3)
end)

check.holds("result_type_runs_nothing", function(n)
  local calls = 0
  local function half(x)
    calls = calls + 1
    return x / 2
  end
  assert(vm.result_type(half, vm.i32) == vm.f64 and vm.typeof(n) == vm.i64)
  equal(calls, 0)
end)

check.holds("zero_values", function()
  assert(vm.zero(vm.i32) == 0 and vm.zero(vm.bool) == false and vm.zero(Node) == nil)
  assert(vm.zero(Holder(vm.f64)).value == 0)
end)

check.holds("a_hash_survives_a_move", function(n)
  local node = Node()
  local before = vm.hash(node)
  vm.collect("young")
  equal(vm.hash(node), before)
  equal(vm.hash(n), vm.hash(7))
  assert(vm.hash(n) ~= vm.hash(n + 1) and vm.hash(n / 2) ~= vm.hash(n / 4) and vm.hash(n > 0) ~= vm.hash(n < 0))
end)

local Earlier = vm.array(vm.i16)
vm.array_methods(function(Array)
  function Array:first() return self[0] end
end)
local Later = vm.array(Holder(vm.u8))
check.returns("array_methods_reach_earlier_and_later_types", 0, function(n)
  return Earlier(n):first() + Later(n):first().value
end)
