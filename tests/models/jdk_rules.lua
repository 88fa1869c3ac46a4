-- A few cases for each rule of C2 that the JDK's library meets. jdk_rules.tsv holds what their twins allocate, which
-- are in bench/peers/jvm/LibraryRules.java.
package.path = debug.getinfo(1, "S").source:match "^@(.-)[^/]*$" .. "../../bench/peers/jvm/?.lua;" .. package.path
local vm = require "escapement"
local it = require "escapement.iterators"
local java = require "escapement.java"
local shop = require "shop"

local i32, i64, typed, var, band, rem = vm.i32, vm.i64, vm.typed, vm.var, bit.band, vm.rem
local Line, Order, Repository = shop.Line, shop.Order, shop.Repository
local List, Map, ArrayList, HashMap = java.List, java.Map, java.ArrayList, java.HashMap
local Integer, Long, Double, ByOrder = java.Integer, java.Long, java.Double, java.Comparator(Order)
local Ints, Longs, Lines, Orders = vm.array(i32), vm.array(i64), vm.array(Line), vm.array(Order)

local G = vm.statics({ THREE = Lines, FOUR = Ints, clock = i64 }, function(record)
  record.THREE = Lines { Line { qty = 1, price = 1 }, Line { qty = 2, price = 1 }, Line { qty = 3, price = 1 } }
  record.FOUR = Ints { 1, 2, 3, 4 }
end)

local function case_with(name, fields, init, op)
  fields.by_id, fields.repo, fields.table, fields.slots = Map(Integer, Order), Repository, Ints, Orders
  shop.case_with(name, fields, function(self)
    self.by_id, self.repo, self.table = shop.orders_by_id(), Repository.new(), Ints(64)
    self.slots = self.repo.slots
    init(self)
  end, op)
end

local function case(name, op) case_with(name, {}, function() end, op) end

local noise = vm.noinline(typed({ i32 }, i64, function(i) return i end))

local function sum_of(all, value)
  local sum = 0
  for each in vm.each(all) do sum = sum + value(each) end
  return sum
end

local function itself(n) return n end
local function price(o) return o.price end
local function qty(o) return o.qty end
local function is_open(o) return o.open end
local function customer(o) return o.customer end

---------------------------------------------------------------- unrolling
case("four_lines_stored_by_a_loop", function(_, i)
  local lines = Lines(4)
  for k = 0, 3 do lines[k] = Line { qty = k, price = i } end
  return lines[3].price + lines[1].qty
end)
local largest = typed({ Ints }, i32, function(values)
  local best = var(i32, -2147483648)
  for v in vm.each(values) do best = math.max(best, v) end
  return best
end)

case("largest_of_3", function(_, i) return largest(Ints { i, band(i, 7), 5 }) end)
case("largest_of_4", function(_, i) return largest(Ints { i, band(i, 7), 5, band(i, 3) }) end)
case("total_of_4", function(_, i) return sum_of(Ints { i, band(i, 7), 5, band(i, 3) }, itself) end)
case("total_of_4_fields", function(self, i)
  return sum_of(Ints { self.slots[band(i, 7)].qty, self.slots[1].qty, 5, i }, itself)
end)
case("total_of_8", function(_, i) return sum_of(Ints { i, band(i, 7), 5, band(i, 3), i, 1, 2, 3 }, itself) end)
case("literal_of_4", function(_, i)
  local sum = 0
  for v in vm.each(Ints { i, band(i, 7), 5, band(i, 3) }) do sum = sum + v end
  return sum
end)
case("literal_of_4_as_indexes", function(self, i)
  local sum = 0
  for v in vm.each(Ints { i, i + 1, i + 2, i + 3 }) do sum = sum + self.table[band(v, 63)] + v end
  return sum
end)
case("prices_of_3", function(self, i)
  return sum_of(Orders { self.slots[band(i, 7)], self.slots[1], self.slots[2] }, price)
end)
case("prices_of_4", function(self, i)
  return sum_of(Orders { self.slots[band(i, 7)], self.slots[1], self.slots[2], self.slots[3] }, price)
end)
case("clone_of_3", function(_, i) return i + sum_of(G.THREE:clone(), qty) end)
case("clone_of_4_ints", function(_, i) return G.FOUR:clone()[2] + i end)
case("list_of_3", function(self, i)
  return sum_of(java.list_of(Orders { self.slots[band(i, 7)], self.slots[1], self.slots[2] }), price)
end)
case("list_of_2", function(self, i)
  return sum_of(java.list_of(Orders { self.slots[band(i, 7)], self.slots[1] }), price)
end)

