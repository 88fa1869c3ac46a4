-- What the twins of everyday Java share: the shop of Everyday.java, and its harness.
-- As there, op(i) is never inlined, i cycles through 0..1023, and the result is one cycle's sum.
local vm = require "escapement"
local java = require "escapement.java"

local i32, i64, bool, typed, var, rem, band = vm.i32, vm.i64, vm.bool, vm.typed, vm.var, vm.rem, bit.band
local List, Map, ArrayList, HashMap = java.List, java.Map, java.ArrayList, java.HashMap
local Optional, Integer = java.Optional, java.Integer

---------------------------------------------------------------- a shop
local Line = vm.class("Line", { qty = i32, price = i64 })
local Customer = vm.class("Customer", { tier = i32 })
local Basket = vm.class("Basket", { total = i64, items = i32 })
local Order = vm.class("Order", {
  id = i32, qty = i32, price = i64, open = bool, customer = Customer, lines = List(Line),
})
local Orders = vm.array(Order)

Order.new = typed({ i32 }, Order, function(k)
  local self = Order { id = 1000 + k, qty = 1 + rem(k * 5, 8), price = 250 + 100 * k, open = rem(k, 4) ~= 3 }
  self.customer, self.lines = Customer { tier = rem(k, 3) }, ArrayList(Line).new()
  for n = 0, 2 do self.lines:add(Line { qty = n + 1, price = self.price + n }) end
  return self
end)
Order.get_qty = typed({ Order }, i32, function(self) return self.qty end)
Order.get_price = typed({ Order }, i64, function(self) return self.price end)
Order.is_open = typed({ Order }, bool, function(self) return self.open end)
Order.get_customer = typed({ Order }, Customer, function(self) return self.customer end)
Order.get_lines = typed({ Order }, List(Line), function(self) return java.unmodifiable_list(self.lines) end)

local orders = typed({}, List(Order), function()
  local all = var(List(Order), ArrayList(Order).new())
  for k = 0, 7 do all:add(Order.new(k)) end
  return all
end)

local orders_by_id = typed({}, Map(Integer, Order), function()
  local map = var(Map(Integer, Order), HashMap(Integer, Order).new())
  for o in vm.each(orders()) do map:put(Integer.of(o.id), o) end
  return map
end)

local Repository = vm.class("Repository", { slots = Orders })
Repository.new = typed({}, Repository, function() return Repository { slots = orders():to_array(Orders(8)) } end)
Repository.lookup = typed({ Repository, i32 }, Order, function(self, slot)
  return slot < #self.slots and self.slots[slot] or nil
end)
Repository.find = typed({ Repository, i32 }, Optional(Order), function(self, slot)
  return Optional(Order).of_nullable(self:lookup(slot))
end)
Repository.price_or_null = typed({ Repository, i32 }, Integer, function(self, slot)
  local o = self:lookup(slot)
  if o == nil then return nil end
  return Integer.of(vm.as(i32, o.price))
end)

---------------------------------------------------------------- the harness
local G = vm.statics { index = i32, sum = i64, cycle = i64 }

-- A case is an object, as in Java: it has `orders` and `fields`, and `init` is its initialiser.
local function case_with(name, fields, init, op)
  local members = { orders = List(Order) }
  for field, T in pairs(fields) do members[field] = T end
  local Case = vm.class(name, members)
  Case.op = vm.noinline(typed({ Case, i32 }, i64, op))
  vm.case(name, {
    setup = function()
      local self = Case { orders = orders() }
      init(self)
      return self
    end,
    run = function(self)
      local i = G.index
      G.index = band(i + 1, 1023)
      G.sum = G.sum + self:op(i)
      if i == 1023 then G.cycle, G.sum = G.sum, 0 end
      return G.cycle
    end,
    options = { ops = 10240, warmup = 102400 },
  })
end

local function case(name, op) case_with(name, {}, function() end, op) end

return {
  Line = Line, Customer = Customer, Basket = Basket, Order = Order, Repository = Repository,
  orders_by_id = orders_by_id, case = case, case_with = case_with,
}
