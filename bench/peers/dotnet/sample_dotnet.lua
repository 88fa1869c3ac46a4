-- The literal port of bench/peers/dotnet/Sample.cs. tests/models/sample_dotnet.tsv has what .NET 8, 9 and 10 allocate.
-- `turn` cycles through 0..15, and the counts in `case` end every run on turn 7, whose result is the checksum.
local vm = require "escapement"
local net = require "escapement.dotnet"
local i32, i64, f64, bool, str, typed = vm.i32, vm.i64, vm.f64, vm.bool, vm.string, vm.typed
local Enumerable, List, Dictionary = net.Enumerable, net.List, net.Dictionary
local Ints, Strings, IntToInt = vm.array(i32), vm.array(str), vm.func({ i32 }, i32)

local Employee = vm.class("Employee", { id = i32, team = i32, age = i32, salary = i64, name = str, skills = List(i32) })
local Report = vm.class("Report", { team = i32, heads = i32, payroll = i64 })
local Reading = vm.struct("Reading", { sensor = i32, value = f64 })

local Interval = vm.class("Interval", { start = i32, stop = i32 })
Interval.intersect = typed({ Interval, Interval }, Interval, function(self, other)
  return Interval { start = math.max(self.start, other.start), stop = math.min(self.stop, other.stop) }
end)
Interval.length = typed({ Interval }, i32, function(self) return math.max(0, self.stop - self.start) end)

local IRule = vm.interface("IRule", { accepts = vm.func({ Employee }, bool) })
local MinimumAge, InTeam = vm.class("MinimumAge", { age = i32 }), vm.class("InTeam", { team = i32 })
MinimumAge.accepts = typed({ MinimumAge, Employee }, bool, function(self, e) return e.age >= self.age end)
InTeam.accepts = typed({ InTeam, Employee }, bool, function(self, e) return e.team == self.team end)

local Request = vm.class("Request", { page = i32, size = i32, archived = bool })
Request.with_page = typed({ Request, i32 }, Request, function(self, page)
  self.page = page
  return self
end)
Request.with_size = typed({ Request, i32 }, Request, function(self, size)
  self.size = size
  return self
end)

local Bag = vm.class("Bag", { items = Ints })
Bag.iterator = vm.generator({ Bag }, net.Enumerator(i32), function(self)
  local i = vm.var(i32, 0)
  while i < #self.items do
    vm.yield(self.items[i])
    i = i + 1
  end
end)

local Gate = vm.class("Gate", { holders = i32 })
local Lease = vm.class("Lease", { gate = Gate })
Gate.enter = typed({ Gate }, Lease, function(self)
  self.holders = self.holders + 1
  return Lease { gate = self }
end)
Lease.dispose = typed({ Lease }, nil, function(self) self.gate.holders = self.gate.holders - 1 end)

local Message = vm.class("Message", { sender = i32 })
local Ping, Payload = vm.class("Ping", {}, Message), vm.class("Payload", { size = i32 }, Message)

local G = vm.statics {
  staff = List(Employee), readings = vm.array(Reading), scores = Ints, stock = Dictionary(str, i32),
  friends = Dictionary(i32, List(i32)), backlog = Enumerable(i32), meetings = vm.array(Interval),
  inbox = vm.array(Message), lines = Strings, bag = Bag, gate = Gate, outbox = net.Queue(Message), turn = i32,
}

local function setup()
  G.staff, G.readings, G.scores = List(Employee).new(), vm.array(Reading)(10), Ints(20)
  G.friends, G.stock = Dictionary(i32, List(i32)).new(), Dictionary(str, i32).new()
  local names = Strings { "Ann", "Boris", "Chidi", "Dana", "Emil" }
  for i = 0, 14 do
    G.staff:add(Employee {
      id = i, team = i % 3, age = 22 + i * 7 % 40, salary = 3000 + i * 13 % 9 * 250, name = names[i % 5],
      skills = List(i32).new(Ints { i % 4, 4 + i % 3 }),
    })
  end
  for i = 0, 9 do G.readings[i] = Reading { sensor = i % 3, value = i * 1.5 } end
  for i = 0, 19 do G.scores[i] = i * 37 % 101 end
  for i = 0, 15 do G.friends:set(i, List(i32).new(Ints { (i + 1) % 16, (i + 5) % 16, (i + 6) % 16 })) end
  local parts, counts = Strings { "bolt", "nut", "washer", "screw", "rivet" }, Ints { 40, 3, 0, 12, 7 }
  for i = 0, 4 do G.stock:set(parts[i], counts[i]) end
  G.backlog, G.meetings, G.inbox = net.Queue(i32).new(G.scores), vm.array(Interval)(4), vm.array(Message)(8)
  for i = 0, 3 do G.meetings[i] = Interval { start = i * 5, stop = i * 5 + 3 } end
  for i = 0, 7 do
    G.inbox[i] = i % 3 == 0 and vm.as(Message, Ping { sender = i })
      or vm.as(Message, Payload { sender = i, size = i * 10 })
  end
  G.lines = Strings { "bolt=12", "screw=340", "nut=5", "rivet=77" }
  G.bag, G.gate, G.outbox = Bag { items = G.scores }, Gate(), net.Queue(Message).new(4)