---------------------------------------------------------------- boxes
case("box_read_after_a_call", function(_, i)
  local n = Integer.of(i)
  return noise(i) + n.value
end)
case("long_box_read", function(_, i) return Long.of(i).value + 1 end)
case("box_as_key", function(self, i) return self.by_id:contains_key(Integer.of(i)) and 1 or 0 end)
case_with("box_in_contains", { ids = List(Integer) }, function(self)
  local ids = vm.array(Integer) { Integer.of(5), Integer.of(500), Integer.of(1000) }
  self.ids = ArrayList(Integer).new(java.list_of(ids))
end, function(self, i) return self.ids:contains(Integer.of(i)) and 1 or 0 end)
case("box_summed_over_a_list", function(self, _)
  local sum = Long.of(1000)
  for o in vm.each(self.orders) do sum = Long.of(sum.value + o.price) end
  return sum.value
end)
case("box_summed_by_index", function(self, i)
  local sum = Integer.of(i)
  for k = 0, #self.slots - 1 do sum = Integer.of(sum.value + k) end
  return sum.value
end)
case("double_summed", function(self, _)
  local sum = Double.of(0)
  for o in vm.each(self.orders) do sum = Double.of(sum.value + o.price) end
  return math.floor(sum.value)
end)
case_with("merge_counts", { counts = Map(Integer, Integer) }, function(self)
  self.counts = HashMap(Integer, Integer).new()
end, function(self, i)
  self.counts:merge(Integer.of(1000 + band(i, 7)), Integer.of(1), function(a, b)
    return Integer.of(200 + rem(a.value + b.value, 50))
  end)
  return 8
end)
case_with("get_or_default_box", { counts = Map(Integer, Integer) }, function(self)
  self.counts = HashMap(Integer, Integer).new()
  self.counts:put(Integer.of(1000), Integer.of(5))
  self.counts:put(Integer.of(1001), Integer.of(500))
end, function(self, i) return self.counts:get_or_default(Integer.of(1000 + band(i, 3)), Integer.of(0)).value end)

---------------------------------------------------------------- Optional
case("optional_one_map", function(self, i)
  return self.repo:find(rem(i, 10)):map(customer):or_else(self.slots[0].customer).tier
end)
case("optional_two_maps", function(self, i)
  return self.repo:find(rem(i, 10)):map(function(o) return o.lines end):map(function(l) return l:get(0) end)
    :or_else(G.THREE[0]).qty
end)
case("optional_map_to_box", function(self, i)
  return self.repo:find(rem(i, 10)):map(function(o) return Integer.of(o.qty) end):or_else(Integer.of(-1)).value
end)
case("optional_or_else_call", function(self, i)
  return self.repo:find(rem(i, 10)):or_else(self.slots[band(noise(i), 7)]).qty
end)
case("optional_filter", function(self, i) return self.repo:find(band(i, 7)):filter(is_open):is_present() and 1 or 0 end)
case("optional_filter_map", function(self, i)
  return self.repo:find(rem(i, 10)):filter(is_open):map(customer):is_present() and 1 or 0
end)

---------------------------------------------------------------- try
local Span = vm.class("Span", { began = i64 })
function Span:close() G.clock = G.clock + 1 + G.clock - self.began end

-- luacheck: ignore 512
case("try_round_a_call", function(_, i)
  for _ in vm.using(Span { began = G.clock }) do return noise(i) end
end)
case("try_without_a_call", function(self, i)
  for _ in vm.using(Span { began = G.clock }) do return self.orders:get(band(i, 7)).price end
end)
case("call_after_a_try", function(self, i)
  local cost = 0
  for _ in vm.using(Span { began = G.clock }) do cost = self.slots[band(i, 7)].price end
  return cost + noise(i)
end)

