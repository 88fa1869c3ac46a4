-- The literal port of bench/peers/jvm/Sample.java. tests/models/sample_jvm.tsv has what JDK 21 and 25 allocate.
local vm = require "escapement"
local java = require "escapement.java"
local shop = require "shop"

local i32, i64, bool, str = vm.i32, vm.i64, vm.bool, vm.string
local typed, var, rem, band = vm.typed, vm.var, vm.rem, bit.band
local List, Map, Set, ArrayList, HashMap, HashSet = java.List, java.Map, java.Set, java.ArrayList, java.HashMap,
  java.HashSet
local Optional, Integer, Long = java.Optional, java.Integer, java.Long
local Ints, Longs, Strings = vm.array(i32), vm.array(i64), vm.array(str)
local G = vm.statics { published = vm.any }

local Ticket = vm.class("Ticket", {
  id = i32, priority = i32, owner = i32, opened = i64, title = str, labels = List(str),
})
Ticket.new = typed({ i32 }, Ticket, function(k)
  local self = Ticket {
    id = 5000 + k, priority = rem(k * 7, 5), owner = rem(k, 4), opened = 100000 + rem(k * 37, 12) * 1000,
    title = "ticket " .. k, labels = ArrayList(str).new(),
  }
  for n = 0, rem(k, 3) do self.labels:add("label" .. rem(k + n, 5)) end
  return self
end)
Ticket.get_priority = typed({ Ticket }, i32, function(self) return self.priority end)
Ticket.get_opened = typed({ Ticket }, i64, function(self) return self.opened end)
Ticket.get_title = typed({ Ticket }, str, function(self) return self.title end)
local ByTicket = java.Comparator(Ticket)

local Span = vm.class("Span", { from = i64, to = i64 })
Span.widen = typed({ Span, i64 }, Span, function(self, by) return Span { from = self.from - by, to = self.to + by } end)
Span.holds = typed({ Span, i64 }, bool, function(self, time) return time >= self.from and time < self.to end)

local Row = vm.class("Row", { id = i32, title = str })

local Cell = vm.class("Cell", { x = i32, y = i32 })
function Cell:hash() return 31 * self.x + self.y end
function Cell:equals(other) return self.x == other.x and self.y == other.y end

local Tally = vm.class("Tally", { count = i32, total = i64 })

local Rule = vm.interface("Rule", { score = vm.func({ Ticket, Span }, i32) })
local Urgent, Recent = vm.class("Urgent", {}), vm.class("Recent", {})
function Urgent:score(t, _) return t.priority > 2 and 5 or 0 end
function Recent:score(t, window) return window:holds(t.opened) and 3 or 0 end

local Countdown, Counter = vm.class("Countdown", { from = i32 }), vm.class("Counter", { left = i32 })
Countdown.iterator = typed({ Countdown }, java.Iterator(Integer), function(self)
  return Counter { left = self.from }
end)
function Counter:has_next() return self.left > 0 end
function Counter:next()
  self.left = self.left - 1
  return Integer.of(self.left + 1)
end

local function case_with(name, fields, init, op)
  fields.tickets, fields.by_title, fields.minutes = List(Ticket), Map(str, Ticket), Ints
  shop.case_with(name, fields, function(self)
    self.tickets, self.by_title, self.minutes = ArrayList(Ticket).new(), HashMap(str, Ticket).new(), Ints(20)
    for k = 0, 11 do self.tickets:add(Ticket.new(k)) end
    for t in vm.each(self.tickets) do self.by_title:put(t.title, t) end
    for k = 0, 19 do self.minutes[k] = rem(k * 53, 400) end
    init(self)
  end, op)
end

local function case(name, op) case_with(name, {}, function() end, op) end
local function pick(self, i) return self.tickets:get(rem(i, 12)) end

local label_at = typed({ Ticket, i32 }, Optional(str), function(t, index)
  return index < t.labels:size() and Optional(str).of(t.labels:get(index)) or Optional(str).empty()
end)

local count_where = typed({ List(Ticket), vm.func({ Ticket }, bool) }, i32, function(tickets, test)
  local count = 0
  for t in vm.each(tickets) do
    if test(t) then count = count + 1 end
  end
  return count
end)

local bounds = typed({ List(Ticket) }, Longs, function(tickets)
  local low, high = 0x7fffffffffffffffLL, 0
  for t in vm.each(tickets) do low, high = math.min(low, t.opened), math.max(high, t.opened) end
  return Longs { low, high }
end)

---------------------------------------------------------------- streams
case("open_rows", function(self, i)
  return self.tickets:stream():filter(function(t) return t.owner == band(i, 3) end)
    :map(function(t) return Row { id = t.id, title = t.title } end):to_list():size()
end)
case("oldest_three", function(self, i)
  return self.tickets:stream():sorted(ByTicket.comparing_long(Ticket.get_opened)):limit(3):to_list():get(rem(i, 3)).id
end)
case("distinct_labels", function(self, _)
  return self.tickets:stream():flat_map(function(t) return t.labels:stream() end):distinct():count()
end)
case("all_assigned", function(self, _)
  return self.by_title:values():stream():all_match(function(t) return t.owner >= 0 end) and 1 or 0
end)
case("longest_wait", function(self, i)
  return java.stream_of(self.minutes):filter(function(m) return m > band(i, 63) end):max():or_else(0)
end)
case("second_page", function(self, _)
  return self.tickets:stream():skip(4):limit(4):map_to_int(Ticket.get_priority):sum()
end)
case("owners_board", function(self, i)
  return self.tickets:stream():grouping_by(function(t) return Integer.of(t.owner) end)
    :get(Integer.of(band(i, 3))):size()
end)
case("squares_boxed", function(_, i)
  return java.int_range(0, 16):map(function(n) return n * n end):boxed():to_list():get(band(i, 15)).value
end)
case("most_urgent_title", function(self, _)
  return #self.tickets:stream():max(ByTicket.comparing_int(Ticket.get_priority)):map(Ticket.get_title):or_else("")
end)

