-- .NET 10 keeps a boxed cursor off the heap, until something small changes. Four cliffs, each beside its safe side.
--   escapement explain scripts/cliffs.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local List, Ints = it.List(vm.i32), it.Enumerable(vm.i32)
local Sources = vm.class("Sources", { first = Ints, second = Ints })

local function ones(count)
  local list = List.new()
  for _ = 1, count do list:add(1) end
  return list
end

local function lists(first_count)
  return function() return Sources { first = ones(first_count), second = ones(8) } end
end

local function case(name, setup, run, result, bytes, options)
  options = options or {}
  options.model = "net10"
  vm.case(name, {
    options = options,
    setup = setup,
    run = run,
    expect = { result = result, bytes_per_op = { net10 = bytes } },
  })
end

local function sum_first(sources)
  local sum = 0
  for x in vm.each(sources.first) do sum = sum + x end
  return sum
end

-- A cold call. Its loop is optimised while it runs, but by then the cursor has been made.
case("cold_call", lists(100000), sum_first, 100000, 40, { warmup = 0, ops = 1, rounds = 2 })
case("hot_call", lists(100000), sum_first, 100000, 0)

-- A nested loop. Nothing that is made inside a loop goes on the stack.
local function nest_loops(sources)
  local sum = 0
  for _ = 1, 8 do
    for x in vm.each(sources.first) do sum = sum + x end
  end
  return sum
end

local sum_first_out_of_line = vm.noinline(function(sources) return sum_first(sources) end)
local function nest_calls(sources)
  local sum = 0
  for _ = 1, 8 do sum = sum + sum_first_out_of_line(sources) end
  return sum
end

case("nested_loop", lists(8), nest_loops, 64, 320)
case("nested_call", lists(8), nest_calls, 64, 0)

-- A second loop. If the first is long, profiling stops in it, and the optimiser never sees the second run.
local function sum_both(sources)
  local sum = 0
  for x in vm.each(sources.first) do sum = sum + x end
  for x in vm.each(sources.second) do sum = sum + x end
  return sum
end

case("second_loop_after_9000", lists(9000), sum_both, 9008, 0)
case("second_loop_after_11000", lists(11000), sum_both, 11008, 80)

-- A rare end. finish() runs once a traversal: the longer the range, the less it seems worth inlining.
local Range = vm.class("Range", { count = vm.i32, version = vm.i32 })
local Cursor = vm.struct("RangeCursor", { range = Range, index = vm.i32, item = vm.i32, version = vm.i32 })
function Range:iterator() return Cursor { range = self, version = self.version } end
function Cursor:move_next()
  if self.version ~= self.range.version or self.index >= self.range.count then return self:finish() end
  self.item, self.index = 1, self.index + 1
  return true
end
function Cursor:finish()
  if self.version ~= self.range.version then error("the range changed") end
  self.index, self.item = self.range.count + 1, 0
  return false
end
function Cursor:current() return self.item end
function Cursor.dispose() end

local function range(count)
  return function() return Sources { first = Range { count = count } } end
end

case("rare_end_of_100", range(100), sum_first, 100, 0)
case("rare_end_of_5000", range(5000), sum_first, 5000, 40)
