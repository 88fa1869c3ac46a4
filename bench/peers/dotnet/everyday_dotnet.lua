-- Everyday C#, ported line for line from bench/peers/dotnet/Everyday.cs.
-- tests/models/everyday_dotnet.tsv has what .NET 8, 9 and 10 allocate.
-- Nothing here is tuned: a method is a vm.typed function, an `int` local is a vm.var, and a `long` is a plain local.
-- The two cases that need spans or async have no port.
-- `turn` cycles through 0..15, and the counts in `case` end every run on turn 7, whose result is the checksum.
local vm = require "escapement"
local net = require "escapement.dotnet"
local i32, i64, f64, bool, str = vm.i32, vm.i64, vm.f64, vm.bool, vm.string
local typed = vm.typed
local Enumerable, List, Dictionary = net.Enumerable, net.List, net.Dictionary

local Ints, Strings, Objects = vm.array(i32), vm.array(str), vm.array(vm.any)
local IntToInt, Thunk = vm.func({ i32 }, i32), vm.func({}, i32)

-- Types.

local Order = vm.class("Order", { id = i32, customer = i32, cents = i32, open = bool, lines = List(i32) })
local Summary = vm.class("Summary", { id = i32, cents = i32 })
local Mesh = vm.class("Mesh", { parts = net.ReadOnlyCollection(i32) })
local Outcome = vm.class("Outcome", { ok = bool, code = i32, order = Order })

local Cell = vm.struct("Cell", { x = i32, y = i32 })
Cell.new = typed({ i32, i32 }, Cell, function(x, y) return Cell { x = x, y = y } end)

-- (int, int), which is IEquatable, and (int, int)?.
local IntPair = vm.struct("ValueTuple", { item1 = i32, item2 = i32 })
IntPair.hash = typed({ IntPair }, i32, function(self) return self.item1 * 31 + self.item2 end)
IntPair.equals = typed({ IntPair, IntPair }, bool, function(self, other)
  return self.item1 == other.item1 and self.item2 == other.item2
end)
local NullablePair = vm.struct("Nullable", { has_value = bool, value = IntPair })

local Descending = vm.class("Descending", {})
Descending.compare = typed({ Descending, i32, i32 }, i32, function(_, a, b) return b - a end)

local ITransform = vm.interface("ITransform", { apply = IntToInt })
local AddFee = vm.class("AddFee", { fee = i32 })
AddFee.apply = typed({ AddFee, i32 }, i32, function(self, value) return value + self.fee end)
local Scale = vm.class("Scale", { factor = i32 })
Scale.apply = typed({ Scale, i32 }, i32, function(self, value) return value * self.factor end)

local Node = vm.class("Node")
vm.fields(Node, { parent = Node, children = List(Node), value = i32 })

Node.build = typed({ Node, i32, i32 }, Node, function(parent, depth, value)
  local node = Node { children = List(Node).new(), parent = parent, value = value }
  if depth > 0 then
    for i = 0, 1 do node.children:add(Node.build(node, depth - 1, value * 2 + i)) end
  end
  return node
end)

Node.ancestors = vm.generator({ Node }, Enumerable(Node), function(self)
  local node = self.parent
  while node ~= nil do
    vm.yield(node)
    node = node.parent
  end
end)

Node.self_and_descendants = vm.generator({ Node }, Enumerable(Node), function(self)
  vm.yield(self)
  for child in vm.each(self.children) do
    for node in vm.each(child:self_and_descendants()) do vm.yield(node) end
  end
end)

local Catalog = vm.class("Catalog", { prices = Dictionary(i32, i32), markup = i32 })

Catalog.get_or_add = typed({ Catalog, i32, IntToInt }, i32, function(self, id, load)
  local found, price = self.prices:try_get_value(id)
  if not found then
    price = load(id)
    self.prices:set(id, price)
  end
  return price
end)

Catalog.with_retry = vm.noinline(typed({ Thunk }, i32, function(attempt) return attempt() end))

-- The lambda is never reached: every price is cached.
Catalog.price = typed({ Catalog, i32 }, i32, function(self, id)
  local found, price = self.prices:try_get_value(id)
  if found then return price end
  price = Catalog.with_retry(function() return self:load(id) end)
  self.prices:set(id, price)
  return price
end)

Catalog.load = typed({ Catalog, i32 }, i32, function(self, id) return id * 100 + self.markup end)
Catalog.price_by_method_group = typed({ Catalog, i32 }, i32, function(self, id)
  return self:get_or_add(id, vm.bind(self, "load"))
end)
Catalog.price_by_lambda = typed({ Catalog, i32 }, i32, function(self, id)
  return self:get_or_add(id, function(key) return key * 100 + self.markup end)
end)

local Scheduler = vm.class("Scheduler", { pending = List(Thunk) })
Scheduler.post = typed({ Scheduler, Thunk }, nil, function(self, work) self.pending:add(work) end)
Scheduler.drain = typed({ Scheduler }, i64, function(self)
  local total = 0
  for work in vm.each(self.pending) do total = total + work() end
  self.pending:clear()
  return total
end)

