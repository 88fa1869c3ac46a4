-- One sum over a list of orders: as a chain of operators, as one operator, and as a loop.
--   escapement explain scripts/linq.lua
local vm = require "escapement"
local net = require "escapement.dotnet"
local i32 = vm.i32

local Order = vm.class("Order", { cents = i32, open = vm.bool })
local Orders = net.List(Order)

local function query(orders)
  local open = orders:where(function(order) return order.open end)
  return open:select(function(order) return order.cents end):sum()
end

local function loop(orders)
  local total = vm.var(i32, 0)
  for order in vm.each(orders) do
    if order.open then total = total + order.cents end
  end
  return total
end

local function one_operator(orders)
  return orders:sum(function(order) return vm.as(i32, order.open and order.cents or 0) end)
end

local function twelve_orders()
  local orders = Orders.new()
  for id = 1, 12 do orders:add(Order { cents = 100 * id, open = id % 3 ~= 0 }) end
  return orders
end

local function case(name, run, bytes)
  vm.case(name, {
    options = { model = { "net8", "net10", "native" } },
    setup = twelve_orders,
    run = run,
    expect = { result = 4800, bytes_per_op = bytes },
  })
end

case("query", query, { net8 = 152, net10 = 152, native = 0 })
case("one_operator", one_operator, { net8 = 40, net10 = 0, native = 0 })
case("loop", loop, 0)