end

local function case(name, checksum, body)
  local method = vm.noinline(typed({ i32 }, i64, body))
  vm.case(name, {
    setup = setup,
    run = function()
      local turn = G.turn
      G.turn = bit.band(turn + 1, 15)
      return method(turn)
    end,
    options = { warmup = 40008, ops = 1600 },
    expect = { result = checksum },
  })
end

case("team_payroll", 20750, function(turn)
  return G.staff:where(function(e) return e.team == turn % 3 end):sum(function(e) return e.salary end)
end)

case("best_paid_ids", 4, function(turn)
  local ids = G.staff:order_by_descending(function(e) return e.salary end):take(5)
    :select(function(e) return e.id end):to_list()
  return ids:get(turn % 5)
end)

case("team_reports", 20755, function(turn)
  local reports = G.staff:group_by(function(e) return e.team end):select(function(g)
    return Report { team = g:key(), heads = g:count(), payroll = g:sum(function(e) return e.salary end) }
  end):to_array()
  return reports[turn % 3].payroll + reports[0].heads
end)

case("distinct_skills", 14, function(turn)
  return G.staff:select_many(function(e) return e.skills end):distinct():count() + turn
end)

case("anyone_with_skill", 0, function(turn)
  local skill = vm.var(i32, turn % 8)
  return G.staff:any(function(e) return e.age > 30 and e.skills:contains(skill) end) and 1 or 0
end)

case("optional_filters", 4, function(turn)
  local query = vm.var(Enumerable(Employee), G.staff)
  if turn % 2 == 1 then query = query:where(function(e) return e.age > 30 end) end
  if turn % 4 == 3 then query = query:where(function(e) return e.team == 1 end) end
  return query:count()
end)

case("peak_reading", 10, function(turn)
  local sensor = vm.var(i32, turn % 3)
  return math.floor(G.readings:where(function(r) return r.sensor == sensor end)
    :select(function(r) return r.value end):max())
end)

case("score_steps", 20, function(turn)
  return G.scores:zip(G.scores:skip(1), function(a, b) return vm.as(i32, b - a) end)
    :count_if(function(step) return step > 0 end) + turn
end)

case("latest_scores", 274, function(turn)
  local total = turn
  for score in vm.each(G.scores:reverse():take(4)) do total = total + score end
  return total
end)

case("low_stock", 6, function(turn)
  local low = G.stock:where(function(item) return item.value < 10 end)
    :select(function(item) return item.key end):to_list()
  return #low:get(turn % low:count())
end)

case("payload_bytes", 197, function(turn) return G.inbox:of_type(Payload):sum(function(p) return p.size end) + turn end)

case("index_by_team", 4, function(turn)
  local teams = Dictionary(i32, List(Employee)).new()
  for employee in vm.each(G.staff) do
    local found, members = teams:try_get_value(employee.team)
    if not found then
      members = List(Employee).new()
      teams:set(employee.team, members)
    end
    members:add(employee)
  end
  return teams:get(turn % 3):get(1).id
end)

case("friends_of_friends", 6, function(turn)
  local found = net.HashSet(i32).new()
  for friend in vm.each(G.friends:get(turn)) do
    for other in vm.each(G.friends:get(friend)) do found:add(other) end
  end
  found:remove(turn)
  return found:count()
end)

case("median_score", 57, function(turn)
  local sorted = List(i32).new(G.scores)
  sorted:sort()
  return sorted:get(vm.div(sorted:count(), 2)) + turn
end)

case("nearest_in_age", 31, function(turn)
  local age = vm.var(i32, 25 + turn)
  local copy = G.staff:to_list()
  copy:sort(function(a, b) return math.abs(a.age - age) - math.abs(b.age - age) end)
  return copy:get(0).age
end)

