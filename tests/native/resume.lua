-- A function is optimised on short loops while its caller is still interpreted, and so has no machine code yet.
-- A long loop then has to be taken over in the middle, with its numbers, heap objects and stack objects.
local vm = require "escapement"

local Tally = vm.class("Tally", { sum = vm.i64 })
local G = vm.statics { last = Tally }
local add = vm.noinline(function(tally, amount) tally.sum = tally.sum + amount end)

local total = vm.noinline(function(turns)
  local on_stack, on_heap, halves = Tally(), Tally(), vm.as(vm.f64, 0)
  G.last = on_heap
  for outer = 1, 2 do
    local step = outer * 3
    for i = 1, turns do
      add(on_stack, step)
      on_heap.sum, halves = on_heap.sum + i, halves + 0.5
      G.last = Tally { sum = i }
    end
  end
  return on_stack.sum + on_heap.sum + math.floor(halves) + G.last.sum
end)

local LONG = 400000
vm.case("resumed", {
  options = { warmup = 0, ops = 1, rounds = 1 },
  run = function()
    for _ = 1, 1100 do total(2) end
    return total(LONG)
  end,
  expect = { result = 9 * LONG + LONG * (LONG + 1) + LONG + LONG },
})
