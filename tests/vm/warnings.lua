-- Everything here runs, and the marked lines, and no others, get one warning each.
local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"

local Base = vm.class("Base", { x = vm.i32 }, nil)
local Derived = vm.class("Derived", { y = vm.i32 }, Base, Base) -- warning: vm.class takes 3 arguments (name, fields
local Point = vm.struct("Point", { x = vm.i32 })
for _ = 1, 2 do vm.inline(function() end, true) end -- warning: vm.inline takes 1 argument (f)
local Numbers = vm.array(vm.i32, 10) -- warning: vm.array takes 1 argument (T)
local List = it.List(vm.i32, 100) -- warning: List takes 1 argument (T)
assert(Numbers == vm.array(vm.i32) and List == it.List(vm.i32))
assert(not it.Stack) -- warning: escapement.iterators has no 'Stack' ... ArrayList, Dictionary
vm.case("case", { run = function() end }, {}) -- warning: vm.case takes 2 arguments (name, spec)

local function two() return 1, 2 end
check.returns("surplus_in_vm_code", 10, function(n)
  local numbers = Numbers(3, 9) -- warning: i32[] takes 1 argument (length)
  local list = List.new(4, 5) -- warning: List(i32).new takes 1 argument (capacity)
  list:add(0, n) -- warning: add takes 1 argument (item)
  list:add(two())
  it.HashMap(vm.i32, vm.i32).new(16, 0.75) -- warning: new takes 1 argument (capacity)
  it.Pair(vm.i32, vm.i32, vm.i32)() -- warning: Pair takes 2 arguments (K, V)
  it.boxed.range(0, n, 2) -- warning: range takes 2 arguments (first, count)
  Derived({ y = 1 }, 2) -- warning: Derived takes 1 argument (fields)
  return #numbers + vm.opaque(n, 1) -- warning: vm.opaque takes 1 argument
end)

local helpers = { twice = function(x) return 2 * x end }
check.holds("missing_names", function(n)
  if n < 0 then it.Long.of(4) end -- warning: escapement.iterators has no 'Long' ... Integer
  if n < 0 then return helpers.Long.of(4) end -- warning: helpers has no 'Long' ... twice
  assert(not helpers.optional and not it.unboxed.sum) -- warning: unboxed has no 'sum' ... filter
end)

local function origin() return Point() end
check.holds("lost_work", function(n)
  origin().x = n -- warning: 'x' of a copy of a Point
  local hash = 1
  for _ = 1, n do hash = bit.rshift(hash, 33) * 3LL end
  return bit.lshift(n, 40) -- warning: bit.lshift is 32 bits wide ... 0LL
end)

check.holds("string_and_character", function(n)
  assert(tostring(n) ~= tostring(n):char_at(0)) -- warning: never equals an integer ... char_at(0)
end)

local Second
local First = vm.statics({ x = vm.i64 }, function(first) first.x = Second.x + 1 end)
Second = vm.statics({ x = vm.i64 }, function(second) second.x = First.x + 10 end) -- warning: each other's statics
check.returns("initialisers_in_a_cycle", 11, function() return First.x end)

local Late, Later = vm.class("Late"), vm.class("Later")
local open, closed = vm.runtime(), vm.runtime()
open:call(function() Late() end)
closed:call(function() Later() end)
closed:close()
vm.fields(Late, { x = vm.i32 }) -- warning: vm.fields comes too late ... Late
vm.fields(Later, { x = vm.i32 })
open:close()

local Counter = vm.interface("Counter", { count = vm.func({}, vm.i32) })
check.returns("unused_arguments_and_parameters", 1, function(n)
  local first = vm.as(vm.func({ vm.i64 }, vm.bool), function(_, index) -- warning: parameter 'index' is always nil
    return index == 0
  end)
  return first(n) and 0 or 1 + vm.as(Counter, List.new()):count(first) -- warning: count takes 0 arguments
end)
