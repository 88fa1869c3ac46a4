-- Line-for-line twins of the cases in Everyday.java. tests/models/everyday_jvm.tsv has their real bytes.
-- Methods keep their declared types, an int local is a vm.var, and a box is written wherever javac makes one.
local vm = require "escapement"
local java = require "escapement.java"
local shop = require "shop"

local i8, i32, i64, f64, bool, any, String = vm.i8, vm.i32, vm.i64, vm.f64, vm.bool, vm.any, vm.string
local typed, var, rem = vm.typed, vm.var, vm.rem
local band, bor, shl, shr, ushr = bit.band, bit.bor, bit.lshift, bit.arshift, bit.rshift
local Iterable, Iterator, List, Set, Map = java.Iterable, java.Iterator, java.List, java.Set, java.Map
local ArrayList, HashMap, Integer, Long = java.ArrayList, java.HashMap, java.Integer, java.Long
local Bytes, Ints, Longs, Objects = vm.array(i8), vm.array(i32), vm.array(i64), vm.array(any)

local Line, Customer, Basket, Order, Repository = shop.Line, shop.Customer, shop.Basket, shop.Order, shop.Repository
local orders_by_id, case, case_with = shop.orders_by_id, shop.case, shop.case_with

local G = vm.statics { published = any }

local worth = typed({ List(Line) }, i64, function(lines)
  local sum = 0
  for l in vm.each(lines) do sum = sum + l.qty * l.price end
  return sum
end)

-- `throw` and String.format are on paths that no case takes. All that counts there is that their arguments escape.
local throw = typed({ String }, nil, function(message)
  G.published = message
  error("illegal argument")
end)

local format = vm.noinline(typed({ String, Objects }, String, function(text, args)
  G.published = args
  return text
end))

---------------------------------------------------------------- collections
do
  local Event = vm.class("Event", { kind = i32, time = i64 })
  local Listener = vm.interface("Listener", { on = vm.func({ Event }, i64) })
  local Listeners = vm.array(Listener)
  local Audit, Meter, Relay = vm.class("Audit", {}), vm.class("Meter", {}), vm.class("Relay", {})
  function Audit:on(e) return e.kind end
  function Meter:on(e) return e.time end
  function Relay:on(e) return e.kind + e.time end

  local fire = typed({ Iterable(Listener), i32, i64 }, i64, function(listeners, kind, time)
    local e = Event { kind = kind, time = time }
    local acks = 0
    for l in vm.each(listeners) do acks = acks + l:on(e) end
    return acks
  end)

  case_with("fire_three_listeners", { listeners = List(Listener) }, function(self)
    self.listeners = ArrayList(Listener).new(java.list_of(Listeners { Audit(), Meter(), Relay() }))
  end, function(self, i) return fire(self.listeners, band(i, 3), i) end)

  case_with("fire_linked_set", { listeners = Set(Listener) }, function(self)
    self.listeners = java.LinkedHashSet(Listener).new(java.list_of(Listeners { Audit(), Meter() }))
  end, function(self, i) return fire(self.listeners, band(i, 3), i) end)

  case_with("fire_copy_on_write", { listeners = List(Listener) }, function(self)
    self.listeners = java.CopyOnWriteArrayList(Listener).new(java.list_of(Listeners { Audit(), Meter() }))
  end, function(self, i) return fire(self.listeners, band(i, 3), i) end)
end

case_with("lines_two_list_kinds", { mutable = List(Line), frozen = List(Line) }, function(self)
  self.mutable, self.frozen = self.orders:get(0).lines, java.copy_of(self.orders:get(1).lines)
end, function(self, i) return worth(band(i, 1) == 0 and self.mutable or self.frozen) end)

case_with("lines_often_empty", { some = List(Line), none = List(Line) }, function(self)
  self.some, self.none = self.orders:get(0).lines, java.empty_list(Line)
end, function(self, i) return worth(band(i, 3) == 0 and self.some or self.none) end)

case_with("lines_three_list_kinds", { many = List(Line), one = List(Line), none = List(Line) }, function(self)
  self.many = self.orders:get(0).lines
  self.one, self.none = java.singleton_list(self.many:get(0)), java.empty_list(Line)
end, function(self, i) return worth(band(i, 3) == 0 and self.none or band(i, 3) == 1 and self.one or self.many) end)

