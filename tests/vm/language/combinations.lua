-- Generators, inheritance, strings, closures and threads, used together.
local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"

local i32, String, Numbers = vm.i32, vm.string, it.Enumerable(vm.i32)

local function digits(source)
  local number = 0
  for digit in vm.each(source) do number = number * 10 + digit end
  return number
end

---------------------------------------------------------------- A hierarchy with generators and a method called `name`

local Node = vm.class("Node", {})
vm.methods(Node, { walk = vm.func({}, Numbers), name = vm.func({}, String), copy = vm.func({}, Node) })
function Node:name() return "node" end
function Node:copy() return self end

local Leaf = vm.class("Leaf", { value = i32 }, Node)
Leaf.walk = vm.generator({ Leaf }, Numbers, function(self) vm.yield(self.value) end)
Leaf.copy = vm.typed({ Leaf }, Leaf, function(self) return Leaf { value = self.value } end)

local Twin = vm.class("Twin", {}, Leaf)
function Twin:name() return "twin " .. Leaf.name(self) end
function Twin:copy() return Twin { value = self.value + 1 } end
Twin.walk = vm.generator({ Twin }, Numbers, function(self)
  for _ = 1, 2 do
    for value in vm.each(Leaf.walk(self)) do vm.yield(value) end
  end
end)

check.holds("a base call reaches an inherited method called name", function() assert(Twin():name() == "twin node") end)

local Gauge = vm.class("Gauge", {})
vm.methods(Gauge, { doubled = vm.func({ vm.u8 }, vm.u8), halved = vm.func({ vm.u8 }, i32) })
function Gauge:doubled(level) return 2 * level end
function Gauge:halved(level) return vm.div(level, 2) end

check.holds("a base call converts as the virtual call does", function()
  check.equal(Gauge.doubled(Gauge(), 150), 44)
  check.equal(Gauge.halved(Gauge(), 300), 22)
end)

check.returns("a call has the more exact result of its class's override", 78, function(n)
  return Leaf { value = n }:copy().value * 10 + vm.as(Leaf, Twin { value = n }):copy().value
end)

check.returns("a channel carries a class with a method called name", 77, function(n)
  local nodes = vm.channel(Node).new(0)
  local reader = vm.spawn(function() return digits(nodes:receive():walk()) end)
  nodes:send(Twin { value = n })
  return reader:join()
end)

check.returns("a function type is written in VM code", 77, function(n)
  local walk = vm.as(vm.func({}, Numbers), vm.bind(vm.as(Node, Twin { value = n }), "walk"))
  local read = vm.var(vm.func({ Numbers }, i32), digits)
  return read(walk())
end)

vm.extend(Node, { rank = function() return 1 end, depth = function() return 1 end })
vm.extend(Leaf, { rank = function() return 2 end })
vm.extend({ "walk" }, { rank = function() return 3 end, width = function() return 3 end })

check.returns("a subclass has the extensions of its nearest base", 213, function()
  return Twin():rank() * 100 + Twin():depth() * 10 + Twin():width()
end)

local words = vm.generator({ String }, it.Enumerable(String), function(text)
  for word in vm.each(text:split " ") do vm.yield(word) end
end)

check.holds("a generator is a sequence only of what it yields", function(n)
  local unknown = vm.as(vm.any, words("a " .. n))
  assert(not vm.is(Numbers, unknown) and not vm.is(it.Enumerable(Node), unknown))
  assert(vm.is(it.Enumerable(String), unknown) and vm.is(it.Enumerable(vm.any), unknown))
end)

---------------------------------------------------------------- Threads

check.holds("a thread gives constant text", function()
  assert(vm.spawn(function() return "done" end):join() == "done")
end)

check.returns("one variable holds threads of different functions", 8, function(n)
  local thread = vm.spawn(function() return n end)
  if n > 1 then thread = vm.spawn(function() return n + 1 end) end
  return thread:join()
end)

local function depth(left)
  if left == 0 then return 0 end
  return vm.spawn(function() return depth(left - 1) + 1 end):join()
end
check.returns("a function recurses through a thread's result", 7, depth)

local typed_depth
typed_depth = vm.typed({ i32 }, i32, function(left)
  local function deeper() return typed_depth(left - 1) + 1 end
  local total = vm.zero(vm.result_type(deeper))
  return left > 0 and total + vm.spawn(deeper):join() or total
end)
check.returns("a declared result serves when every path needs it", 7, function(n) return typed_depth(n) end)

local function serve(replies, number)
  replies:send(number)
  vm.spawn(function() serve(replies, number + 1) end)
  while true do vm.channel(i32).new(0):receive() end
end

check.returns("a function that never returns spawns itself", 123, function()
  local replies = vm.channel(i32).new(0)
  vm.spawn(function() serve(replies, 1) end)
  return replies:receive() * 100 + replies:receive() * 10 + replies:receive()
end)

---------------------------------------------------------------- Characters

check.holds("text of one character is a char beside an integer", function(n)
  local text = "é" .. n
  local first, last = text:char_at(0), text:char_at(1)
  assert(first == "é" and "é" == first and first ~= "e" and first ~= "éé")
  assert(last >= "0" and last <= "9")
  check.equal(last - "0", 7)
  check.equal(vm.array(vm.u16) { "a" }[0], 97)
end)

check.holds("constant text is stored as a string", function()
  assert(vm.stored_type "" == String and vm.stored_result_type(function() return "" end) == String)
end)

check.holds("a built-in is a function value", function(n)
  local show, larger = vm.as(vm.func({ i32 }, String), tostring), vm.as(vm.func({ i32, i32 }, i32), math.max)
  assert(show(larger(n, 9)) == "9" and vm.result_type(tonumber, String) == vm.i64)
end)

check.holds("a method of a literal is bound", function(n) assert(vm.bind("a7", "contains")(tostring(n))) end)

---------------------------------------------------------------- Closures of one expression in one variable

local function constant(value, _) return function() return value end end
local function pair(tens, ones) return function() return tens * 10 + ones end end

local function countdown(value, _)
  local function count(left) return left == 0 and value or count(left - 1) end
  return function(left) return count(left) end
end

check.returns("closures over an integer and an LL share a variable", 34, function(n)
  local f = pair(1, 2LL)
  if n > 1 then f = pair(3LL, 4) end
  return f()
end)

check.returns("closures from three specialisations share a variable", 10, function(n)
  local f = constant(n, 1)
  for _ = 1, 2 do f = constant(f() + 1, true) end
  if n > 1 then f = constant(f() + 1LL, "label") end
  return f()
end)

check.returns("closures from two specialisations share an array", 78, function(n)
  local first = countdown(n, 1)
  local both = vm.array(vm.typeof(first)) { first, countdown(n + 1, true) }
  return both[0](2) * 10 + both[1](3)
end)

---------------------------------------------------------------- Chunks with names of their own

local PRODUCT = "return function() return 1000000007 * 1000000007 % 10 end"
for _, name in ipairs { "@made_up.lua", "=made up", "made up" } do
  check.returns("literals are exact in the chunk " .. name, 9, assert(loadstring(PRODUCT, name))())
end
check.returns("literals are exact in a chunk that is read in pieces", 9, assert(load(PRODUCT:gmatch "..?"))())
check.returns("two chunks share a name", 1, assert(loadstring("return function() return 1 end", "=made up"))())
