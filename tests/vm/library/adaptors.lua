local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"
local equal, i32 = check.equal, vm.i32

local function digits(source)
  local number = 0
  for x in vm.each(source) do number = number * 10 + x end
  return number
end

local function odd(x) return x % 2 == 1 end

-- Yields 1 to `count`, and counts what is done to its cursors.
local Spy = vm.class("Spy", { count = i32, opened = i32, advanced = i32, disposed = i32 })
local SpyCursor = vm.struct("SpyCursor", { spy = Spy, at = i32 })
function Spy:iterator()
  self.opened = self.opened + 1
  return SpyCursor { spy = self }
end
function SpyCursor:move_next()
  self.at, self.spy.advanced = self.at + 1, self.spy.advanced + 1
  return self.at <= self.spy.count
end
function SpyCursor:current() return self.at end
function SpyCursor:dispose() self.spy.disposed = self.spy.disposed + 1 end

local Ints, ArrayList = vm.array(i32), it.ArrayList(i32)

for family, lazy in pairs { boxed = it.boxed, unboxed = it.unboxed } do
  check.holds(family .. "_range_take_and_skip", function(n)
    equal(digits(lazy.range(3, n)), 3456789)
    equal(digits(lazy.take(lazy.skip(lazy.range(1, n), 2), 3)), 345)
    equal(digits(lazy.take(lazy.skip(lazy.range(1, 2), -1), n)), 12)
    equal(digits(lazy.range(1, 0)) + digits(lazy.take(lazy.range(1, n), -1)), 0)
    equal(digits(lazy.skip(lazy.range(1, 2), n)), 0)
  end)

  check.returns(family .. "_map_changes_the_element_type", 5 + 15 / 10, function()
    local objects = lazy.map(lazy.filter(lazy.range(1, 3), odd), it.Integer.of)
    return digits(lazy.map(objects, function(boxed) return boxed.value / 2 end))
  end)

  check.returns(family .. "_zip_ends_with_the_shorter", 246, function(n)
    return digits(lazy.zip(lazy.range(1, n), lazy.range(1, 3), function(x, y) return x + y end))
  end)

  check.returns(family .. "_flat_map_passes_over_empty_parts", 112112, function(n)
    return digits(lazy.flat_map(lazy.range(0, n), function(x) return lazy.range(1, x % 3) end))
  end)

  check.holds(family .. "_stages_are_lazy_and_can_be_iterated_again", function(n)
    local spy, calls = Spy { count = n }, 0
    local firsts = lazy.take(lazy.map(spy, function(x)
      calls = calls + 1
      return x
    end), 2)
    equal(spy.opened + calls, 0)
    equal(digits(firsts) * 100 + digits(firsts), 1212)
    assert(calls == 4 and spy.advanced == 4 and spy.opened == 2 and spy.disposed == 2)
  end)

  check.holds(family .. "_stages_dispose_what_they_opened", function(n)
    local outer, inner, beside = Spy { count = n }, Spy { count = 2 }, Spy { count = n }
    local flat = lazy.flat_map(lazy.filter(outer, odd), function() return inner end)
    equal(digits(lazy.take(lazy.zip(lazy.skip(flat, 1), beside, function(x) return x end), 2)), 21)
    assert(outer.disposed == 1 and inner.opened == 2 and inner.disposed == 2 and beside.disposed == 1)
  end)

  check.holds(family .. "_over_arrays_and_java_cursors", function(n)
    local array, list = Ints(n), ArrayList.new()
    for i = 1, n do
      array[i - 1] = i
      list:add(i)
    end
    equal(digits(lazy.filter(array, odd)), 1357)
    equal(digits(lazy.filter(lazy.skip(list, 2), odd)), 357)
  end)
end

check.returns("the_families_mix", 468, function(n)
  local odds = it.boxed.filter(it.unboxed.range(2, n), odd)
  return digits(it.boxed.take(it.unboxed.map(odds, function(x) return x + 1 end), n))
end)

check.returns("a_boxed_chain_is_an_enumerable_of_narrower_integers", 123, function()
  return digits(vm.as(it.Enumerable(i32), it.boxed.range(1, 3)))
end)

local Step = vm.func({ i32 }, i32)
check.returns("a_boxed_chain_keeps_its_declared_type_round_a_loop", 789, function(n)
  local source, step = vm.as(it.Enumerable(i32), it.boxed.range(0, n)), vm.as(Step, function(x) return x + 1 end)
  for _ = 1, n do source = it.boxed.take(it.boxed.map(source, step), 3) end
  return digits(source)
end)
