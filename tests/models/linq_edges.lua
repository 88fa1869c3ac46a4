-- What dotnet/probes_linq.py cannot say: Lua's own kinds of argument, narrow numbers, threads and counts of calls.
local vm = require "escapement"
local net = require "escapement.dotnet"
local i32, Strings = vm.i32, vm.array(vm.string)
local G = vm.statics { calls = vm.i64 }

local function case(name, result, run) vm.case(name, { run = run, expect = { result = result } }) end

case("built_in_as_selector", 12, function() return Strings { "5", "7" }:sum(tonumber) end)
case("built_in_as_element", 7, function() return Strings { "5", "7" }:group_by(tonumber, tonumber):last():first() end)
case("text_as_default", 4, function() return #Strings(0):first_or_default("none") end)
case("bytes_add_up_as_ints", 400, function() return vm.array(vm.u8) { 200, 200 }:sum() end)

case("floats_average_to_a_float", 1, function()
  return vm.array(vm.f32) { 1, 0, 0 }:average() == vm.as(vm.f32, 1 / 3) and 1 or 0
end)

case("min_stops_at_nan", 2, function()
  G.calls = 0
  vm.array(vm.f64) { 1, 0, 2 }:min(function(x)
    G.calls = G.calls + 1
    return x / x
  end)
  return G.calls
end)

local Counting = vm.class("Counting", {})
function Counting.compare(_, a, b)
  G.calls = G.calls + 1
  return a - b
end

-- A sort of the whole takes over 14 comparisons for each of these elements.
case("a_few_of_an_order_take_linear_time", 1, function()
  G.calls = 0
  local least = net.range(0, 20000):order_by(function(n) return n * 7919 % 20000 end, Counting()):take(3):to_array()
  return least[0] == 0 and G.calls < 6 * 20000 and 1 or 0
end)

case("a_long_concatenation", 1, function()
  local one = vm.array(i32) { 1 }
  local all = one:skip(0)
  for _ = 1, 200000 do all = all:concat(one) end
  return all:first()
end)

-- Each selector waits, so the two threads take turns inside their merged stages.
local Channel = vm.channel(i32)
case("merged_selects_in_two_threads", 6 + 600, function()
  local turns = Channel.new(0)
  local function total(scale, wait)
    return net.range(1, 3):to_list():select(function(n) return wait() + n end)
      :select(function(n) return wait() + n * scale end):to_array():sum()
  end
  local other = vm.spawn(function() return total(100, function() return turns:receive() end) end)
  return total(1, function()
    turns:send(0)
    return 0
  end) + other:join()
end)