local Tags = vm.struct("Tags", { first = i32, second = i32, third = i32, fourth = i32, count = i32 })
local TagsEnumerator = vm.struct("Tags.Enumerator", { tags = Tags, index = i32 })
Tags.add = typed({ Tags, i32 }, nil, function(self, tag)
  if self.count == 0 then self.first = tag
  elseif self.count == 1 then self.second = tag
  elseif self.count == 2 then self.third = tag
  else self.fourth = tag end
  self.count = self.count + 1
end)
Tags.at = typed({ Tags, i32 }, i32, function(self, index)
  return index == 0 and self.first or index == 1 and self.second or index == 2 and self.third or self.fourth
end)
Tags.iterator = typed({ Tags }, net.Enumerator(i32), function(self)
  return TagsEnumerator { tags = self, index = -1 }
end)
TagsEnumerator.current = typed({ TagsEnumerator }, i32, function(self) return self.tags:at(self.index) end)
TagsEnumerator.move_next = typed({ TagsEnumerator }, bool, function(self)
  self.index = self.index + 1
  return self.index < self.tags.count
end)
TagsEnumerator.dispose = typed({ TagsEnumerator }, nil, function(_) end)

local Logger = vm.class("Logger", { level = i32, last = Objects })
Logger.debug = typed({ Logger, str, Objects }, nil, function(self, template, values)
  if self.level <= 1 then self:write(template, values) end
end)
Logger.write = vm.noinline(typed({ Logger, str, Objects }, nil, function(self, _, values) self.last = values end))

local Tracer = vm.class("Tracer", { depth = i32, last_id = i32 })
local Activity = vm.class("Tracer.Activity", { owner = Tracer, id = i32 })
local Popper = vm.struct("Tracer.Popper", { owner = Tracer })
Tracer.begin = typed({ Tracer, i32 }, net.Disposable, function(self, id)
  self.depth = self.depth + 1
  return Activity { owner = self, id = id }
end)
Tracer.push = typed({ Tracer }, net.Disposable, function(self)
  self.depth = self.depth + 1
  return Popper { owner = self }
end)
Activity.dispose = typed({ Activity }, nil, function(self)
  self.owner.depth = self.owner.depth - 1
  self.owner.last_id = self.id
end)
Popper.dispose = typed({ Popper }, nil, function(self) self.owner.depth = self.owner.depth - 1 end)

local EventArgs = vm.class("EventArgs", {})
local InputArgs = vm.class("InputArgs", { handled = bool }, EventArgs)
local ClickArgs = vm.class("ClickArgs", { x = i32, y = i32 }, InputArgs)
local Button = vm.class("Button", { clicked = vm.func { vm.any, ClickArgs } })
vm.methods(Button, { on_clicked = vm.func { ClickArgs } })
Button.on_clicked = typed({ Button, ClickArgs }, nil, function(self, e)
  local clicked = self.clicked
  if clicked ~= nil then clicked(self, e) end
end)
Button.press = typed({ Button, i32, i32 }, nil, function(self, x, y) self:on_clicked(ClickArgs { x = x, y = y }) end)

local Expr, Visitor = vm.class("Expr", {}), vm.class("Visitor", {})
vm.methods(Expr, { accept = vm.func { Visitor } })
local Literal = vm.class("Literal", { value = i32 }, Expr)
local Add = vm.class("Add", { left = Expr, right = Expr }, Expr)
vm.methods(Visitor, { visit_literal = vm.func { Literal }, visit_add = vm.func { Add } })
Literal.accept = typed({ Literal, Visitor }, nil, function(self, visitor) visitor:visit_literal(self) end)
Add.accept = typed({ Add, Visitor }, nil, function(self, visitor) visitor:visit_add(self) end)
Visitor.visit_literal = typed({ Visitor, Literal }, nil, function(_, _) end)
Visitor.visit_add = typed({ Visitor, Add }, nil, function(self, add)
  add.left:accept(self)
  add.right:accept(self)
end)
local Summer = vm.class("Summer", { total = i64 }, Visitor)
Summer.visit_literal = typed({ Summer, Literal }, nil, function(self, literal)
  self.total = self.total + literal.value
end)

local Discount = vm.class("Discount", {})
vm.methods(Discount, { off = IntToInt })
Discount.apply = typed({ Discount, i32 }, i32, function(self, cents) return math.max(0, cents - self:off(cents)) end)
local PercentOff = vm.class("PercentOff", { percent = i32 }, Discount)
PercentOff.off = typed({ PercentOff, i32 }, i32, function(self, cents) return vm.div(cents * self.percent, 100) end)
local CentsOff = vm.class("CentsOff", { cents = i32 }, Discount)
CentsOff.off = typed({ CentsOff, i32 }, i32, function(self, _) return self.cents end)

local Vec = vm.class("Vec", { x = f64, y = f64 })
Vec.new = typed({ f64, f64 }, Vec, function(x, y) return Vec { x = x, y = y } end)
Vec.plus = typed({ Vec, Vec }, Vec, function(self, other) return Vec.new(self.x + other.x, self.y + other.y) end)
Vec.times = typed({ Vec, f64 }, Vec, function(self, factor) return Vec.new(self.x * factor, self.y * factor) end)

-- The static fields of Cases. An IList is a ReadOnlyList here, and an IReadOnlyDictionary an Enumerable of pairs.

