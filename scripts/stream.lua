-- One sum, as a Java stream and as a loop: docs/lessons/stream.md.
local vm = require "escapement"
local java = require "escapement.java"

local Order = vm.class("Order", { cents = vm.i64, is_open = vm.bool })

local function fill()
  local orders = java.ArrayList(Order).new()
  for k = 1, 8 do orders:add(Order { cents = 100 * k, is_open = k % 2 == 0 }) end
  return vm.as(java.List(Order), orders)
end

local function by_stream(orders)
  return orders:stream()
    :filter(function(order) return order.is_open end)
    :map_to_long(function(order) return order.cents end)
    :sum()
end

local function by_loop(orders)
  local sum = 0
  for order in vm.each(orders) do
    if order.is_open then sum = sum + order.cents end
  end
  return sum
end

local function case(name, run, bytes)
  vm.case(name, {
    options = { model = { "native", "jdk21", "jdk25" } },
    setup = fill,
    run = run,
    expect = { result = 2000, bytes_per_op = bytes },
  })
end

case("stream", by_stream, { native = 0, jdk21 = 336, jdk25 = 280 })
case("loop", by_loop, 0)