---------------------------------------------------------------- fresh collections
case("fresh_list_of_two", function(self, i)
  local list = var(List(Order), ArrayList(Order).new())
  list:add(self.slots[band(i, 7)])
  list:add(self.slots[1])
  return list:get(0).price + list:size()
end)
case("fresh_list_with_capacity", function(self, i)
  local list = var(List(Order), ArrayList(Order).new(self.orders:size()))
  for o in vm.each(self.orders) do list:add(o) end
  return list:get(band(i, 7)).price
end)
case("fresh_list_with_room_to_spare", function(self, i)
  local list = var(List(Line), ArrayList(Line).new(20))
  for l in vm.each(self.slots[band(i, 7)].lines) do list:add(l) end
  return list:get(1).price
end)
case("fresh_list_grows", function(self, i)
  local list = var(List(Line), ArrayList(Line).new())
  for o in vm.each(self.orders) do
    for l in vm.each(o.lines) do list:add(l) end
  end
  return list:get(band(i, 7)).price
end)
case("fresh_list_add_all", function(self, i)
  local list = var(List(Line), ArrayList(Line).new())
  for o in vm.each(self.orders) do list:add_all(o.lines) end
  return list:get(band(i, 7)).price
end)
case("fresh_copy_remove_if", function(self, i)
  local list = var(List(Order), ArrayList(Order).new(self.orders))
  list:remove_if(function(o) return o.qty > band(i, 7) end)
  return list:size()
end)
case("fresh_copy_sorted", function(self, i)
  local list = var(List(Order), ArrayList(Order).new(self.orders))
  list:sort(function(a, b) return bit.bxor(a.qty, band(i, 3)) - bit.bxor(b.qty, band(i, 3)) end)
  return list:get(0).price
end)
case("fresh_linked_list", function(self, _)
  local list = java.LinkedList(Order).new()
  for o in vm.each(self.orders) do list:add_first(o) end
  return list:get_first().price
end)
case("fresh_tree_map", function(self, _)
  local map = java.TreeMap(Integer, Order).new()
  for o in vm.each(self.orders) do map:put(Integer.of(o.qty), o) end
  return map:first_entry():get_value().price
end)
case("fresh_heap", function(self, _)
  local heap = java.PriorityQueue(Order).new(ByOrder.comparing_int(qty))
  for o in vm.each(self.orders) do heap:add(o) end
  return heap:poll().price
end)
case("fresh_map_values", function(self, _)
  local map = var(Map(Integer, Order), HashMap(Integer, Order).new())
  for o in vm.each(self.orders) do map:put(Integer.of(o.id), o) end
  return sum_of(map:values(), price)
end)
case("map_for_each", function(self, i)
  local sum = Longs { 0 }
  self.by_id:for_each(function(id) sum[0] = sum[0] + id.value + i end)
  return sum[0]
end)
case("copy_of_a_list", function(self, i) return java.copy_of(self.orders):get(band(i, 7)).price end)

---------------------------------------------------------------- what the JVM's own start has put in the profile
case("put_of_a_present_key", function(self, i)
  return self.by_id:put(Integer.of(1000 + band(i, 7)), self.slots[band(i, 7)]).qty
end)
case_with("add_of_a_present_key", { ids = java.Set(Integer) }, function(self)
  self.ids = java.HashSet(Integer).new(shop.orders_by_id():key_set())
end, function(self, i) return self.ids:add(Integer.of(1000 + band(i, 7))) and 1 or 0 end)
case("builder_that_never_grows", function(self, _)
  local text = java.StringBuilder.new()
  for o in vm.each(self.orders) do text:append(o.qty) end
  return #text:to_string()
end)
case("builder_with_capacity", function(self, _)
  local text = java.StringBuilder.new(64)
  for o in vm.each(self.orders) do text:append(o.id):append(",") end
  return text:length()
end)
case("builder_chain", function(self, i)
  return java.StringBuilder.new():append("id "):append(self.slots[band(i, 7)].id):to_string():char_at(band(i, 3))
end)

---------------------------------------------------------------- the two calls of equals in a hash lookup
local LOOKUPS = {
  first_in_its_bucket = function(i) return band(i, 7) end,
  seldom_second = function(i) return band(i, 7) == 0 and 16 or band(i, 7) end,
  often_second = function(i) return band(i, 1) == 0 and 16 or band(i, 7) end,
  seldom_there = function(i) return band(i, 7) == 0 and 1 or 8 + band(i, 7) end,
}