local G = vm.statics {
  orders = List(Order), order_array = vm.array(Order), read_only_orders = net.ReadOnlyList(Order),
  orders_by_id = Dictionary(i32, Order), limits = Enumerable(net.Pair(i32, i32)),
  weights = List(i32), samples = List(i32), scratch = List(i32),
  transforms = net.ReadOnlyList(ITransform), errors_by_request = vm.array(Enumerable(i32)),
  roles = net.HashSet(i32), pressed_now = net.HashSet(i32), pressed_before = net.HashSet(i32),
  diagnostics = net.ImmutableArray(i32), bids = net.SortedList(i32, i32), meshes = net.ReadOnlyCollection(Mesh),
  root = Node, leaf = Node, routes = Dictionary(str, i32), paths = Strings, methods = Strings, header = str,
  catalog = Catalog, scheduler = Scheduler, logger = Logger,
  tiles = Dictionary(Cell, i32), edges = Dictionary(IntPair, i32), properties = Objects,
  tracer = Tracer, button = Button, expression = Expr, recent = net.LinkedList(i32),
  sort_buffer = Ints, descending = net.Comparer(i32), graph = vm.array(Ints), clicks = i32,
}

local function setup()
  G.orders, G.order_array, G.orders_by_id = List(Order).new(), vm.array(Order)(12), Dictionary(i32, Order).new()
  G.weights, G.samples, G.scratch = List(i32).new(), List(i32).new(), List(i32).new(16)
  local limit_map = Dictionary(i32, i32).new()
  G.bids, G.tiles, G.edges = net.SortedList(i32, i32).new(), Dictionary(Cell, i32).new(), Dictionary(IntPair, i32).new()
  for i = 0, 11 do
    local order = Order {
      id = i, customer = i % 4, cents = 100 + i * 37 % 11 * 10, open = i % 3 ~= 0, lines = List(i32).new(),
    }
    for j = 0, 2 do order.lines:add(i + j) end
    G.orders:add(order)
    G.order_array[i] = order
    G.orders_by_id:set(i, order)
    G.weights:add(i + 1)
    G.samples:add(i * 5 % 7)
    limit_map:set(i, i * 10)
    G.bids:set(100 + i, i + 1)
  end
  G.read_only_orders, G.limits = G.orders, limit_map
  G.transforms = vm.array(ITransform) { AddFee { fee = 5 }, Scale { factor = 2 }, AddFee { fee = 1 } }
  G.errors_by_request = vm.array(Enumerable(i32))(16)
  for i = 0, 15 do
    local errors = List(i32).new()
    if i % 4 == 3 then
      errors:add(400)
      errors:add(i)
    end
    G.errors_by_request[i] = errors
    G.tiles:set(Cell.new(i, i + 1), i * 3)
    G.edges:set(IntPair { item1 = i, item2 = i + 1 }, i * 3)
  end
  G.roles, G.pressed_now, G.pressed_before = net.HashSet(i32).new(), net.HashSet(i32).new(), net.HashSet(i32).new()
  for role = 1, 9, 2 do G.roles:add(role) end
  for key = 1, 3 do G.pressed_now:add(key) end
  for key = 2, 4 do G.pressed_before:add(key) end
  G.diagnostics = net.ImmutableArray(i32).of(Ints { 1, 2, 3, 4, 5, 6 })
  local mesh_list = List(Mesh).new()
  for i = 0, 3 do
    mesh_list:add(Mesh { parts = net.ReadOnlyCollection(i32).new(List(i32).new(Ints { i, i + 1, i + 2 })) })
  end
  G.meshes = net.ReadOnlyCollection(Mesh).new(mesh_list)
  G.root = Node.build(nil, 2, 1)
  G.leaf = G.root.children:get(1).children:get(1)
  G.routes = Dictionary(str, i32).new()
  G.routes:set("get", 1)
  G.routes:set("post", 2)
  G.routes:set("orders", 3)
  G.routes:set("users", 4)
  G.paths, G.methods = Strings { "/api/users/17", "/api/orders/42" }, Strings { "GET", "POST" }
  G.header = "gzip, deflate, br, zstd"
  G.catalog = Catalog { prices = Dictionary(i32, i32).new(), markup = 7 }
  for i = 0, 15 do G.catalog.prices:set(i, 1000 + i) end
  G.scheduler, G.logger, G.tracer = Scheduler { pending = List(Thunk).new(16) }, Logger { level = 2 }, Tracer()
  G.properties = Objects { vm.box(i32, 0), vm.box(i32, 0), vm.box(i32, 0), vm.box(i32, 0) }
  G.button = Button()
  G.button.clicked = function(_, e) G.clicks = G.clicks + e.x + e.y end
  G.expression = Add {
    left = Literal { value = 4 }, right = Add { left = Literal { value = 5 }, right = Literal { value = 6 } },
  }
  G.recent = net.LinkedList(i32).new(Ints { 0, 1, 2, 3 })
  G.sort_buffer, G.descending = Ints(8), Descending()
  G.graph = vm.array(Ints)(8)
  for i = 0, 7 do G.graph[i] = Ints { (i + 1) % 8, (i + 3) % 8 } end
end

