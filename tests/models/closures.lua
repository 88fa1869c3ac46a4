-- Everyday C# lambdas, ported line for line, with what .NET 8, 9 and 10 allocate for the originals.
local vm = require "escapement"
local it = require "escapement.iterators"
local i32, i64, bool, typed = vm.i32, vm.i64, vm.bool, vm.typed
local IntToInt, Thunk, List = vm.func({ i32 }, i32), vm.func({}, i32), it.List

local Order = vm.class("Order", { id = i32, customer = i32, cents = i32, open = bool })
local Node = vm.class("Node")
vm.fields(Node, { children = List(Node), value = i32 })
Node.build = typed({ i32, i32 }, Node, function(depth, value)
  local node = Node { children = List(Node).new(), value = value }
  for i = 0, depth > 0 and 1 or -1 do node.children:add(Node.build(depth - 1, value * 2 + i)) end
  return node
end)

-- An array stands in for the original's Dictionary, in which every price is cached too.
local Catalog = vm.class("Catalog", { prices = vm.array(i32), markup = i32 })
Catalog.load = typed({ Catalog, i32 }, i32, function(self, id) return id * 100 + self.markup end)
Catalog.get_or_add = typed({ Catalog, i32, IntToInt }, i32, function(self, id, load)
  if self.prices[id] == 0 then self.prices[id] = load(id) end
  return self.prices[id]
end)
Catalog.with_retry = vm.noinline(typed({ Thunk }, i32, function(attempt) return attempt() end))
Catalog.price = typed({ Catalog, i32 }, i32, function(self, id)
  if self.prices[id] ~= 0 then return self.prices[id] end
  self.prices[id] = Catalog.with_retry(function() return self:load(id) end)
  return self.prices[id]
end)
Catalog.price_by_method_group = typed({ Catalog, i32 }, i32, function(self, id)
  return self:get_or_add(id, vm.bind(self, "load"))
end)
Catalog.price_by_lambda = typed({ Catalog, i32 }, i32, function(self, id)
  return self:get_or_add(id, function(key) return key * 100 + self.markup end)
end)

local Scheduler = vm.class("Scheduler", { pending = vm.array(Thunk), count = i32 })
Scheduler.post = typed({ Scheduler, Thunk }, nil, function(self, work)
  self.pending[self.count], self.count = work, self.count + 1
end)
Scheduler.drain = typed({ Scheduler }, i64, function(self)
  local total = 0
  for i = 0, self.count - 1 do total = total + self.pending[i]() end
  self.count = 0
  return total
end)

local G = vm.statics { orders = List(Order), root = Node, catalog = Catalog, scheduler = Scheduler, turn = i32 }

local function setup()
  G.orders, G.root = List(Order).new(), Node.build(2, 1)
  for i = 0, 11 do
    G.orders:add(Order { id = i, customer = i % 4, cents = 100 + i * 37 % 11 * 10, open = i % 3 ~= 0 })
  end
  G.catalog = Catalog { prices = vm.array(i32)(16), markup = 7 }
  for i = 0, 15 do G.catalog.prices[i] = 1000 + i end
  G.scheduler = Scheduler { pending = vm.array(Thunk)(16) }
end

-- `turn` cycles through 0..15, and these counts end every run on turn 7.
local function case(name, checksum, bytes, body)
  local method = vm.noinline(typed({ i32 }, i64, body))
  local models = { "net8", "net9", "net10" }
  vm.case(name, {
    setup = setup,
    run = function()
      local turn = G.turn
      G.turn = bit.band(turn + 1, 15)
      return method(turn)
    end,
    options = { model = { unpack(models, 1, #bytes) }, warmup = 40008, ops = 1600 },
    expect = { result = checksum, bytes_per_op = { net8 = bytes[1], net9 = bytes[2], net10 = bytes[3] } },
  })
end

case("closure_on_slow_path", 1007, { 32, 32, 32 }, function(turn) return G.catalog:price(turn) end)

case("closure_get_or_add", 1007, { 88, 88, 24 }, function(turn)
  local markup = vm.var(i32, turn % 3)
  return G.catalog:get_or_add(turn, function(id) return id * 100 + markup end)
end)

case("method_group_get_or_add", 1007, { 64, 64, 0 }, function(turn) return G.catalog:price_by_method_group(turn) end)

case("closure_of_this", 1007, { 64, 64, 0 }, function(turn) return G.catalog:price_by_lambda(turn) end)

local for_each_order = typed({ vm.func { Order } }, nil, function(visit)
  for i = 0, G.orders:count() - 1 do visit(G.orders:get(i)) end
end)

-- .NET 10 allocates 96 B here too. Its model inlines the helper, and so frees the delegate.
case("closure_accumulates", 175708, { 96, 96 }, function(turn)
  local total = turn
  local open = vm.var(i32, 0)
  for_each_order(function(o)
    total = total + o.cents
    if o.open then open = open + 1 end
  end)
  return total * 100 + open
end)

case("closure_two_callbacks", 167, { 160, 160, 160 }, function(turn)
  local order = G.orders:get(turn % 12)
  local attempt = vm.var(i32, turn)
  G.scheduler:post(function() return order.cents + attempt end)
  G.scheduler:post(function() return order.id - attempt end)
  return G.scheduler:drain()
end)

case("closure_in_loop", 481, { 600, 600, 600 }, function(turn)
  for order in vm.each(G.orders) do
    if order.customer == 1 then G.scheduler:post(function() return order.cents + turn end) end
  end
  return G.scheduler:drain()
end)

case("local_function", 203, { 0, 0, 0 }, function(turn)
  local total = 0
  local visited = vm.var(i32, 0)
  local function visit(node)
    total = total + node.value * turn
    visited = visited + 1
    for child in vm.each(node.children) do visit(child) end
  end
  visit(G.root)
  return total + visited
end)