case("unmodifiable_getter", function(self, i) return worth(self.orders:get(band(i, 7)):get_lines()) end)

case("nested_orders_lines", function(self, i)
  local sum = 0
  for o in vm.each(self.orders) do
    if not o.open then goto continue end
    for l in vm.each(o.lines) do sum = sum + l.qty * l.price end
    ::continue::
  end
  return sum + i
end)

case_with("entry_set_loop", { by_id = Map(Integer, Order) }, function(self)
  self.by_id = orders_by_id()
end, function(self, i)
  local sum = 0
  for e in vm.each(self.by_id:entry_set()) do
    if e:get_value().qty > band(i, 7) then sum = sum + e:get_key().value end
  end
  return sum
end)

case_with("unmodifiable_entry_set", { by_id = Map(Integer, Order) }, function(self)
  self.by_id = java.unmodifiable_map(orders_by_id())
end, function(self, i)
  local sum = 0
  for e in vm.each(self.by_id:entry_set()) do
    if e:get_value().qty > band(i, 7) then sum = sum + e:get_key().value end
  end
  return sum
end)

case("sub_list_page", function(self, i)
  local from = var(i32, band(i, 3))
  local to = var(i32, math.min(from + 4, self.orders:size()))
  local sum = 0
  for o in vm.each(self.orders:sub_list(from, to)) do sum = sum + o.price end
  return sum
end)

case("collect_then_sum", function(self, i)
  local large = var(List(Order), ArrayList(Order).new())
  for o in vm.each(self.orders) do
    if o.qty > band(i, 7) then large:add(o) end
  end
  local sum = 0
  for o in vm.each(large) do sum = sum + o.price end
  return sum
end)

do
  -- Iterator(T) has no remove(), so the cursor is cast to an interface that has.
  local Removing = vm.interface("Removing", {
    has_next = vm.func({}, bool), next = vm.func({}, Order), remove = vm.func({}),
  })
  case("expire_with_iterator", function(self, i)
    local gone = var(Order, nil)
    local it = vm.as(Removing, self.orders:iterator())
    while it:has_next() do
      local o = it:next()
      if o.id == 1000 + band(i * 3, 7) then
        it:remove()
        gone = o
      end
    end
    self.orders:add(gone)
    return gone.price
  end)
end

case("group_in_fresh_map", function(self, i)
  local by_tier = var(Map(Integer, Basket), HashMap(Integer, Basket).new())
  for o in vm.each(self.orders) do
    local b = by_tier:get(Integer.of(o.customer.tier))
    if b == nil then
      b = Basket()
      by_tier:put(Integer.of(o.customer.tier), b)
    end
    b.total = b.total + o.price
  end
  return by_tier:get(Integer.of(rem(i, 3))).total
end)

case("flood_fill_deque", function(self, i)
  local seen = var(Set(Integer), java.HashSet(Integer).new())
  local todo = java.ArrayDeque(Integer).new()
  todo:add(Integer.of(band(i, 7)))
  local sum = 0
  while not todo:is_empty() do
    local at = var(i32, todo:poll().value)
    if not seen:add(Integer.of(at)) then goto continue end
    sum = sum + self.orders:get(at).price
    todo:add(Integer.of(band(at + 1, 7)))
    todo:add(Integer.of(band(at + 3, 7)))
    ::continue::
  end
  return sum
end)

case_with("tree_map_floor", { by_offset = java.TreeMap(Long, Order) }, function(self)
  self.by_offset = java.TreeMap(Long, Order).new()
  for o in vm.each(self.orders) do self.by_offset:put(Long.of(o.price), o) end
end, function(self, i)
  local e = var(java.Entry(Long, Order), self.by_offset:floor_entry(Long.of(250 + i)))
  return e:get_key().value + e:get_value().qty
end)

case_with("linked_list_window", { window = java.LinkedList(Long) }, function(self)
  self.window = java.LinkedList(Long).new()
  for v = 2020, 2023 do self.window:add(Long.of(v)) end
end, function(self, i)
  self.window:add_last(Long.of(1000 + i))
  if self.window:size() > 4 then self.window:remove_first() end
  local sum = 0
  for v in vm.each(self.window) do sum = sum + v.value end
  return sum
end)

case("sort_copy_by_key", function(self, i)
  local sorted = var(List(Order), ArrayList(Order).new(self.orders))
  sorted:sort(java.Comparator(Order).comparing_int(Order.get_qty):reversed())
  return sorted:get(band(i, 7)).price
end)