-- [MethodImpl(NoInlining)] public static long name(int turn), and the loop that calls it.
local Harness = vm.statics { turn = i32 }
local function case(name, checksum, body)
  local method = vm.noinline(typed({ i32 }, i64, body))
  vm.case(name, {
    setup = setup,
    run = function()
      local turn = Harness.turn
      Harness.turn = bit.band(turn + 1, 15)
      return method(turn)
    end,
    options = { warmup = 40008, ops = 1600 },
    expect = { result = checksum },
  })
end

-- LINQ.

case("linq_where_select_sum", 1297, function(turn)
  return G.orders:where(function(o) return o.open end):select(function(o) return o.cents end):sum() + turn
end)

case("linq_any_captured", 1, function(turn)
  local customer = vm.var(i32, turn % 6)
  return G.orders:any(function(o) return o.customer == customer and o.open end) and 1 or 0
end)

case("linq_first_in_array", 160, function(turn)
  local found = G.order_array:first_or_default(function(o) return o.id == turn end)
  return found == nil and -1 or found.cents
end)

case("linq_where_foreach", 1297, function(turn)
  local total = turn
  for order in vm.each(G.orders:where(function(o) return o.open end)) do total = total + order.cents end
  return total
end)

case("linq_where_to_list", 3110, function(turn)
  local customer = vm.var(i32, turn % 4)
  local mine = G.orders:where(function(o) return o.customer == customer end):to_list()
  return mine:count() * 1000 + mine:get(0).cents
end)

