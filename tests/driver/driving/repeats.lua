-- The second use of a field, a method or an iterator takes a shorter way than the first, and must not differ from it.
local vm = require "escapement"
local it = require "escapement.iterators"
local fails = require "support.fails"

local VALUES = { 0, 1, -1, 127, 128, 255, 256, -129, 32768, 65536, 2 ^ 31, -2 ^ 31 - 1, 2 ^ 53, 0.1, -1 / math.huge,
  1 / 0, 0 / 0, 2 ^ 24 + 1, 9007199254740993LL, true, false, "a" }

local function outcome(f, ...)
  local ok, value = pcall(f, ...)
  return ok and tostring(value) or "refused"
end

local function through_field(holder, value)
  holder.x = value
  return holder.x
end

local function through_element(array, value)
  array[1] = value
  return array[1]
end

for _, options in ipairs { { model = "native" }, { model = "jdk25" }, { model = "net10", gc = "boehm" } } do
  options.no_native = true
  local rt = vm.runtime(options)
  for name in ("bool u8 i8 u16 i16 char i32 i64 u64 f32 f64"):gmatch "%S+" do
    local T = vm[name]
    local Base = vm.class("Base", { pad = vm.u8 })
    local Class, Struct = vm.class("Class", { x = T }, Base), vm.struct("Struct", { pad = vm.u8, x = T })
    local object, struct, array = rt:call(function() return Class(), Struct(), vm.array(T)(3) end)
    for _, value in ipairs(VALUES) do
      for holder, f in pairs { [object] = through_field, [struct] = through_field, [array] = through_element } do
        local got, wanted = outcome(f, holder, value), outcome(rt.call, rt, f, holder, value)
        assert(got == wanted, ("%s of %s in %s: %s, not %s"):format(name, value, holder, got, wanted))
      end
    end
    assert(object.pad == 0 and array[0] == array[2] and #array == 3)
    for _, index in ipairs { -1, 3, 0.5, 2 ^ 32, "x" } do
      assert(outcome(function() return array[index] end) == "refused")
      assert(outcome(function() array[index] = array[0] end) == "refused")
    end
  end
  rt:close()
end

-- A constant that changes is noticed however often the code has run, and even in the middle of a loop.
local rt, step = vm.runtime { no_native = true, nursery = "64k" }, 1
local Counter = vm.class("Counter", { n = vm.i32 })
function Counter:iterator() return self end
function Counter:move_next()
  self.n = self.n + step
  return true
end
function Counter:current() return self.n end
local counter = rt:call(function() return Counter() end)
for _ = 1, 3 do counter:move_next() end
fails("'step' has changed", function()
  for n in rt:each(counter) do step = n < 9 and 1 or 2 end
end)
fails("'step' has changed", function() counter:move_next() end)
step = 1
assert(counter:move_next() and counter.n == 10)

-- A loop sees what its body does, and ends in an error if that closes the runtime.
local array = rt:call(function() return vm.array(vm.i32)(5) end)
local seen = 0
for x in rt:each(array) do
  assert(x == seen)
  seen = seen + 1
  if seen < 5 then array[seen] = seen end
end
assert(seen == 5)

-- Every kind of outcome comes back from a call that has only numbers, also once LuaJIT has compiled the loop.
local Sum = vm.struct("Sum", { total = vm.f64 })
function Sum:add(a, b, c) self.total = self.total + a + b + c end
function Sum:is_over(limit) return self.total > limit end
function Sum:scaled(by) return self.total * by end
function Sum:both() return self.total, -self.total end
function Sum:checked(n)
  self.total = -1
  assert(n > 0, "not positive")
end
local Holder = vm.class("Holder", { sum = Sum })
local function shifted(n, by) return n * by * 1LL end
local function total_of(sum, extra) return sum.total + extra end
local sum, holder = rt:call(function() return Sum(), Holder() end)
local other = vm.runtime { no_native = true }
local foreign = other:call(function() return Sum() end)
for i = 1, 200 do
  assert(select("#", sum:add(1, i % 2 / 2, -(i % 2) / 2 + 0.0)) == 0 and sum.total == i)
  assert(sum:is_over(100) == (i > 100) and select(2, sum:both()) == -i and rt:call(total_of, sum, 1) == i + 1)
  for _, by in ipairs { 2 ^ 1020 / i, 2 ^ 1021, 2 ^ 1022, 1 / 0, -1 / 0 } do assert(sum:scaled(by) == i * by) end
  assert(tostring(sum:scaled(0 / 0)):find "nan" and rt:call(shifted, i, 2 ^ 52) == i * 4503599627370496LL)
  holder.sum:add(1, 0, 0)
  fails("not positive", sum.checked, sum, 0)
  fails("different runtime", rt.call, rt, total_of, foreign, 1)
  fails("takes.* given 4", sum.add, sum, 1, 2, 3, 4)
end
assert(holder.sum.total == 200)

local floats = rt:call(function() return vm.array(vm.f64) { 1, 2, 0 / 0, 4 } end)
local longs = rt:call(function() return vm.array(vm.i64) { 1, 2, 9007199254740993LL, 4 } end)
for source, third in pairs { [floats] = "nan", [longs] = "9007199254740993LL" } do
  local texts = {}
  for x in rt:each(source) do texts[#texts + 1] = tostring(x):gsub("^%-", "") end
  assert(table.concat(texts, " ") == "1 2 " .. third .. " 4")
end

-- A generator's pauses arrive as they happen.
local pauses = 0
rt:on_gc(function() pauses = pauses + 1 end)
local collecting = vm.generator({}, it.Enumerable(vm.i32), function()
  for i = 1, 100 do
    vm.collect("young")
    vm.yield(i)
  end
end)
for i in rt:each(rt:call(function() return collecting() end)) do assert(pauses == i) end
assert(pauses == 100)

-- The clock stands still between calls, and pauses lie in order within it.
local events = {}
rt:on_gc(function(event) events[#events + 1] = event end)
local Bytes = vm.array(vm.u8)
local function litter() vm.opaque(Bytes(1000)) end
local before_ms = rt:stats().elapsed_ms
for _ = 1, 3 do
  for _ = 1, 100 do rt:call(litter) end
  os.execute "sleep 0.1"
end
local elapsed_ms, ended_ms = rt:stats().elapsed_ms, before_ms
for _, event in ipairs(events) do
  assert(event.time_ms >= ended_ms - 0.01, event.time_ms)
  ended_ms = event.time_ms + event.pause_ms
end
assert(#events >= 4 and ended_ms <= elapsed_ms + 0.01 and elapsed_ms - before_ms < 200, elapsed_ms)

local list = rt:call(function() return it.List(vm.i32).new() end)
for i = 1, 5 do list:add(i) end
fails("closed", function()
  for x in rt:each(list) do
    if x == 3 then rt:close() end
  end
end)
fails("closed", function() return counter.n end)
fails("closed", function() return #array end)
fails("closed", function() list:add(1) end)
