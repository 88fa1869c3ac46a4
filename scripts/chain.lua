-- Five lazy stages, each behind an interface, against the loop that one would write by hand.
--   escapement run chain.lua --model native,jdk25,net10     which optimiser fuses the stages
--   escapement explain chain.lua --model net10              where that one stops
local vm = require "escapement"
local it = require "escapement.iterators"

local function size(p) return p.size end
local function is_wanted(x) return x % 3 ~= 0 end
local function square(x) return x * x end
local function shift(x) return x + 7 end

local function chained(stages)
  return function(count)
    local squares = stages.map(stages.filter(stages.range(0, 2 * count), is_wanted), square)
    local sum = 0
    for x in vm.each(stages.map(stages.take(squares, count), shift)) do sum = sum + x end
    return sum
  end
end

local function by_hand(count)
  local sum, left = 0, count
  for x = 0, 2 * count - 1 do
    if left == 0 then break end
    if is_wanted(x) then sum, left = sum + shift(square(x)), left - 1 end
  end
  return sum
end

local function case(name, run)
  vm.case(name, {
    params = { size = 1000 },
    setup = size,
    run = run,
    expect = function(p, row) return { result = by_hand(p.size), max_bytes = row.model == "native" and 0 or nil } end,
  })
end

case("by_hand", by_hand)
case("unboxed", chained(it.unboxed))
case("boxed", chained(it.boxed))