---------------------------------------------------------------- streams
case("stream_filter_sum", function(self, i)
  return self.orders:stream():filter(Order.is_open):map_to_long(Order.get_price):sum() + i
end)

case("stream_any_match", function(self, i)
  return self.orders:stream():any_match(function(o) return o.id == 1000 + band(i, 15) end) and 1 or 0
end)

case("stream_map_to_list", function(self, i)
  local buyers = var(List(Customer), self.orders:stream():filter(Order.is_open):map(Order.get_customer):to_list())
  return buyers:get(rem(i, buyers:size())).tier
end)

case("stream_find_first", function(self, i)
  return self.orders:stream():filter(function(o) return o.qty > band(i, 7) end):find_first()
    :map(function(o) return Integer.of(o:get_qty()) end):or_else(Integer.of(0)).value
end)

case("int_stream_range", function(self, i)
  return java.int_range(0, self.orders:size()):map(function(k) return self.orders:get(k).qty * i end):sum()
end)

---------------------------------------------------------------- Optional
local function open_repository(self) self.repo = Repository.new() end

case_with("optional_always_there", { repo = Repository }, open_repository, function(self, i)
  return self.repo:find(band(i, 7)):map(Order.get_customer):map(function(c) return Integer.of(c.tier) end)
    :or_else(Integer.of(-1)).value
end)

case_with("optional_sometimes_empty", { repo = Repository }, open_repository, function(self, i)
  return self.repo:find(rem(i, 10)):map(Order.get_customer):map(function(c) return Integer.of(c.tier) end)
    :or_else(Integer.of(-1)).value
end)

case_with("optional_is_present", { repo = Repository }, open_repository, function(self, i)
  local found = self.repo:find(rem(i, 10))
  if not found:is_present() then return -1 end
  return found:get().price
end)

---------------------------------------------------------------- boxing
case_with("integer_key_lookup", { by_id = Map(Integer, Order) }, function(self)
  self.by_id = orders_by_id()
end, function(self, i)
  local o = self.by_id:get(Integer.of(1000 + band(i, 7)))
  return o.price * o.qty
end)

case_with("long_key_lookup", { by_price = Map(Long, Order) }, function(self)
  self.by_price = HashMap(Long, Order).new()
  for o in vm.each(self.orders) do self.by_price:put(Long.of(o.price), o) end
end, function(self, i)
  local o = self.by_price:get(Long.of(250 + 100 * band(i, 15)))
  return o == nil and -1 or o.qty
end)

case_with("counter_get_put", { hits = Map(Integer, Integer) }, function(self)
  self.hits = HashMap(Integer, Integer).new()
  for k = 0, 7 do self.hits:put(Integer.of(k), Integer.of(1000)) end
end, function(self, i)
  local now = var(i32, self.hits:get(Integer.of(band(i, 7))).value + (band(i, 8) == 0 and 1 or -1))
  self.hits:put(Integer.of(band(i, 7)), Integer.of(now))
  return now
end)

case("boxed_running_total", function(self, i)
  local total = Long.of(i)
  for o in vm.each(self.orders) do total = Long.of(total.value + o.price) end
  return total.value
end)

case_with("nullable_integer_result", { repo = Repository }, open_repository, function(self, i)
  local price = self.repo:price_or_null(rem(i, 10))
  return price == nil and -1 or price.value * 2
end)

do
  local Function = vm.func({ Integer }, Integer)
  local transform = typed({ Integer, Function }, Integer, function(value, f) return f(value) end)
  case_with("generic_function_boxes", { mark_up = Function }, function(self)
    self.mark_up = function(cents) return Integer.of(cents.value + 500) end
  end, function(self, i) return transform(Integer.of(i), self.mark_up).value end)
end

