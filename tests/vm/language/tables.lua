-- Lua's own tables, iterators, varargs and nil numbers. LuaJIT runs the same functions, and gives the results.
local vm = require "escapement"
local check = require "check"
local like_lua, mix = check.like_lua, check.mix

like_lua("a list filled backwards", function(n)
  local list = {}
  for i = n * 30, 1, -1 do list[i] = i * i end
  local hash = #list
  for i, x in ipairs(list) do hash = mix(hash, i + x) end
  return hash
end)

like_lua("sparse, zero, negative and fractional keys", function(n)
  local map, sum = {}, 0
  for i = -n, n do map[i * 1000], map[i / 2] = i, i + 0.5 end
  for key, value in pairs(map) do sum = sum + key * value end
  return sum + (map[0.25] or 100) + map[1]
end)

like_lua("removing while walking", function(n)
  local map, count = {}, 0
  for i = 1, n * 9 do map["k" .. i] = i end
  for key, value in pairs(map) do
    if value % 3 == 0 then map[key] = nil end
  end
  local key, value = next(map)
  while key do count, key, value = count + value, next(map, key) end
  return count + (next({}) == nil and 1 or 0)
end)

like_lua("false is a value, and nil is none", function(n)
  local flags, hash = { true, false, n > 0 }, 0
  for i = 1, 4 do hash = mix(hash, flags[i] == nil and 1 or flags[i] == false and 2 or 3) end
  return hash + #flags
end)

like_lua("a list with fields", function(n)
  local stack = { name = "s", 10, 20 }
  stack[#stack + 1], stack.depth = n, 3
  table.insert(stack, 2, 5)
  return table.remove(stack) * 1000 + table.remove(stack, 1) + #stack + stack.depth + #stack.name
end)

like_lua("equal elements are sorted as LuaJIT sorts them", function(n)
  local list, hash = {}, 0
  for i = 1, n * 20 do list[i] = { rank = i * 7 % 5, id = i } end
  table.sort(list, function(a, b) return a.rank < b.rank end)
  for _, item in ipairs(list) do hash = mix(hash, item.id) end
  return hash
end)

local Stack = {}
Stack.__index = Stack
function Stack.new() return setmetatable({ items = {}, size = 0 }, Stack) end
function Stack:push(x) self.size = self.size + 1; self.items[self.size] = x end
function Stack:pop() self.size = self.size - 1; return table.remove(self.items) end

like_lua("each call of a factory has its own element type", function(n)
  local numbers, words = Stack.new(), Stack.new()
  numbers:push(n)
  words:push("word")
  return numbers:pop() + #words:pop()
end)

local Money = { cents = 0, rate = 2 }
Money.__index = Money
local function money(cents) return setmetatable({ cents = cents }, Money) end
function Money.__eq(a, b) return a.cents == b.cents end
function Money.__lt(a, b) return a.cents < b.cents end
function Money.__unm(a) return money(-a.cents) end
function Money.__mul(k, a) return money(k * a.cents) end
function Money.__call(a, k) return a.cents + k end
function Money.__concat(a, text) return a.cents .. text end
function Money.__tostring(a) return "$" .. a.cents end

like_lua("metamethods", function(n)
  local a, b, hash = money(n), money(7), 0
  for _, holds in ipairs { a == b, a ~= -b, a < 2 * b, a <= b, a > b, rawequal(a, b), getmetatable(a) == Money } do
    hash = mix(hash, holds and 1 or 0)
  end
  if n > 0 then b.rate = 5 end
  return hash + a(1) + #(a .. "c") + #tostring(a) + a.rate * 10 + b.rate
end)

local Base = {}
function Base:new(size)
  self.__index = self
  return setmetatable({ size = size }, self)
end
function Base:area() return self.size * self:sides() end
local Square = setmetatable({ sides = function() return 4 end }, { __index = Base })

like_lua("inheritance", function(n) return Square:new(n):area() end)

like_lua("an index function", function(n)
  local squares = setmetatable({}, { __index = function(_, key) return key * key end })
  squares[2] = -1
  return squares[n] + squares[2]
end)

local ITEMS = { { name = "ash", price = 3 }, { name = "elm", price = 4.5, tags = { "soft" } } }
local COLOURS = { red = 1, green = 2 }

like_lua("tables of the body", function(n)
  local sum = 0
  for i, item in ipairs(ITEMS) do sum = sum + item.price * i + (item.tags and #item.tags[1] or 0) end
  for name, code in pairs(COLOURS) do sum = sum + #name * code end
  return sum + (ITEMS[n % 2 + 1] == ITEMS[2] and 100 or 0) + (COLOURS[n > 0 and "green" or "blue"] or 0)
end)

like_lua("functions that meet", function(n)
  local steps, f = {}, function(x) return x end
  for i = 1, n do
    local before = f
    f = i % 2 == 0 and function(x) return before(x) + i end or function(x) return before(x) * 2 end
    steps[i] = f
  end
  return steps[n](1) + steps[2](1)
end)

local function pick(index, ...) return (select(index, ...)) or 0 end
local function rest(_, ...) return ... end

like_lua("varargs", function(n)
  local a, b, c = unpack({ rest(1, 2, n) })
  return pick(n - 5, 10, 20, 30) + pick(-1, 1, 2) + pick(n, 1) + a * b + (c or 1000) + select("#", rest(nil, nil))
end)

local function size_of(x)
  if type(x) == "number" then return x end
  if type(x) == "nil" then return -1 end
  return #x
end

like_lua("type decides a branch", function(n)
  local none = ({ 1 })[n]
  return size_of(n) + size_of("ab" .. n) + size_of({ 1, 2 }) + (type(none) == "nil" and 100 or 0) + #tostring(none)
end)

local Counts = vm.table(vm.string, vm.i64)
local Shelf = vm.class("Shelf", { counts = Counts })

check.returns("a declared table", 9, function(n)
  local shelf = Shelf { counts = { nails = 2 } }
  shelf.counts["size" .. n] = n
  return shelf.counts.nails + shelf.counts.size7
end)

vm.case("run fills a table that setup made", {
  setup = function() return { seen = {} } end,
  run = function(state)
    state.seen.last, state.count = 0.5, 2
    return state.seen.last + state.count
  end,
  expect = { result = 2.5 },
})

like_lua("false stands for nothing yet", function(n)
  local found, small = false, n < 3 and { size = n }
  for i = 1, 10 do
    if i == n then found = i end
  end
  return (found and found * 10 or -1) + (small and small.size or 2)
end)

local Account = { balance = 100 }
function Account:new(fields)
  fields = fields or {}
  fields.opening = fields.balance or -1
  self.__index = self
  return setmetatable(fields, self)
end

like_lua("the callee gives a new table its metatable", function(n)
  local given, usual = Account:new { balance = n }, Account:new { id = 2 }
  return given.balance + given.opening * 1000 + usual.balance + usual.opening + Account:new().balance
end)

like_lua("unpack fills parameters, and feeds math.max", function(n)
  local function weigh(a, b, c) return a * 100 + b * 10 + (c or 5) end
  local list = { 1, n }
  return weigh(unpack(list)) + math.max(3, unpack(list)) * 1000
end)

local Names = {}
Names.__index = Names
function Names:size() return #self end

like_lua("a list with a metatable", function(n)
  local names = setmetatable({}, Names)
  for i = 1, n do names[i] = "n" .. i end
  return names:size() + (names[n + 1] and 100 or 0)
end)