---------------------------------------------------------------- collections
case("label_histogram", function(self, _)
  local counts = var(Map(str, Integer), HashMap(str, Integer).new())
  for t in vm.each(self.tickets) do
    for label in vm.each(t.labels) do counts:merge(label, Integer.of(1), Integer.sum) end
  end
  return counts:get("label2").value
end)
case("seen_owners", function(self, _)
  local seen, repeats = var(Set(Integer), HashSet(Integer).new()), 0
  for t in vm.each(self.tickets) do
    if not seen:add(Integer.of(t.owner)) then repeats = repeats + 1 end
  end
  return repeats
end)
case_with("tally_by_priority", { tallies = Map(Integer, Tally) }, function(self)
  self.tallies = java.TreeMap(Integer, Tally).new()
end, function(self, i)
  local t = pick(self, i)
  local tally = self.tallies:compute_if_absent(Integer.of(t.priority), function(_) return Tally() end)
  tally.count, tally.total = tally.count + 1, tally.total + t.opened
  return t.priority
end)
case("undo_stack", function(self, i)
  local undo, sum = java.ArrayDeque(Ticket).new(), 0
  for k = 0, 4 do undo:push(pick(self, i + k)) end
  while not undo:is_empty() do sum = sum + undo:pop().priority end
  return sum
end)
case_with("recently_viewed", { recent = Map(Integer, Ticket) }, function(self)
  self.recent = java.LinkedHashMap(Integer, Ticket).new()
end, function(self, i)
  local t = self.tickets:get(band(i, 7))
  self.recent:remove(Integer.of(t.id))
  self.recent:put(Integer.of(t.id), t)
  if self.recent:size() > 4 then self.recent:remove(self.recent:key_set():iterator():next()) end
  return t.owner
end)
case("defensive_copy", function(self, i)
  local labels = var(List(str), ArrayList(str).new(pick(self, i).labels))
  labels:add("triaged")
  return labels:size()
end)
case_with("visited_cells", { walls = Set(Cell) }, function(self)
  self.walls = HashSet(Cell).new()
  for k = 0, 9 do self.walls:add(Cell { x = k, y = rem(k * 3, 8) }) end
end, function(self, i)
  local blocked = 0
  for dx = -1, 1 do
    if self.walls:contains(Cell { x = band(i, 7) + dx, y = band(bit.arshift(i, 3), 7) }) then blocked = blocked + 1 end
  end
  return blocked
end)
case("titles_by_entry", function(self, i)
  local sum = 0
  for entry in vm.each(self.by_title:entry_set()) do
    if entry:get_value().owner == band(i, 3) then sum = sum + #entry:get_key() end
  end
  return sum
end)
case("allowed_states", function(self, i)
  return java.list_of(Strings { "label0", "label3", "label4" }):contains(pick(self, i).labels:get(0)) and 1 or 0
end)

---------------------------------------------------------------- optionals, boxes and lambdas
case("second_label", function(self, i) return #label_at(pick(self, i), 1):or_else("none") end)
case("urgent_if_known", function(self, i)
  return Optional(Ticket).of_nullable(self.by_title:get(pick(self, i).title))
    :filter(function(t) return t.priority > 1 end):is_present() and 1 or 0
end)
case("countdown_sum", function(_, i)
  local sum = 0
  for n in vm.each(Countdown { from = 200 + band(i, 3) }) do sum = sum + n.value end
  return sum
end)
case("count_with_predicate", function(self, i)
  local least = var(i32, band(i, 3))
  return count_where(self.tickets, function(t) return t.priority >= least end)
    + count_where(self.tickets, function(t) return t.owner == least end)
end)
case("timestamps_boxed", function(self, _)
  local times, sum = var(List(Long), ArrayList(Long).new()), 0
  for t in vm.each(self.tickets) do
    if t.priority > 1 then times:add(Long.of(t.opened)) end
  end
  for time in vm.each(times) do sum = sum + time.value end
  return sum
end)

---------------------------------------------------------------- strings
case("lookup_by_number", function(self, i) return self.by_title:get("ticket " .. rem(i, 12)).id end)
case("number_in_title", function(self, i)
  local title = pick(self, i).title
  return tonumber(title:substring(title:index_of(" ") + 1))
end)
case("labels_line", function(self, i)
  local line = java.StringBuilder.new()
  for label in vm.each(pick(self, i).labels) do line:append(label):append("; ") end
  G.published = line:to_string()
  return line:length()
end)
case("shouted_prefix", function(self, i) return pick(self, i).title:upper():starts_with("TICKET 1") and 1 or 0 end)

---------------------------------------------------------------- small objects
case_with("window_rules", { rules = List(Rule) }, function(self)
  self.rules = java.list_of(vm.array(Rule) { Urgent(), Recent() })
end, function(self, i)
  local window, score = Span { from = 102000, to = 106000 }:widen(i), 0
  for rule in vm.each(self.rules) do score = score + rule:score(pick(self, i), window) end
  return score
end)
case("two_results", function(self, _)
  local range = bounds(self.tickets)
  return range[1] - range[0]
end)
case("covering_span", function(self, _)
  local span = var(Span, nil)
  for t in vm.each(self.tickets) do
    if span == nil then
      span = Span { from = t.opened, to = t.opened + 1 }
    elseif not span:holds(t.opened) then
      span = Span { from = math.min(span.from, t.opened), to = math.max(span.to, t.opened + 1) }
    end
  end
  return span.to - span.from
end)
