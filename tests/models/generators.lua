-- Twins of bench/peers/dotnet/Generators.cs. generators.tsv has what the real runtimes allocate.
-- Under `native` each is consumed where it is made, and `case` gives its bytes.
local vm = require "escapement"
local it = require "escapement.iterators"
local i32, i64 = vm.i32, vm.i64
local Enumerable, Enumerator, List = it.Enumerable, it.Enumerator, it.List
local Longs, LongArray = Enumerable(i64), vm.array(i64)
-- luacheck: ignore 512

local Bag = vm.class("Bag", { count = i64 })
local Wide = vm.struct("Wide", { a = i64, b = i64 })
local Latch = vm.class("Latch", { releases = i64 })
function Latch:dispose() self.releases = self.releases + 1 end

local G = vm.statics { turn = i32, numbers = List(i32), array = LongArray, bag = Bag, latch = Latch, kept = Longs }

local up = vm.generator({ i64 }, Longs, function(n)
  for i = 0, n - 1 do vm.yield(i) end
end)

local function setup()
  G.numbers, G.array = List(i32).new(), LongArray(10)
  for i = 0, 11 do G.numbers:add(i) end
  G.bag, G.latch, G.kept = Bag { count = 10 }, Latch(), up(10)
end

local function case(name, native_bytes, body)
  body = vm.noinline(body)
  vm.case(name, {
    setup = setup,
    run = function()
      G.turn = (G.turn + 1) % 16
      return body(G.turn)
    end,
    expect = { bytes_per_op = { native = native_bytes } },
  })
end

-- Which fields there are.

local function summing(name, source)
  case(name, 0, function(turn)
    local total = 0
    for x in vm.each(source(turn)) do total = total + x end
    return total
  end)
end

summing("counted_loop", function() return up(10) end)

local first_of = vm.generator({ i64, i64 }, Longs, function(a, _) vm.yield(a) end)
summing("unused_parameter", function(turn) return first_of(turn, 1) end)

local two_loops = vm.generator({ i64 }, Longs, function(n)
  for i = 0, n - 1 do vm.yield(i) end
  for j = 0, n - 1 do vm.yield(j) end
end)
summing("loops_share_a_field", function() return two_loops(5) end)

local elements = vm.generator({ LongArray }, Longs, function(array)
  for x in vm.each(array) do vm.yield(x) end
end)
summing("over_an_array", function() return elements(G.array) end)

local items = vm.generator({ List(i32) }, Enumerable(i32), function(list)
  for x in vm.each(list) do vm.yield(x) end
end)
summing("over_a_list", function() return items(G.numbers) end)

local ints = vm.generator({ i32 }, Enumerable(i32), function(n)
  local i = vm.var(i32, 0)
  while i < n do
    vm.yield(i)
    i = i + 1
  end
end)
summing("narrow_local", function() return ints(10) end)

Wide.halves = vm.generator({ Wide }, Longs, function(self)
  vm.yield(self.a)
  vm.yield(self.b)
end)
summing("struct_method", function(turn) return Wide { a = turn, b = 1 }:halves() end)

local evens = vm.generator({ Longs }, Longs, function(source)
  for x in vm.each(source) do
    if x % 2 == 0 then vm.yield(x) end
  end
end)
summing("nested", function() return evens(evens(up(10))) end)

local Step = vm.func({ i64 }, i64)
local stepped = vm.generator({ i64 }, Longs, function(n)
  local k = n + 1
  local step = vm.as(Step, function(x) return x + k end)
  vm.yield(step(1))
  vm.yield(step(2) + k)
end)
summing("with_a_closure", stepped)

-- Using one again.

case("iterated_twice", 0, function()
  local source, total = up(10), 0
  for x in vm.each(source) do total = total + x end
  for x in vm.each(source) do total = total + x end
  return total
end)

case("iterated_inside_itself", nil, function()
  local source, total = up(3), 0
  for x in vm.each(source) do
    for y in vm.each(source) do total = total + x * y end
  end
  return total
end)

summing("kept_in_a_field", function() return G.kept end)

-- Generators that are only cursors.

Bag.iterator = vm.generator({ Bag }, Enumerator(i64), function(self)
  local i = 0
  while i < self.count do
    vm.yield(i)
    i = i + 1
  end
end)
summing("cursor_of_a_class", function() return G.bag end)

local function stepping(name, open)
  case(name, 0, function()
    local cursor, total = open(), 0
    while cursor:move_next() do total = total + cursor:current() end
    return total
  end)
end

local up_cursor = vm.generator({ i64 }, Enumerator(i64), function(n)
  for i = 0, n - 1 do vm.yield(i) end
end)
stepping("cursor", function() return up_cursor(10) end)

local list_cursor = vm.generator({ List(i32) }, Enumerator(i32), function(list)
  for x in vm.each(list) do vm.yield(x) end
end)
stepping("cursor_over_a_list", function() return list_cursor(G.numbers) end)

local latched_cursor = vm.generator({ Latch }, Enumerator(i64), function(latch)
  for _ in vm.using(latch) do
    for i = 0, 9 do vm.yield(i) end
  end
end)
stepping("cursor_in_a_using", function() return latched_cursor(G.latch) end)