for _, kind in ipairs { "record", "key" } do
  local Key = vm.class(kind, { x = i32, y = i32 })
  function Key:hash() return 31 * self.x + self.y end
  function Key:equals(other) return self.x == other.x and self.y == other.y end
  if kind == "record" then vm.sized(8, Key.equals) end
  for name, y_of in pairs(LOOKUPS) do
    case_with(kind .. "_" .. name, { keys = java.Set(Key) }, function(self)
      self.keys = java.HashSet(Key).new()
      for y in vm.each(Ints { 0, 1, 2, 3, 4, 5, 6, 7, 16 }) do self.keys:add(Key { y = y }) end
    end, function(self, i) return self.keys:contains(Key { y = y_of(i) }) and 1 or 0 end)
  end
end

---------------------------------------------------------------- the class hierarchy
local Fee = vm.class("Fee", { cents = i32 })
vm.methods(Fee, { on = vm.func({ Line }, i64) })
function Fee:on(line) return self.cents + line.price end
local Postage, Duty, Levy = vm.class("Postage", {}, Fee), vm.class("Duty", {}, Fee), vm.class("Levy", {}, Fee)

case_with("one_body_for_three_classes", { fees = vm.array(Fee) }, function(self)
  self.fees = vm.array(Fee) { Postage(), Duty(), Levy() }
end, function(self, i) return self.fees[rem(i, 3)]:on(Line { qty = 1, price = i }) end)
case_with("one_body_for_five_receivers", { fees = vm.array(Fee) }, function(self)
  self.fees = vm.array(Fee) { Postage(), Duty(), Levy(), Duty(), Levy() }
end, function(self, i)
  local line, sum = Line { qty = 1, price = i }, 0
  for fee in vm.each(self.fees) do sum = sum + fee:on(line) end
  return sum
end)

local Quote = vm.class("Quote")
vm.methods(Quote, { line = vm.func({ i32 }, Line) })
local Usual, Bulk, Gift = vm.class("Usual", {}, Quote), vm.class("Bulk", {}, Quote), vm.class("Gift", {}, Quote)
function Usual:line(i) return Line { qty = 1, price = i } end
function Bulk:line(i) return Line { qty = 2, price = i } end
function Gift:line(_) return Line { qty = 3, price = 0 } end

local function quoting(name, op)
  case_with(name, { quotes = vm.array(Quote) }, function(self)
    self.quotes = vm.array(Quote) { Usual(), Bulk(), Gift() }
  end, op)
end
quoting("result_of_a_dominant_subclass", function(self, i)
  return self.quotes[rem(i, 64) < 2 and 1 + rem(i, 2) or 0]:line(i).price
end)
quoting("unread_result_of_a_dominant_subclass", function(self, i)
  self.quotes[rem(i, 64) < 2 and 1 + rem(i, 2) or 0]:line(i)
  return i
end)

local Makers = vm.array(vm.func({ i32 }, Line))
case_with("unread_result_of_a_dominant_lambda", { makers = Makers }, function(self)
  self.makers = Makers {
    function(n) return Line { qty = 1, price = n } end,
    function(n) return Line { qty = 2, price = n } end,
    function(_) return Line { qty = 3, price = 0 } end,
  }
end, function(self, i)
  self.makers[rem(i, 64) < 2 and 1 + rem(i, 2) or 0](i)
  return i
end)

case("hundred_longs_read_back", function(_, i)
  local all = Longs(100)
  all[70] = i
  return all[70]
end)

case("hundred_longs_read_back_early", function(_, i)
  local all = Longs(100)
  all[7] = i
  return all[7]
end)

for _, index in ipairs { 95, 96 } do
  case("two_hundred_ints_read_back_at_" .. index, function(_, i)
    local all = vm.array(vm.i32)(200)
    all[index] = i
    return all[index]
  end)
end

case("fresh_plain_list_of_an_order", function(self, i)
  local list = it.ArrayList(Order).new()
  list:add(self.slots[band(i, 7)])
  return list:count()
end)

local descend
descend = typed({ Line, i32 }, i64, function(line, depth)
  if depth == 0 then return line.price end
  return descend(line, depth - 1) + 1
end)
case("recursion_of_four", function(_, i) return descend(Line { qty = 1, price = i }, 3) end)

case("one_order_stored_by_a_loop", function(self, i)
  local all, order = Orders(16), self.slots[band(i, 7)]
  for k = 0, 15 do all[k] = order end
  return all[3].price + all[12].qty
end)