---------------------------------------------------------------- varargs
do
  local Log = vm.class("Log", { level = i32 })
  Log.debug = typed({ Log, String, Objects }, nil, function(self, text, args)
    if self.level <= 1 then G.published = format(text, args) end
  end)
  case_with("debug_log_disabled", { log = Log }, function(self) self.log = Log { level = 2 } end, function(self, i)
    local o = self.orders:get(band(i, 7))
    self.log:debug("order %d of %d for %s", Objects { Integer.of(o.id), Integer.of(i), o.customer })
    return o.price
  end)

  local check = typed({ bool, String, Objects }, nil, function(ok, text, args)
    if not ok then throw(format(text, args)) end
  end)
  case("check_with_varargs", function(self, i)
    local sum = 0
    for o in vm.each(self.orders) do
      check(o.qty > 0, "order %d has quantity %d", Objects { Integer.of(o.id), Integer.of(o.qty) })
      sum = sum + o.qty
    end
    return sum + i
  end)

  local largest = typed({ Ints }, i32, function(values)
    local best = var(i32, -2147483648)
    for v in vm.each(values) do best = math.max(best, v) end
    return best
  end)
  case("varargs_largest", function(self, i)
    local o = self.orders:get(band(i, 7))
    return largest(Ints { o.qty, o.customer.tier, band(i, 15), 2 })
  end)
end

---------------------------------------------------------------- a game
do
  local Side = vm.class("Side", { dx = i32, dy = i32, dz = i32 })
  local Sides = vm.array(Side)
  local Enum = vm.statics({ values = Sides, ALL = Sides }, function(enum)
    enum.values = Sides {
      Side { dy = -1 }, Side { dy = 1 }, Side { dz = -1 }, Side { dz = 1 }, Side { dx = -1 }, Side { dx = 1 },
    }
    enum.ALL = enum.values:clone()
  end)
  Side.values = typed({}, Sides, function() return Enum.values:clone() end)

  local Pos = vm.class("Pos", { x = i32, y = i32, z = i32 })
  Pos.step = typed({ Pos, Side }, Pos, function(self, s)
    return Pos { x = self.x + s.dx, y = self.y + s.dy, z = self.z + s.dz }
  end)
  Pos.up = typed({ Pos, i32 }, Pos, function(self, n)
    return n == 0 and self or Pos { x = self.x, y = self.y + n, z = self.z }
  end)

  local World = vm.class("World", { blocks = Bytes })
  World.new = typed({}, World, function()
    local self = World { blocks = Bytes(4096) }
    for k = 0, 4095 do self.blocks[k] = rem(k, 5) end
    return self
  end)
  World.block_at = typed({ World, Pos }, i32, function(self, p)
    return self.blocks[bor(shl(band(p.x, 15), 8), shl(band(p.y, 15), 4), band(p.z, 15))]
  end)
  local function make_world(self) self.world = World.new() end

  case_with("enum_values_loop", { world = World }, make_world, function(self, i)
    local solid = 0
    for s in vm.each(Side.values()) do
      solid = solid + self.world.blocks[band(i + s.dx * 256 + s.dy * 16 + s.dz, 4095)]
    end
    return solid
  end)

  case_with("neighbour_blocks", { world = World }, make_world, function(self, i)
    local centre = Pos { x = band(i, 15), y = band(shr(i, 4), 15), z = shr(i, 8) }
    local light = 0
    for s in vm.each(Enum.ALL) do light = light + self.world:block_at(centre:step(s)) end
    return light
  end)

  case_with("offset_or_same", { world = World }, make_world, function(self, i)
    local feet = Pos { x = band(i, 15), y = band(shr(i, 4), 15), z = shr(i, 8) }
    return self.world:block_at(feet:up(band(i, 3)))
  end)
end

do
  local Vec = vm.class("Vec", { x = f64, y = f64, z = f64 })
  Vec.plus = typed({ Vec, Vec }, Vec, function(self, o)
    return Vec { x = self.x + o.x, y = self.y + o.y, z = self.z + o.z }
  end)
  Vec.times = typed({ Vec, f64 }, Vec, function(self, k)
    return Vec { x = self.x * k, y = self.y * k, z = self.z * k }
  end)
  Vec.dot = typed({ Vec, Vec }, f64, function(self, o) return self.x * o.x + self.y * o.y + self.z * o.z end)
  Vec.clamp = typed({ Vec, f64 }, Vec, function(self, max)
    local length = math.sqrt(self:dot(self))
    return length > max and self:times(max / length) or self
  end)
  local Body = vm.class("Body", { position = Vec })

  case_with("physics_step", { body = Body, gravity = Vec, origin = Vec }, function(self)
    self.body = Body { position = Vec { x = 0, y = 0, z = 0 } }
    self.gravity, self.origin = Vec { x = 0, y = -8, z = 0 }, Vec { x = 1, y = 2, z = 3 }
  end, function(self, i)
    local velocity = Vec { x = band(i, 15), y = 4, z = 0 }:plus(self.gravity:times(0.5)):clamp(8)
    self.body.position = self.origin:plus(velocity:times(2))
    return math.floor(self.body.position.x)
  end)
