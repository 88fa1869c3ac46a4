-- Twenty functions and a program, written as for plain LuaJIT. LuaJIT's result is the expected one.
-- Run one case at a time: merge_options and recursive_generator are refused. See docs/tables.md.
local vm = require "escapement"

local function case(name, run)
  vm.case(name, { setup = function() return 12 end, run = run, expect = { result = run(12) } })
end

case("collatz_cache", function(n)
  local steps, longest = { [1] = 0 }, 0
  local function length(k)
    steps[k] = steps[k] or 1 + length(k % 2 == 0 and k / 2 or 3 * k + 1)
    return steps[k]
  end
  for k = 1, n * 3 do longest = math.max(longest, length(k)) end
  return longest
end)

case("anagrams", function(n)
  local groups, count = {}, 0
  for _, word in ipairs { "stop", "pots", "tops", "heap", "gc" .. n } do
    local letters = {}
    for i = 1, #word do letters[i] = word:sub(i, i) end
    table.sort(letters)
    local key = table.concat(letters)
    if not groups[key] then groups[key], count = {}, count + 1 end
    table.insert(groups[key], word)
  end
  return count * 10 + #groups.opst
end)

case("pascal", function(n)
  local row = { 1 }
  for _ = 1, n do
    local following = {}
    for i = 1, #row + 1 do following[i] = (row[i - 1] or 0) + (row[i] or 0) end
    row = following
  end
  return row[6]
end)

case("flood_fill", function(n)
  local picture, filled = { "..#..", ".##..", "#...#", "..#.." }, {}
  local function fill(x, y)
    local key = x .. "," .. y
    if filled[key] or not picture[y] or x < 1 or picture[y]:sub(x, x) ~= "." then return 0 end
    filled[key] = true
    return 1 + fill(x + 1, y) + fill(x - 1, y) + fill(x, y + 1) + fill(x, y - 1)
  end
  return fill(4, 1) * n
end)

case("reduce", function(n)
  local function reduce(list, f, start)
    local total = start
    for i = 1, #list do
      if total == nil then total = list[i] else total = f(total, list[i]) end
    end
    return total
  end
  local joined = reduce({ "a", "b", tostring(n) }, function(a, b) return a .. "/" .. b end)
  return reduce({ 3, n, 5 }, math.max) + reduce({ 1, 2 }, function(a, b) return a * b end, 10) + #joined
end)

local Fraction = {}
Fraction.__index = Fraction
local function gcd(a, b) return b == 0 and a or gcd(b, a % b) end
local function fraction(top, bottom)
  local common = gcd(top, bottom)
  return setmetatable({ top = top / common, bottom = bottom / common }, Fraction)
end
Fraction.__add = function(a, b) return fraction(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom) end
Fraction.__le = function(a, b) return a.top * b.bottom <= b.top * a.bottom end
Fraction.__tostring = function(f) return f.top .. "/" .. f.bottom end
local THREE = fraction(3, 1)

case("fractions", function(n)
  local sum = fraction(0, 1)
  for i = 1, n do
    if sum <= THREE then sum = sum + fraction(1, i) end
  end
  return #tostring(sum) + sum.top
end)

case("josephus", function(n)
  local circle, at = {}, 1
  for i = 1, n do circle[i] = i end
  while #circle > 1 do
    at = (at + 1) % #circle + 1
    table.remove(circle, at)
  end
  return circle[1]
end)

case("backwards_iterator", function(n)
  local function step(list, i)
    if i > 1 then return i - 1, list[i - 1] end
  end
  local function backwards(list) return step, list, #list + 1 end
  local text = ""
  for i, word in backwards { "x", "yy", "z" .. n } do text = text .. i .. word end
  return #text + text:byte(1)
end)

case("bank", function(n)
  local function account(balance)
    local function withdraw(amount)
      if amount > balance then return false, "short by " .. amount - balance end
      balance = balance - amount
      return true
    end
    return { withdraw = withdraw, balance = function() return balance end }
  end
  local mine, complaints = account(50), 0
  for i = 1, n do
    local ok, why = mine.withdraw(i)
    if not ok then complaints = complaints + #why end
  end
  return mine.balance() * 1000 + complaints
end)