---------------------------------------------------------------- factories of iterators
local Steps = vm.class("Steps", { slots = Orders, count = i32, first = i32, step = i32 })
local Stepper = vm.class("Stepper", { slots = Orders, stop = i32, at = i32, padding = i64, more = i64 })
Steps.iterator = typed({ Steps }, java.Iterator(Order), function(self)
  if self.count < 0 or self.first < 0 or self.step < 1 or self.first > self.count or self.step > self.count then
    error("illegal state")
  end
  return Stepper { slots = self.slots, at = self.first, stop = self.count + self.first * self.step }
end)
function Stepper:has_next() return self.at < self.stop end
function Stepper:next()
  self.at = self.at + 1
  return self.slots[band(self.at - 1, 7)]
end

for name, mask in pairs { factory_at_a_cool_site = 7, factory_at_a_rare_site = 127 } do
  case_with(name, { steps = Steps }, function(self)
    self.steps = Steps { slots = self.slots, count = 100, step = 1 }
  end, function(self, i)
    local sum = 0
    if band(i, mask) == 0 then
      for o in vm.each(self.steps) do sum = sum + o.price end
    end
    return sum
  end)
end

---------------------------------------------------------------- streams
local function tier(o) return Integer.of(o.customer.tier) end

case("stream_count", function(self, _) return self.orders:stream():count() end)
case("stream_filter_count", function(self, i)
  return self.orders:stream():filter(function(o) return o.qty > band(i, 7) end):count()
end)
case("stream_int_sum", function(self, _) return self.orders:stream():map_to_int(qty):sum() end)
case("stream_long_sum", function(self, _) return self.orders:stream():map_to_long(price):sum() end)
case("stream_three_stages", function(self, _)
  return self.orders:stream():filter(is_open):map(customer):map_to_int(function(c) return c.tier end):sum()
end)
case("stream_all_match", function(self, i)
  return self.orders:stream():all_match(function(o) return o.qty > band(i, 3) end) and 1 or 0
end)
case("stream_map_any_match", function(self, i)
  return self.orders:stream():map(customer):any_match(function(c) return c.tier == band(i, 3) end) and 1 or 0
end)
case("stream_for_each", function(self, i)
  self.orders:stream():for_each(function(o) self.table[o.qty] = i end)
  return self.table[1]
end)
case("stream_filter_for_each", function(self, i)
  self.orders:stream():filter(is_open):for_each(function(o) self.table[o.qty] = i end)
  return self.table[1]
end)
case("stream_first", function(self, _) return self.orders:stream():find_first():get().price end)
case("stream_filter_first", function(self, i)
  return self.orders:stream():filter(function(o) return o.qty > band(i, 3) end):find_first():get().price
end)
case("stream_max", function(self, _) return self.orders:stream():max(ByOrder.comparing_int(qty)):get().price end)
case("stream_filter_max", function(self, _)
  return self.orders:stream():filter(is_open):max(ByOrder.comparing_int(qty)):get().price
end)
case("stream_reduce", function(self, _)
  return self.orders:stream():map(function(o) return Long.of(o.price) end)
    :reduce(Long.of(0), function(a, b) return Long.of(a.value + b.value) end).value
end)
case("stream_map_list", function(self, _) return self.orders:stream():map(customer):to_list():size() end)
case("stream_page", function(self, _) return self.orders:stream():skip(2):limit(3):to_list():get(0).price end)
case("stream_limit_sum", function(self, _) return self.orders:stream():limit(3):map_to_long(price):sum() end)
case("stream_sorted_first", function(self, _)
  return self.orders:stream():sorted(ByOrder.comparing_int(qty)):find_first():get().price
end)
case("stream_distinct_count", function(self, _) return self.orders:stream():map(tier):distinct():count() end)
case("stream_flat_map_sum", function(self, _)
  return self.orders:stream():flat_map(function(o) return o.lines:stream() end):map_to_long(price):sum()
end)
case("stream_grouping_by", function(self, _) return self.orders:stream():grouping_by(tier):size() end)
case("stream_collect_list", function(self, _) return self.orders:stream():filter(is_open):collect_to_list():size() end)
case("stream_of_map_values", function(self, _) return self.by_id:values():stream():map_to_int(qty):sum() end)
case("range_sum", function(_, i) return java.int_range(0, 20 + band(i, 3)):sum() end)
case("range_filter_count", function(self, _)
  return java.int_range(0, 8):filter(function(k) return self.slots[k].open end):count()
end)
case("range_boxed_list", function(_, _) return java.int_range(0, 8):boxed():to_list():size() end)