end

---------------------------------------------------------------- lambdas
case_with("compute_if_absent_hit", { cache = Map(Integer, Line) }, function(self)
  self.cache = HashMap(Integer, Line).new()
end, function(self, i)
  local o = self.orders:get(band(i, 7))
  return self.cache:compute_if_absent(Integer.of(o.qty), function(q)
    return Line { qty = q.value, price = o.price }
  end).price
end)

case("for_each_into_cell", function(self, i)
  local sum = Longs { 0 }
  self.orders:for_each(function(o)
    if o.qty > band(i, 7) then sum[0] = sum[0] + o.price end
  end)
  return sum[0]
end)

do
  local with_retry = typed({ i32, vm.func({ i32 }, i64) }, i64, function(tries, attempt)
    for n = 0, tries - 1 do
      local r = attempt(n)
      if r >= 0 then return r end
    end
    return -1
  end)
  local Loader = vm.class("Loader", { key = i32 })
  Loader.load = typed({ Loader, i32 }, i64, function(self, attempt)
    return attempt == 0 and band(self.key, 3) == 0 and -1 or self.key + attempt
  end)
  case_with("retry_method_reference", { loader = Loader }, function(self) self.loader = Loader() end, function(self, i)
    self.loader.key = i
    return with_retry(3, vm.bind(self.loader, "load"))
  end)

  local LongSuppliers = vm.array(vm.func({}, i64))
  case_with("callback_kept_for_later", { pending = LongSuppliers }, function(self)
    self.pending = LongSuppliers(8)
  end, function(self, i)
    local o = self.orders:get(band(i, 7))
    local count = var(i32, band(i, 15))
    local discount = var(i32, band(i, 3))
    self.pending[band(i, 7)] = function() return o.price * count - discount end
    return self.pending[band(i, 7)]()
  end)
end

---------------------------------------------------------------- records and values
do
  local Partition = vm.class("Partition", { topic = i32, index = i32 })
  function Partition:hash() return 31 * self.topic + self.index end
  function Partition:equals(o) return self.topic == o.topic and self.index == o.index end
  case_with("record_key_lookup", { leaders = Map(Partition, Order) }, function(self)
    self.leaders = HashMap(Partition, Order).new()
    for k = 0, 7 do self.leaders:put(Partition { topic = shr(k, 2), index = band(k, 3) }, self.orders:get(k)) end
  end, function(self, i)
    return self.leaders:get(Partition { topic = band(shr(i, 2), 1), index = band(i, 3) }).price
  end)

  local Money = vm.class("Money", { cents = i64, currency = i32 })
  Money.plus = typed({ Money, Money }, Money, function(self, o)
    if self.currency ~= o.currency then error("currency") end
    return Money { cents = self.cents + o.cents, currency = self.currency }
  end)
  case("money_fold", function(self, i)
    local total = Money { cents = i, currency = 978 }
    for o in vm.each(self.orders) do total = total:plus(Money { cents = o.price, currency = 978 }) end
    return total.cents
  end)

  local Match = vm.class("Match", { order = Order, score = i64 })
  case("best_match", function(self, i)
    local best = var(Match, nil)
    for o in vm.each(self.orders) do
      local m = Match { order = o, score = band(o.qty * 3 + i, 7) }
      if best == nil or m.score > best.score then best = m end
    end
    return best.order.price
  end)

  local Result = vm.interface("Result", {})
  local Ok, Refused = vm.class("Ok", { total = i64 }), vm.class("Refused", { code = i32 })
  local quote = typed({ Order, i32 }, Result, function(o, count)
    if not o.open then return Refused { code = 409 } end
    return Ok { total = o.price * count }
  end)
  case("sealed_result", function(self, i)
    local r = quote(self.orders:get(band(i, 7)), band(i, 15))
    if vm.is(Ok, r) then return vm.as(Ok, r).total end
    return -vm.as(Refused, r).code
  end)
end