case("linq_select_to_array", 160, function(turn)
  local rows = G.orders:select(function(o) return Summary { id = o.id, cents = o.cents } end):to_array()
  return rows[turn % #rows].cents
end)

case("linq_page", 620, function(turn)
  local total = 0
  for order in vm.each(G.orders:skip(turn % 3 * 4):take(4)) do total = total + order.cents end
  return total
end)

case("linq_select_many", 241, function(turn)
  return G.orders:select_many(function(o) return o.lines end):sum() + turn
end)

case("linq_zip_weighted", 256, function(turn)
  return G.samples:zip(G.weights, function(s, w) return vm.as(i32, s * w) end):sum() + turn
end)

case("linq_range_select", 1405, function(turn)
  local total = 0
  for square in vm.each(net.range(turn, 10):select(function(i) return vm.as(i32, i * i) end)) do
    total = total + square
  end
  return total
end)

case("linq_top_three", 577, function(turn)
  local total = turn
  for order in vm.each(G.orders:order_by_descending(function(o) return o.cents end):take(3)) do
    total = total + order.cents
  end
  return total
end)

case("linq_group_totals", 477, function(turn)
  local best = 0
  for group in vm.each(G.orders:group_by(function(o) return o.customer end)) do
    best = math.max(best, group:sum(function(o) return o.cents end))
  end
  return best + turn
end)

case("linq_except_buttons", 21, function(turn)
  local pressed = G.pressed_now:except(G.pressed_before):to_array()
  local released = G.pressed_before:except(G.pressed_now):to_array()
  return pressed[0] * 10 + released[0] + turn
end)

-- yield return.

local neighbours = vm.generator({ i32, i32 }, Enumerable(Cell), function(x, y)
  if x > 0 then vm.yield(Cell.new(x - 1, y)) end
  if x < 15 then vm.yield(Cell.new(x + 1, y)) end
  if y > 0 then vm.yield(Cell.new(x, y - 1)) end
  if y < 15 then vm.yield(Cell.new(x, y + 1)) end
end)

case("yield_neighbours", 84, function(turn)
  local total = 0
  for cell in vm.each(neighbours(turn, 3)) do total = total + cell.x * cell.y end
  return total
end)

case("yield_ancestors", 11, function(turn)
  local total = turn
  for node in vm.each(G.leaf:ancestors()) do total = total + node.value end
  return total
end)

case("yield_descendants", 35, function(turn)
  local total = turn
  for node in vm.each(G.root:self_and_descendants()) do total = total + node.value end
  return total
end)

local orders_of = vm.generator({ i32 }, Enumerable(Order), function(customer)
  for order in vm.each(G.orders) do
    if order.customer == customer then vm.yield(order) end
  end
end)

case("yield_filter", 370, function(turn)
  local total = 0
  for order in vm.each(orders_of(turn % 4)) do total = total + order.cents end
  return total
end)

-- Strings.

case("string_split_header", 9, function(turn)
  local position = 0
  for part in vm.each(G.header:split(",")) do
    if part:trim() == "br" then return position + turn end
    position = position + 1
  end
  return -1
end)

case("string_cache_key", 18, function(turn)
  local key = "tenant:" .. (turn + 100) .. ":order:" .. (turn % 4)
  return G.routes:contains_key(key) and 0 or #key
end)

case("string_route_segment", 342, function(turn)
  local path = G.paths[turn % 2]
  local start = vm.var(i32, path:index_of("/", 1) + 1)
  local stop = vm.var(i32, path:index_of("/", start))
  return G.routes:get(path:substring(start, stop)) * 100 + tonumber(path:substring(stop + 1))
end)

case("string_lower_lookup", 2, function(turn) return G.routes:get(G.methods[turn % 2]:lower()) end)

case("string_builder_row", 55, function(turn)
  local row = net.StringBuilder.new()
  for order in vm.each(G.orders) do row:append(order.cents):append(",") end
  return #row:to_string() + turn
end)

-- Lambdas and delegates.

case("closure_on_slow_path", 1007, function(turn) return G.catalog:price(turn) end)

case("closure_get_or_add", 1007, function(turn)
  local markup = vm.var(i32, turn % 3)
  return G.catalog:get_or_add(turn, function(id) return id * 100 + markup end)
end)

case("method_group_get_or_add", 1007, function(turn) return G.catalog:price_by_method_group(turn) end)

case("closure_of_this", 1007, function(turn) return G.catalog:price_by_lambda(turn) end)

local for_each_order = typed({ vm.func { Order } }, nil, function(visit)
  for i = 0, G.orders:count() - 1 do visit(G.orders:get(i)) end
end)

case("closure_accumulates", 175708, function(turn)
  local total = turn
  local open = vm.var(i32, 0)
  for_each_order(function(o)
    total = total + o.cents
    if o.open then open = open + 1 end
  end)
  return total * 100 + open
end)

case("closure_two_callbacks", 167, function(turn)
  local order = G.orders:get(turn % 12)
  local attempt = vm.var(i32, turn)
  G.scheduler:post(function() return order.cents + attempt end)
  G.scheduler:post(function() return order.id - attempt end)
  return G.scheduler:drain()
end)

case("closure_in_loop", 481, function(turn)
  for order in vm.each(G.orders) do
    if order.customer == 1 then G.scheduler:post(function() return order.cents + turn end) end
  end
  return G.scheduler:drain()
end)

case("local_function", 203, function(turn)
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

case("sort_with_comparer", 76, function(turn)
  for i = 0, #G.sort_buffer - 1 do G.sort_buffer[i] = (i * 5 + turn) % 8 end
  net.sort(G.sort_buffer, G.descending)
  return G.sort_buffer[0] * 10 + G.sort_buffer[1]
end)

-- foreach through an interface.

case("foreach_read_only_list", 1297, function(turn)
  local total = turn
  for order in vm.each(G.read_only_orders) do
    if order.open then total = total + order.cents end
  end
  return total
end)

case("foreach_transforms", 25, function(turn)
  local value = vm.var(i32, turn)
  for transform in vm.each(G.transforms) do value = transform:apply(value) end
  return value
end)

case("foreach_meshes", 37, function(turn)
  local triangles = turn
  for mesh in vm.each(G.meshes) do
    for part in vm.each(mesh.parts) do triangles = triangles + part end
  end
  return triangles
end)

case("foreach_read_only_dictionary", 60, function(turn)
  local over = 0
  for pair in vm.each(G.limits) do
    local id, limit = pair.key, pair.value
    if limit > turn * 5 then over = over + id end
  end
  return over
end)

case("foreach_dictionary_values", 1757, function(turn)
  local total = turn
  for order in vm.each(G.orders_by_id:values()) do total = total + order.cents end
  return total
end)

case("foreach_mostly_empty", 400, function(turn)
  local worst = 0
  for code in vm.each(G.errors_by_request[turn]) do worst = math.max(worst, code) end
  return worst
end)

local has_any = typed({ Enumerable(i32), i32 }, bool, function(items, at_least)
  for item in vm.each(items) do
    if item >= at_least then return true end
  end
  return false
end)

case("helper_takes_list", 1, function(turn) return has_any(G.weights, turn) and 1 or 0 end)

case("helper_takes_hash_set", 1, function(turn) return has_any(G.roles, turn) and 1 or 0 end)

case("helper_takes_immutable_array", 1, function(turn) return has_any(G.diagnostics, turn - 3) and 1 or 0 end)

case("foreach_order_book", 1228, function(turn)
  local wanted, cost = turn + 5, 0
  for level in vm.each(G.bids) do
    local taken = math.min(wanted, level.value)
    cost = cost + taken * level.key
    wanted = wanted - taken
    if wanted == 0 then break end
  end
  return cost
end)

case("foreach_tag_struct", 12930, function(turn)
  local tags = Tags()
  tags:add(turn)
  tags:add(200)
  tags:add(3)
  local hash = 0
  for tag in vm.each(tags) do hash = hash * 31 + tag end
  return hash
end)

-- params and boxing.

case("params_log_disabled", 160, function(turn)
  local order = G.orders:get(turn % 12)
  G.logger:debug("order {0} of {1} costs {2}",
    Objects { vm.box(i32, order.id), vm.box(i32, order.customer), vm.box(i32, order.cents) })
  return order.cents
end)

local largest = typed({ Ints }, i32, function(values)
  local best = vm.var(i32, values[0])
  for value in vm.each(values) do best = math.max(best, value) end
  return best
end)

case("params_largest", 7, function(turn)
  return largest(Ints { turn, G.samples:get(1), G.samples:get(2), G.weights:get(3) })
end)

case("struct_key_plain", 21, function(turn)
  local found, tile = G.tiles:try_get_value(Cell.new(turn, turn + 1))
  return found and tile or -1
end)

case("tuple_key", 21, function(turn)
  local found, cost = G.edges:try_get_value(IntPair { item1 = turn, item2 = turn + 1 })
  return found and cost or -1
end)

local set_property = typed({ i32, vm.any }, bool, function(slot, value)
  if vm.unbox(i32, G.properties[slot]) == vm.unbox(i32, value) then return false end
  G.properties[slot] = value
  return true
end)

case("property_set_if_changed", 640, function(turn)
  set_property(0, vm.box(i32, vm.div(turn, 8)))
  set_property(1, vm.box(i32, 640))
  return vm.unbox(i32, G.properties[0]) + vm.unbox(i32, G.properties[1])
end)

local price_range = typed({ i32 }, NullablePair, function(customer)
  local range = NullablePair()
  for order in vm.each(G.orders) do
    if order.customer ~= customer then goto continue end
    if range.has_value then
      local low, high = math.min(range.value.item1, order.cents), math.max(range.value.item2, order.cents)
      range = NullablePair { has_value = true, value = IntPair { item1 = low, item2 = high } }
    else
      range = NullablePair { has_value = true, value = IntPair { item1 = order.cents, item2 = order.cents } }
    end
    ::continue::
  end
  return range
end)

case("nullable_tuple", 60, function(turn)
  local range = price_range(turn % 6)
  return range.has_value and range.value.item2 - range.value.item1 or -1
end)

-- using.

case("using_class_scope", 161, function(turn)
  for _ in vm.using(G.tracer:begin(turn)) do -- luacheck: ignore 512
    return G.orders:get(turn % 12).cents + G.tracer.depth
  end
end)

case("using_boxed_struct_scope", 161, function(turn)
  for _ in vm.using(G.tracer:push()) do -- luacheck: ignore 512
    return G.orders:get(turn % 12).cents + G.tracer.depth
  end
end)

-- Inheritance and small objects.

case("event_args", 11, function(turn)
  G.clicks = 0
  G.button:press(turn, 4)
  return G.clicks
end)

case("visitor", 22, function(turn)
  local summer = Summer { total = turn }
  G.expression:accept(summer)
  return summer.total
end)

case("abstract_discount", 144, function(turn)
  local order = G.orders:get(turn % 12)
  local discount = order.open and vm.as(Discount, PercentOff { percent = 10 })
    or vm.as(Discount, CentsOff { cents = 15 })
  return discount:apply(order.cents)
end)

local validate = typed({ Order }, Outcome, function(order)
  if not order.open then return Outcome { ok = false, code = 409 } end
  if order.cents > 190 then return Outcome { ok = false, code = 402 } end
  return Outcome { ok = true, order = order }
end)

case("result_object", 160, function(turn)
  local outcome = validate(G.orders:get(turn % 12))
  return outcome.ok and outcome.order.cents or outcome.code
end)

case("vector_class_step", 84, function(turn)
  local position = Vec.new(turn, 2)
  local velocity = Vec.new(3, -1):plus(Vec.new(0, -10):times(0.5))
  position = position:plus(velocity:times(0.5))
  return math.floor(position.x * 10 + position.y)
end)

-- Temporary collections.

case("temp_list", 55, function(turn)
  local stale = List(Order).new()
  for order in vm.each(G.orders) do
    if order.open then stale:add(order) end
  end
  local total = turn
  for order in vm.each(stale) do total = total + order.id end
  return total
end)

case("temp_dictionary", 72, function(turn)
  local counts = Dictionary(i32, i32).new()
  for sample in vm.each(G.samples) do
    local found, seen = counts:try_get_value(sample)
    counts:set(sample, found and seen + 1 or 1)
  end
  return counts:count() * 10 + counts:get(turn % 7)
end)

case("bfs_queue_and_set", 14751590, function(turn)
  local seen = net.HashSet(i32).new()
  seen:add(turn % 8)
  local queue = net.Queue(i32).new()
  queue:enqueue(turn % 8)
  local order = 0
  while queue:count() > 0 do
    local at = vm.var(i32, queue:dequeue())
    order = order * 8 + at
    for next in vm.each(G.graph[at]) do
      if seen:add(next) then queue:enqueue(next) end
    end
  end
  return order
end)

case("dfs_stack", 35, function(turn)
  local pending = net.Stack(Node).new()
  pending:push(G.root)
  local total = turn
  while pending:count() > 0 do
    local node = pending:pop()
    total = total + node.value
    for child in vm.each(node.children) do pending:push(child) end
  end
  return total
end)

case("linked_list_recent", 11, function(turn)
  G.recent:remove_last()
  G.recent:add_first(turn)
  return G.recent:first():value() + G.recent:count()
end)

local pressed_keys = typed({ i32 }, Ints, function(mask)
  local count = vm.var(i32, 0)
  for key = 0, 7 do count = count + bit.band(bit.arshift(mask, key), 1) end
  local keys = Ints(count)
  local at = vm.var(i32, 0)
  for key = 0, 7 do
    if bit.band(bit.arshift(mask, key), 1) ~= 0 then
      keys[at] = key
      at = at + 1
    end
  end
  return keys
end)

case("pressed_keys", 8, function(turn)
  local total = 0
  for key in vm.each(pressed_keys(bit.bor(turn, 32))) do total = total + key end
  return total
end)

-- Which calls are inlined, and so which arguments and results can be on the stack.

local OrderTest = vm.func({ Order }, bool)

local count_where = typed({ List(Order), OrderTest }, i64, function(list, match)
  local count = 0
  for order in vm.each(list) do
    if match(order) then count = count + 1 end
  end
  return count
end)

local sum_by = typed({ vm.array(Order), vm.func({ Order }, i32) }, i64, function(array, amount)
  local total = 0
  for i = 0, #array - 1 do total = total + amount(array[i]) end
  return total
end)

local any_of = typed({ Enumerable(i32), vm.func({ i32 }, bool) }, bool, function(items, match)
  for item in vm.each(items) do
    if match(item) then return true end
  end
  return false
end)

local times = typed({ i32, vm.func { i32 } }, nil, function(count, step)
  for i = 0, count - 1 do step(i) end
end)

local add_open = typed({ Summary }, nil, function(summary)
  for order in vm.each(G.orders) do
    if order.open then summary.cents = summary.cents + order.cents end
  end
end)

local add_all = typed({ Summary, vm.array(Order) }, nil, function(summary, array)
  for i = 0, #array - 1 do summary.cents = summary.cents + array[i].cents end
end)

local summarise = typed({ Order }, Summary, function(order) return Summary { id = order.id, cents = order.cents } end)
local net_of = typed({ Summary }, i32, function(summary) return summary.cents end)

case("helper_counts_by_lambda", 4, function(turn)
  return turn < 0 and 0 or count_where(G.orders, function(o) return o.id > turn end)
end)

case("helper_sums_by_lambda", 1834, function(turn)
  return turn < 0 and 0 or sum_by(G.order_array, function(o) return o.cents + turn end)
end)

case("helper_searches_by_lambda", 1, function(turn)
  return any_of(G.weights, function(w) return w > turn end) and 1 or 0
end)

case("helper_repeats_lambda", 21, function(turn)
  local total = 0
  times(turn, function(i) total = total + i end)
  return total
end)

case("helper_loops_over_static", 1290, function(turn)
  local summary = Summary { id = turn }
  if turn >= 0 then add_open(summary) end
  return summary.cents
end)

case("helper_loops_over_argument", 1750, function(turn)
  local summary = Summary { id = turn }
  if turn >= 0 then add_all(summary, G.order_array) end
  return summary.cents
end)

case("straight_caller_of_factory", 160, function(turn) return summarise(G.order_array[turn % 12]).cents end)

case("straight_caller_of_getter", 7, function(turn) return net_of(Summary { cents = turn }) end)

case("straight_caller_of_operator", 14, function(turn) return math.floor(Vec.new(turn, 2):times(2).x) end)

case("list_find_captured", 1, function(turn)
  return G.orders:find(function(o) return o.id > turn end) == nil and 0 or 1
end)

case("list_exists_captured", 1, function(turn)
  return G.orders:exists(function(o) return o.id > turn end) and 1 or 0
end)

case("list_for_each_captured", 1757, function(turn)
  local total = turn
  G.orders:for_each(function(o) total = total + o.cents end)
  return total
end)

case("list_remove_all_captured", 0, function(turn)
  return G.orders:remove_all(function(o) return o.id > turn + 20 end)
end)

case("list_find_all_captured", 4, function(turn)
  return G.orders:find_all(function(o) return o.id > turn end):count()
end)

case("list_copied", 19, function(turn) return List(i32).new(G.weights):count() + turn end)

case("list_to_array", 8, function(turn) return G.weights:to_array()[turn % 12] end)

case("linq_count_captured", 4, function(turn) return G.orders:count_if(function(o) return o.id > turn end) end)

case("linq_all_captured", 0, function(turn) return G.orders:all(function(o) return o.id > turn end) and 1 or 0 end)

case("linq_sum_captured", 1834, function(turn)
  return G.orders:sum(function(o) return vm.as(i32, o.cents + turn) end)
end)

case("linq_max_captured", 207, function(turn)
  return G.order_array:max(function(o) return vm.as(i32, o.cents + turn) end)
end)

case("linq_aggregate_captured", 546, function(turn)
  return G.weights:aggregate(0, function(total, w) return total + w * turn end)
end)

case("linq_last_captured", 7, function(turn) return G.orders:last(function(o) return o.id <= turn end).id end)

case("linq_min_by", 7, function(turn) return G.orders:min_by(function(o) return o.cents end).id + turn end)

case("linq_sum_of_set", 32, function(turn) return G.roles:sum() + turn end)

case("linq_max_of_set", 16, function(turn) return G.roles:max() + turn end)

case("linq_first_of_set", 8, function(turn) return G.roles:first() + turn end)

case("linq_any_in_set", 1, function(turn) return G.roles:any(function(r) return r > turn end) and 1 or 0 end)

case("linq_count_set_where", 10, function(turn)
  return G.roles:where(function(r) return r > 3 end):count() + turn
end)

case("linq_set_select_to_list", 12, function(turn)
  return G.roles:select(function(r) return vm.as(i32, r * 2) end):to_list():count() + turn
end)

case("linq_list_to_list", 19, function(turn) return G.weights:to_list():count() + turn end)

case("linq_to_hash_set", 14, function(turn) return G.samples:to_hash_set():count() + turn end)

case("linq_to_dictionary", 19, function(turn)
  return G.orders:to_dictionary(function(o) return o.id end):count() + turn
end)

case("linq_to_dictionary_captured", 12, function(turn)
  return G.orders:to_dictionary(function(o) return vm.as(i32, o.id + turn) end):count()
end)

case("linq_first_of_values", 7, function(turn) return G.orders_by_id:values():first().id + turn end)

case("linq_last_of_set", 16, function(turn) return G.roles:last() + turn end)

case("linq_first_of_string_keys", 10, function(turn) return #G.routes:keys():first() + turn end)

case("linq_first_of_int_keys", 7, function(turn) return G.orders_by_id:keys():first() + turn end)

case("linq_last_of_values", 18, function(turn) return G.orders_by_id:values():last().id + turn end)

case("linq_array_to_dictionary_captured", 12, function(turn)
  return G.order_array:to_dictionary(function(o) return o.id end, function(o) return vm.as(i32, o.cents + turn) end)
    :count()
end)

case("linq_set_select_select_to_list", 12, function(turn)
  local doubled = G.roles:select(function(r) return vm.as(i32, r * 2) end)
  return doubled:select(function(r) return vm.as(i32, r + 1) end):to_list():count() + turn
end)

case("linq_order_by_first", 7, function(turn)
  return G.orders:order_by(function(o) return o.cents end):first().id + turn
end)

case("linq_range_foreach", 115, function(turn)
  local total = 0
  for i in vm.each(net.range(turn, 10)) do total = total + i end
  return total
end)

case("linq_range_sum", 115, function(turn) return net.range(turn, 10):sum() end)

case("linq_concat_foreach", 121, function(turn)
  local total = turn
  for i in vm.each(G.weights:concat(G.samples)) do total = total + i end
  return total
end)

case("linq_take_while_count", 12, function(turn)
  return G.weights:take_while(function(w) return w < 6 end):count() + turn
end)

case("linq_distinct_count", 14, function(turn) return G.samples:distinct():count() + turn end)

case("linq_generator_sum", 370, function(turn) return orders_of(turn % 4):sum(function(o) return o.cents end) end)

case("linq_generator_to_list", 3, function(turn) return orders_of(turn % 4):to_list():count() end)

case("linq_generator_to_array", 3, function(turn) return #orders_of(turn % 4):to_array() end)

case("temp_set", 12, function(turn)
  local seen, repeats = net.HashSet(i32).new(), turn
  for s in vm.each(G.samples) do
    if not seen:add(s) then repeats = repeats + 1 end
  end
  return repeats
end)

case("temp_dictionary_by_id", 160, function(turn)
  local by_id = Dictionary(i32, Order).new()
  for o in vm.each(G.orders) do by_id:set(o.id, o) end
  return by_id:get(turn % 12).cents
end)

case("temp_dictionary_of_two", 7, function(turn)
  local two = Dictionary(i32, i32).new()
  two:set(1, turn)
  two:set(2, 5)
  local found, v = two:try_get_value(turn % 3)
  return found and v or -1
end)

case("temp_dictionary_of_strings", 2, function(turn)
  local seen = Dictionary(str, i32).new()
  for p in vm.each(G.paths) do seen:set(p, turn) end
  return seen:count()
end)

case("temp_queue", 7, function(turn)
  local queue = net.Queue(i32).new()
  for s in vm.each(G.samples) do queue:enqueue(s) end
  return queue:dequeue() + turn
end)

case("temp_linked_list", 19, function(turn)
  local chain = net.LinkedList(i32).new()
  for s in vm.each(G.samples) do chain:add_last(s) end
  return chain:count() + turn
end)

case("temp_sorted_list", 7, function(turn)
  local sorted = net.SortedList(i32, i32).new()
  for s in vm.each(G.samples) do sorted:set(s, turn) end
  return sorted:count()
end)

case("temp_read_only_view", 8, function(turn)
  local view = G.weights:as_read_only()
  return turn < 0 and 0 or view:get(turn % view:count())
end)

-- Lambdas whose delegate C# keeps in their closure.

case("lambda_in_loop", 0, function(turn)
  local found = 0
  for _ = 0, 4 do found = found + G.samples:find_index(function(s) return s >= turn % 7 end) end
  return found
end)

case("lambda_in_while", 6, function(turn)
  local least = vm.var(i32, turn % 4)
  while G.samples:exists(function(s) return s > least end) do least = least + 1 end
  return least
end)

case("lambda_in_bare_while", 20, function(turn)
  local found = 0
  while found < 20 do found = found + 5 + G.samples:find_index(function(s) return s >= turn % 7 end) end
  return found
end)

case("lambda_in_while_with_local", 20, function(turn)
  local found = 0
  while found < 20 do
    local at = G.samples:find_index(function(s) return s >= turn % 7 end)
    found = found + 5 + at * at
  end
  return found
end)

case("lambda_in_foreach_source", 370, function(turn)
  local cents = 0
  for order in vm.each(G.orders:where(function(o) return o.customer == turn % 4 end)) do cents = cents + order.cents end
  return cents
end)

case("lambda_in_lambda", 3, function(turn)
  return G.orders:count_if(function(o) return o.lines:exists(function(line) return line == turn end) end)
end)

case("lambda_of_loop_variable", 22, function(turn)
  local found = vm.var(i64, turn)
  for weight in vm.each(G.weights) do found = found + G.samples:find_index(function(s) return s == weight end) end
  return found
end)

case("lambda_in_using", 0, function(turn)
  for _ in vm.using(G.orders:get(0).lines:iterator()) do -- luacheck: ignore 512
    return G.samples:find_index(function(s) return s >= turn % 7 end)
  end
end)
