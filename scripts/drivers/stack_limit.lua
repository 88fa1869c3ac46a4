-- Finds, by bisection, the longest scratch array that each model keeps off the heap.
--   escapement run stack_limit.lua      or      luajit stack_limit.lua
local vm = require "escapement"

local Ints = vm.array(vm.i32)
local LONGEST_TRIED = 8192

local scratch = {
  params = { length = 1 },
  setup = function() return 7 end,
  run = function(turn, p)
    local cells = Ints(p.length)
    for i = 0, #cells - 1 do cells[i] = turn + i end
    return cells[turn % #cells]
  end,
}

local function heap_bytes(model, length)
  local row = vm.measure(scratch, { model = model, param = { length = length }, ops = 100, rounds = 1 })[1]
  return assert(row.bytes_per_op, row.error)
end

for _, model in ipairs { "net9", "net10", "native" } do
  local fits, too_long = 0, LONGEST_TRIED
  while too_long - fits > 1 do
    local length = math.floor((fits + too_long) / 2)
    if heap_bytes(model, length) == 0 then fits = length else too_long = length end
  end
  print(("%-7s %s; int[%d] costs %d B"):format(
    model, fits > 0 and ("up to int[%d] is free"):format(fits) or "no such array is free",
    too_long, heap_bytes(model, too_long)))
end