do
  local Request = vm.class("Request", { id = i32, retries = i32, timeout = i64, body = Order })
  local Builder = vm.class("Builder", { id = i32, retries = i32, timeout = i64, body = Order })
  Request.new = typed({ Builder }, Request, function(b)
    return Request { id = b.id, retries = b.retries, timeout = b.timeout, body = b.body }
  end)
  Builder.new = typed({}, Builder, function() return Builder { retries = 3, timeout = 1000 } end)
  Builder.with_id = typed({ Builder, i32 }, Builder, function(self, v) self.id = v; return self end)
  Builder.with_retries = typed({ Builder, i32 }, Builder, function(self, v) self.retries = v; return self end)
  Builder.with_timeout = typed({ Builder, i64 }, Builder, function(self, v) self.timeout = v; return self end)
  Builder.with_body = typed({ Builder, Order }, Builder, function(self, v) self.body = v; return self end)
  Builder.build = typed({ Builder }, Request, function(self) return Request.new(self) end)
  local send = vm.noinline(typed({ Request }, i64, function(r) return r.id + r.retries + r.timeout + r.body.qty end))

  case("request_builder", function(self, i)
    local b = Builder.new():with_id(i):with_body(self.orders:get(band(i, 7)))
    if band(i, 3) == 0 then b:with_retries(0):with_timeout(50) end
    return send(b:build())
  end)
end

---------------------------------------------------------------- inheritance
do
  local Pricing = vm.class("Pricing", { floor = i64 })
  vm.methods(Pricing, { adjust = vm.func({ Basket }) })
  Pricing.price = typed({ Pricing, Order, i32 }, i64, function(self, o, count)
    local b = Basket()
    b.items = count
    b.total = o.price * count
    self:adjust(b)
    return math.max(self.floor, b.total)
  end)
  local Bulk, Taxed = vm.class("Bulk", {}, Pricing), vm.class("Taxed", {}, Pricing)
  function Bulk:adjust(b) if b.items > 4 then b.total = b.total - 50 end end
  function Taxed:adjust(b) b.total = b.total + b.items * 7 end

  local Rules = vm.array(Pricing)
  case_with("template_method", { rules = Rules }, function(self)
    self.rules = Rules { Bulk { floor = 100 }, Taxed { floor = 100 } }
  end, function(self, i) return self.rules[band(shr(i, 3), 1)]:price(self.orders:get(band(i, 7)), band(i, 7)) end)
end

do
  local Lookahead = vm.class("Lookahead", { ahead = Order, state = i8 })
  vm.methods(Lookahead, { compute = vm.func({}, Order) })
  Lookahead.has_next = typed({ Lookahead }, bool, function(self)
    if self.state == 0 then
      self.ahead = self:compute()
      self.state = self.ahead == nil and 2 or 1
    end
    return self.state == 1
  end)
  Lookahead.next = typed({ Lookahead }, Order, function(self)
    if not self:has_next() then error("no such element") end
    self.state = 0
    return self.ahead
  end)

  -- Java's anonymous class, and its lambda that is an Iterable, are classes with a field for each capture.
  local Predicate = vm.func({ Order }, bool)
  local Kept = vm.class("Kept", { input = Iterator(Order), keep = Predicate }, Lookahead)
  function Kept:compute()
    while self.input:has_next() do
      local v = self.input:next()
      if self.keep(v) then return v end
    end
    return nil
  end
  local Where = vm.class("Where", { source = Iterable(Order), keep = Predicate })
  Where.iterator = typed({ Where }, Iterator(Order), function(self)
    local input = self.source:iterator()
    return Kept { input = input, keep = self.keep }
  end)
  local where = typed({ Iterable(Order), Predicate }, Iterable(Order), function(source, keep)
    return Where { source = source, keep = keep }
  end)

  case("abstract_filter_iterator", function(self, i)
    local sum = 0
    for o in vm.each(where(self.orders, function(x) return x.qty > band(i, 7) end)) do sum = sum + o.price end
    return sum
  end)
end

