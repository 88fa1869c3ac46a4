-- One loop over one list, several ways. The iterator is the same each time; what differs is who else can reach it.
--   escapement demo                      the comparison
--   escapement explain scripts/demo.lua  every allocation, and why it lives where it does
local vm = require "escapement"
local it = require "escapement.iterators"

local IntList, Ints, Walk = it.List(vm.i32), it.Enumerable(vm.i32), vm.func({}, vm.i64)
local G = vm.statics { last_cursor = vm.any, pending = Walk }

local function fill(p)
  local list = IntList.new()
  for i = 0, p.size - 1 do list:add(i) end
  return list
end

local function case(name, run, options)
  vm.case(name, {
    params = { size = 8 },
    setup = fill,
    run = run,
    options = options,
    expect = function(p) return { result = p.size * (p.size - 1) / 2 } end,
  })
end

local function drain(cursor)
  local sum = 0
  while cursor:move_next() do sum = sum + cursor:current() end
  return sum
end

-- A List hands out a struct, which never needs the heap.
case("unboxed", function(list) return drain(list:iterator()) end)

-- Through the interface the struct is boxed. Nothing keeps the box, and the optimiser can find that out.
local function contained(list)
  return drain(vm.as(Ints, list):iterator())
end
case("boxed_contained", contained)
case("boxed_analysis_off", contained, { no_escape_analysis = true })

-- The box outlives the call, so no optimiser may remove it.
case("stored_in_static", function(list)
  local cursor = vm.as(Ints, list):iterator()
  G.last_cursor = cursor
  return drain(cursor)
end)

-- The closure outlives the call, and takes what it captures with it.
case("captured_by_closure", function(list)
  local cursor = vm.as(Ints, list):iterator()
  local walk = vm.as(Walk, function() return drain(cursor) end)
  G.pending = walk
  return walk()
end)

-- Another thread may use the box at any time, so handing it over is an escape too.
local Cursors, Sums = vm.channel(it.Enumerator(vm.i32)), vm.channel(vm.i64)
local Worker = vm.statics({ cursors = Cursors, sums = Sums }, function(worker)
  worker.cursors, worker.sums = Cursors.new(1), Sums.new(1)
  vm.spawn(function()
    while true do worker.sums:send(drain(worker.cursors:receive())) end
  end)
end)
case("handed_to_thread", function(list)
  Worker.cursors:send(list:iterator())
  return Worker.sums:receive()
end)

-- A generator is an object too, which holds its place between elements. Used on the spot, it becomes a plain loop.
local elements = vm.generator({ IntList }, Ints, function(list)
  for x in vm.each(list) do vm.yield(x) end
end)
case("generator", function(list) return drain(elements(list):iterator()) end)
