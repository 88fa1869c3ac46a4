-- Cases for those switches of the .NET models that the other tables barely test. switches.tsv holds what their twins
-- in bench/peers/dotnet/Switches.cs allocate.
local vm = require "escapement"
local net = require "escapement.dotnet"
local u8, i32, i64 = vm.u8, vm.i32, vm.i64

local Point, Ints = vm.class("Point", { x = i32, y = i32 }), vm.array(i32)
local Three = vm.struct("Three", { first = Point, second = Point, third = Point })
local Middle = vm.class("Middle", { count = i32 }, vm.class("Wide", { stamp = i64, flag = u8 }))
local Stamped = vm.class("Stamped", { stamp = i64 }, vm.class("Small", { flag = u8 }))
local Names, List = net.HashSet(vm.string), net.List(i32)
local G = vm.statics({
  sink = vm.any, clock = i32, turns = i32, numbers = Ints, name = vm.string, names = Names, list = List,
}, function(record)
  record.turns, record.numbers, record.name = 8, Ints(600), "twelve chars"
  record.names, record.list = Names.new(), List.new()
  for name in vm.each(vm.array(vm.string) { "a", "bb", "ccc" }) do record.names:add(name) end
  for n = 1, 4 do record.list:add(n) end
end)

local point = vm.inline(function(x) return Point { x = x, y = 1 } end) -- as a constructor is
local noise = vm.noinline(function(t) return bit.band(t, 1) end)

local function repeated(p)
  local sum = 0
  for _ = 0, G.turns - 1 do sum = sum + p.y end
  return sum
end

local function medium(p)
  local sum = 0
  sum = sum * 3 + p.x * 2 + p.y
  sum = sum * 3 + p.x * 3 + p.y
  sum = sum * 3 + p.x * 4 + p.y
  sum = sum * 3 + p.x * 5 + p.y
  return sum
end

local function case(name, body)
  vm.noinline(body)
  vm.case(name, {
    run = function()
      G.clock = G.clock + 1
      return body(G.clock % 1024)
    end,
  })
end

-- A loop is replaced by its turns in one call, so these calls are still profiled.
case("medium_callee_after_a_long_loop", function(t)
  local sum = t
  for n in vm.each(G.numbers) do sum = sum + n end
  return medium(point(sum))
end)
case("callee_with_a_loop_after_a_long_loop", function(t)
  local sum = t
  for i = 0, 399 do sum = sum + G.numbers[i] end
  return repeated(point(sum))
end)
-- This one is replaced in the first call, before anything after it has run.
case("medium_callee_after_a_replaced_loop", function(t)
  local sum = t
  for i = 0, 10999 do sum = sum + i end
  return medium(point(sum))
end)

case("made_for_a_rare_callee_with_a_loop", function(t) return t % 16 == 0 and repeated(point(t)) or noise(t) end)

case("one_of_three_in_a_struct_escapes", function(t)
  local all = Three { first = point(t), second = point(1), third = point(2) }
  G.sink = all.third
  return noise(t) + all.first.x + all.second.x
end)

for name, Class in pairs {
  subclass_after_a_gap = vm.class("AfterAGap", { kind = vm.i16 }, Middle),
  subclass_after_a_large_gap = vm.class("AfterALargeGap", { count = i32 }, Stamped),
} do
  case(name, function()
    G.sink = Class()
    return 0
  end)
end

local function y_of(p) return p.y end
case("rarely_passed_to_a_trivial_callee", function(t)
  local p = point(t)
  return t == 0 and y_of(p) or noise(p.x)
end)

local Tally = vm.struct("Tally", { sum = i64 })
Tally.add = vm.noinline(function(self, n) self.sum = self.sum + n end)

local function tallied_4_times(p)
  local tally = Tally()
  for i = 0, 7 do
    tally:add(p.x); tally:add(p.y); tally:add(i); tally:add(1)
  end
  return tally.sum
end

local function tallied_and_counted(p)
  local tally = Tally()
  for i = 0, G.turns - 1 do
    tally:add(p.x); tally:add(p.y); tally:add(i)
  end
  return tally.sum
end

case("callee_tallies_4_times", function(t) return t < 0 and 0 or tallied_4_times(point(t)) end)
case("callee_tallies_and_counts", function(t) return t < 0 and 0 or tallied_and_counted(point(t)) end)

case("two_strings_joined", function()
  G.sink = G.name .. G.name
  return 0
end)
case("three_strings_joined", function()
  G.sink = G.name .. "/" .. G.name
  return 0
end)

case("fresh_set_of_strings", function(t) return Names.new():count() + noise(t) end)
case("fresh_dictionary_of_strings", function(t) return net.Dictionary(vm.string, i32).new():count() + noise(t) end)
case("set_to_dictionary_captured", function(t)
  return G.names:to_dictionary(function(s) return vm.as(i32, #s + t) end):count()
end)
case("list_to_dictionary_captured", function(t)
  local key_of, value_of = function(n) return vm.as(i32, n + t) end, function(n) return vm.as(i32, n - t) end
  return G.list:to_dictionary(key_of, value_of):count()
end)