case("histogram", function(n)
  local buckets, lines = {}, {}
  for i = 1, n * 10 do
    local bucket = math.floor(math.sin(i) * 3)
    buckets[bucket] = (buckets[bucket] or 0) + 1
  end
  for bucket = -3, 3 do lines[#lines + 1] = ("%2d %s"):format(bucket, string.rep("*", buckets[bucket] or 0)) end
  return #table.concat(lines, "\n")
end)

case("transpose", function(n)
  local function transpose(m)
    local result = {}
    for i, row in ipairs(m) do
      for j, x in ipairs(row) do
        result[j] = result[j] or {}
        result[j][i] = x
      end
    end
    return result
  end
  return transpose({ { 1, 2, 3 }, { 4, n, 6 } })[2][2] + #transpose({ { "a", "b" } })
end)

case("scheduler", function(n)
  local function task(steps)
    return coroutine.wrap(function()
      for i = 1, steps do coroutine.yield(i * steps) end
    end)
  end
  local ready, trace = { task(2), task(n), task(3) }, 0
  while #ready > 0 do
    local current = table.remove(ready, 1)
    local value = current()
    if value then
      trace = (trace * 3 + value) % 10007
      table.insert(ready, current)
    end
  end
  return trace
end)

case("quicksort", function(n)
  local function sort(list, low, high)
    low, high = low or 1, high or #list
    if low >= high then return list end
    local pivot, split = list[high], low
    for i = low, high - 1 do
      if list[i] < pivot then list[i], list[split], split = list[split], list[i], split + 1 end
    end
    list[split], list[high] = list[high], list[split]
    sort(list, low, split - 1)
    return sort(list, split + 1, high)
  end
  return sort({ 5, n, 1, 9, 3 })[4]
end)

local DEFAULTS = { retries = 3, timeout = 2.5, name = "job", verbose = false }

case("settings", function(n)
  local settings = setmetatable({ retries = n }, { __index = DEFAULTS })
  return settings.retries * settings.timeout + #settings.name + (settings.verbose and 100 or 0)
end)

case("merge_options", function(n)
  local merged = { retries = n }
  for key, value in pairs(DEFAULTS) do
    if merged[key] == nil then merged[key] = value end
  end
  return merged.retries * merged.timeout
end)

case("caesar", function(n)
  local out, text = {}, "Hello, heap"
  for i = 1, #text do
    local code = text:byte(i)
    local base = code >= 97 and code <= 122 and 97 or code >= 65 and code <= 90 and 65
    out[i] = string.char(base and (code - base + n) % 26 + base or code)
  end
  return table.concat(out):upper():reverse():byte(1)
end)

case("rate_limiter", function(n)
  local users, allowed = {}, 0
  for now = 1, n * 5 do
    local id = "u" .. now % 3
    local user = users[id] or { tokens = 2, last = now }
    users[id] = user
    user.tokens, user.last = math.min(2, user.tokens + (now - user.last) * 0.2), now
    if user.tokens >= 1 then user.tokens, allowed = user.tokens - 1, allowed + 1 end
  end
  return allowed
end)

case("tree_walk", function(n)
  local function grow(depth)
    local node = { weight = depth, children = {} }
    for i = 1, depth do node.children[i] = grow(depth - 1) end
    return node
  end
  local function walk(node, visit, level)
    visit(node, level)
    for _, child in ipairs(node.children) do walk(child, visit, level + 1) end
  end
  local sum = 0
  walk(grow(n / 3), function(node, level) sum = sum + node.weight * level end, 1)
  return sum
end)

case("recursive_generator", function(n)
  local function count_down(k)
    if k == 0 then return end
    coroutine.yield(k)
    count_down(k - 1)
  end
  local sum = 0
  for k in coroutine.wrap(function() count_down(n) end) do sum = sum + k end
  return sum
end)

case("curry", function(n)
  local function partial(f, first) return function(...) return f(first, ...) end end
  local function volume(a, b, c) return a * b * c end
  return partial(partial(volume, 2), n)(0.5)
end)

---------------------------------------------------------------- A lift simulation

local FLOORS, CAPACITY, DOOR_TIME, FLOOR_TIME = 9, 4, 2.5, 1.25

local Agenda = {}
Agenda.__index = Agenda

function Agenda.new() return setmetatable({ now = 0, events = {}, serial = 0 }, Agenda) end

function Agenda:after(delay, action)
  self.serial = self.serial + 1
  local event, at = { time = self.now + delay, serial = self.serial, action = action }, #self.events + 1
  while at > 1 and self.events[at - 1].time <= event.time do at = at - 1 end
  table.insert(self.events, at, event)
end

function Agenda:due()
  return function()
    local event = table.remove(self.events)
    if not event then return nil end
    self.now = event.time
    return event.action
  end
end

local function new_random(seed)
  return function(low, high)
    seed = (seed * 75 + 74) % 65537
    return low + seed % (high - low + 1)
  end
end

local function take_where(list, wanted, most)
  local taken, i = {}, 1
  while list[i] and #taken < (most or math.huge) do
    if wanted(list[i]) then taken[#taken + 1] = table.remove(list, i) else i = i + 1 end
  end
  return taken
end

local Lift = {}
Lift.__index = Lift

function Lift.new(name, building)
  return setmetatable({ name = name, building = building, floor = 1, state = "idle", riders = {}, stops = {} }, Lift)
end

function Lift:nearest_stop()
  local best
  for floor in pairs(self.stops) do
    local distance, least = math.abs(floor - self.floor), best and math.abs(best - self.floor)
    if not best or distance < least or (distance == least and floor < best) then best = floor end
  end
  return best
end

function Lift:open_doors()
  local building = self.building
  self.stops[self.floor] = nil
  for _, rider in ipairs(take_where(self.riders, function(r) return r.to == self.floor end)) do
    rider.arrived = building.agenda.now
    building:log("%s left %s", rider.name, self.name)
    table.insert(building.served, rider)
  end
  local queue = building.waiting[self.floor]
  for _, rider in ipairs(take_where(queue, function() return true end, CAPACITY - #self.riders)) do
    table.insert(self.riders, rider)
    self.stops[rider.to] = true
  end
  if #queue > 0 then
    local floor = self.floor
    building.agenda:after(10, function() building:call(floor) end)
  end
end

function Lift:step()
  local target = self:nearest_stop()
  if not target then
    self.state = "idle"
    return
  end
  local delay
  if target == self.floor then
    self:open_doors()
    self.state, delay = "loading", DOOR_TIME
  else
    self.floor = self.floor + (target > self.floor and 1 or -1)
    self.state, delay = "moving", FLOOR_TIME
  end
  self.building.agenda:after(delay, function() self:step() end)
end

local Building = {}
Building.__index = Building

function Building.new(...)
  local self = setmetatable({ agenda = Agenda.new(), waiting = {}, lifts = {}, served = {}, lines = {} }, Building)
  for floor = 1, FLOORS do self.waiting[floor] = {} end
  for i, name in ipairs { ... } do self.lifts[i] = Lift.new(name, self) end
  return self
end

function Building:log(format, ...)
  self.lines[#self.lines + 1] = string.format("%7.2f ", self.agenda.now) .. string.format(format, ...)
end

function Building:call(floor)
  local chosen, lowest = nil, math.huge
  for _, lift in ipairs(self.lifts) do
    local cost = math.abs(lift.floor - floor) + 2 * #lift.riders + (lift.state == "idle" and 0 or 3)
    if cost < lowest then chosen, lowest = lift, cost end
  end
  chosen.stops[floor] = true
  if chosen.state == "idle" then chosen:step() end
end

function Building:admit(rider)
  assert(rider.from ~= rider.to, "already there")
  if not self.waiting[rider.to] then error("no floor " .. rider.to) end
  rider.called = self.agenda.now
  table.insert(self.waiting[rider.from], rider)
  self:call(rider.from)
end

local function percentile(sorted, share) return sorted[math.max(1, math.ceil(#sorted * share))] end

case("lifts", function(n)
  local building, random, refused = Building.new("east", "west"), new_random(n), 0
  for i = 1, n * 4 do
    local rider = { name = "rider " .. i, from = random(1, FLOORS), to = random(1, FLOORS + 1) }
    building.agenda:after(random(0, 200) / 2, function()
      local ok, problem = pcall(building.admit, building, rider)
      if not ok then
        refused = refused + 1
        building:log("%s: %s", rider.name, problem)
      end
    end)
  end
  for action in building.agenda:due() do action() end

  local journeys = {}
  for i, rider in ipairs(building.served) do journeys[i] = rider.arrived - rider.called end
  table.sort(journeys)
  return percentile(journeys, 0.5) + percentile(journeys, 0.99) * 100 + refused * 1e5
    + #table.concat(building.lines) * 1e7
end)