case("backlog_total", 967, function(turn)
  local total = 0
  for item in vm.each(G.backlog) do
    if item > turn then total = total + item end
  end
  return total
end)

case("bag_total", 977, function(turn)
  local total = turn
  for item in vm.each(G.bag) do total = total + item end
  return total
end)

local batches = vm.generator({ Enumerable(i32), i32 }, Enumerable(List(i32)), function(items, size)
  local batch = List(i32).new(size)
  for item in vm.each(items) do
    batch:add(item)
    if batch:count() >= size then
      vm.yield(batch)
      batch = List(i32).new(size)
    end
  end
  if batch:count() > 0 then vm.yield(batch) end
end)

case("batch_heads", 188, function(turn)
  local total = turn
  for batch in vm.each(batches(G.scores, 8)) do total = total + batch:get(0) end
  return total
end)

local delays = vm.generator({ i64 }, Enumerable(i64), function(first)
  local delay = first
  while true do
    vm.yield(delay)
    delay = delay * 2
  end
end)

case("backoff_total", 1016, function(turn)
  return delays(turn + 1):take_while(function(d) return d < 1000 end):sum()
end)

case("parse_setting", 84, function(turn)
  local parts = G.lines[turn % 4]:split("=")
  return G.stock:get(parts[0]) + tonumber(parts[1])
end)

case("name_list", 29, function(turn)
  local text = net.StringBuilder.new()
  for employee in vm.each(G.staff) do
    if employee.team == turn % 3 then
      if text:length() > 0 then text:append(", ") end
      text:append(employee.name)
    end
  end
  return #text:to_string()
end)

case("badge_text", 8, function(turn)
  local employee = G.staff:get(turn % 15)
  local badge = employee.name:upper() .. " #" .. employee.id
  return #badge
end)

case("busy_minutes", 4, function(turn)
  local window = Interval { start = turn, stop = turn + 8 }
  local busy = 0
  for meeting in vm.each(G.meetings) do busy = busy + meeting:intersect(window):length() end
  return busy
end)

case("fluent_request", 175, function(turn)
  local request = Request():with_page(turn):with_size(25)
  return request.archived and 0 or request.page * request.size
end)

local count_accepted = typed({ IRule }, i32, function(rule)
  local count = vm.var(i32, 0)
  for i = 0, G.staff:count() - 1 do
    if rule:accepts(G.staff:get(i)) then count = count + 1 end
  end
  return count
end)

case("strategy_object", 8, function(turn) return turn < 0 and 0 or count_accepted(MinimumAge { age = 30 + turn }) end)

case("all_rules", 1, function(turn)
  local rules = vm.array(IRule) { MinimumAge { age = 25 }, InTeam { team = 1 } }
  for rule in vm.each(rules) do
    if not rule:accepts(G.staff:get(turn % 15)) then return 0 end
  end
  return 1
end)

case("leased_read", 58, function(turn)
  for _ in vm.using(G.gate:enter()) do -- luacheck: ignore 512
    return G.scores[turn] + G.gate.holders
  end
end)

local clamp_to = typed({ i32, i32 }, IntToInt, function(low, high)
  return function(value) return math.min(high, math.max(low, value)) end
end)

case("clamped_total", 821, function(turn)
  local clamp = clamp_to(turn, 60)
  local total = 0
  for score in vm.each(G.scores) do total = total + clamp(score) end
  return total
end)

local retry = typed({ i32, IntToInt }, i32, function(attempts, action)
  local attempt = vm.var(i32, 1)
  while true do
    local status = action(attempt)
    if status >= 0 or attempt == attempts then return status end
    attempt = attempt + 1
  end
end)

case("retried_call", 10, function(turn)
  local needed = vm.var(i32, turn % 4)
  local status = retry(3, function(attempt) return attempt >= needed and G.scores[attempt] or -1 end)
  return status < 0 and 500 or status
end)

case("post_and_pump", 64, function(turn)
  G.outbox:enqueue(turn % 4 == 0 and vm.as(Message, Ping { sender = turn })
    or vm.as(Message, Payload { sender = turn, size = 64 }))
  local total = 0
  while true do
    local found, message = G.outbox:try_dequeue()
    if not found then break end
    total = total + (vm.is(Payload, message) and vm.as(Payload, message).size or 1)
  end
  return total
end)