---------------------------------------------------------------- resources and locks
do
  local Timer = vm.class("Timer", { clock = i64, total = i64 })
  local Sample = vm.class("Sample", { timer = Timer, began = i64 })
  Timer.start = typed({ Timer }, Sample, function(self) return Sample { timer = self, began = self.clock } end)
  function Sample:close()
    self.timer.clock = self.timer.clock + 1
    self.timer.total = self.timer.total + self.timer.clock - self.began
  end
  local query = vm.noinline(typed({ Order, i32 }, i64, function(o, i)
    if i < 0 then error("illegal state") end
    return o.price + i
  end))
  case_with("try_with_timer", { timer = Timer }, function(self) self.timer = Timer() end, function(self, i)
    for _ in vm.using(self.timer:start()) do -- luacheck: ignore 512
      return query(self.orders:get(band(i, 7)), i)
    end
  end)

  -- Java's two methods are synchronized.
  local Snapshot = vm.class("Snapshot", { count = i64, sum = i64 })
  local Stats = vm.class("Stats", { count = i64, sum = i64 })
  Stats.set = typed({ Stats, i64, i64 }, nil, function(self, c, s) self.count, self.sum = c, s end)
  Stats.snapshot = typed({ Stats }, Snapshot, function(self) return Snapshot { count = self.count, sum = self.sum } end)
  case_with("synchronized_snapshot", { stats = Stats }, function(self) self.stats = Stats() end, function(self, i)
    self.stats:set(i, 3 * i)
    local s = self.stats:snapshot()
    return s.sum - s.count
  end)
end

---------------------------------------------------------------- strings and bytes
case_with("concatenated_key", { by_name = Map(String, Order), tenant = String }, function(self)
  self.by_name, self.tenant = HashMap(String, Order).new(), "acme"
  for o in vm.each(self.orders) do self.by_name:put(self.tenant .. ":" .. o.id, o) end
end, function(self, i) return self.by_name:get(self.tenant .. ":" .. (1000 + band(i, 7))).price end)

do
  -- String.hashCode, whose value is part of the checksum.
  local hash_code = typed({ String }, i32, function(s)
    local h = var(i32, 0)
    for k = 0, #s - 1 do h = 31 * h + s:char_at(k) end
    return h
  end)
  case("string_builder_line", function(self, i)
    local line = java.StringBuilder.new()
    for l in vm.each(self.orders:get(band(i, 7)).lines) do
      line:append(l.qty):append("x"):append(l.price):append(";")
    end
    return hash_code(line:to_string())
  end)

  local Strings = vm.array(String)
  case_with("split_header", { headers = Strings }, function(self)
    self.headers = Strings { "gzip, deflate, br", "identity, gzip" }
  end, function(self, i)
    local rank = 0
    for part in vm.each(self.headers[band(i, 1)]:split(",")) do
      rank = rank + 1
      if part:trim() == "gzip" then return rank end
    end
    return -1
  end)

  local check = typed({ bool, String }, nil, function(ok, message)
    if not ok then throw(message) end
  end)
  case_with("eager_check_message", { buffer = Bytes }, function(self) self.buffer = Bytes(2048) end, function(self, i)
    check(i + 16 <= #self.buffer, "offset " .. i .. " is outside " .. #self.buffer)
    return self.buffer[i] + i
  end)
end

case_with("varint_scratch", { out = Bytes }, function(self) self.out = Bytes(16) end, function(self, i)
  local scratch = Bytes(5)
  local n = var(i32, 0)
  local v = var(i32, i * 37)
  while v >= 128 do
    scratch[n] = bor(v, 128)
    n = n + 1
    v = ushr(v, 7)
  end
  scratch[n] = v
  n = n + 1
  for k = 0, n - 1 do self.out[k] = scratch[k] end
  return n + band(self.out[0], 255)
end)

---------------------------------------------------------------- another thread
-- The twin of cross_thread in peers/jvm/Cases.java. One long-lived worker drains each iterator.
do
  local drain = typed({ Iterator(Integer) }, i64, function(it)
    local sum = 0
    while it:has_next() do sum = sum + it:next().value end
    return sum
  end)
  local Mailbox, Results = vm.channel(Iterator(Integer)), vm.channel(i64)
  local CrossThread = vm.class("CrossThread", { list = List(Integer), mailbox = Mailbox, results = Results })

  vm.case("cross_thread", {
    params = { size = 8 },
    setup = function(p)
      local self = CrossThread { list = ArrayList(Integer).new(), mailbox = Mailbox.new(1), results = Results.new(1) }
      for v = 0, p.size - 1 do self.list:add(Integer.of(v)) end
      vm.spawn(function()
        while true do self.results:send(drain(self.mailbox:receive())) end
      end)
      return self
    end,
    run = function(self)
      self.mailbox:send(self.list:iterator())
      return self.results:receive()
    end,
    options = { ops = 10240, warmup = 102400 },
    expect = function(p) return { result = p.size * (p.size - 1) / 2 } end,
  })
end
