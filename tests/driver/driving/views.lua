-- pairs and tostring show what a handle holds.
local vm = require "escapement"
local fails = require "support.fails"

local rt = vm.runtime { no_native = true }

local function members(handle)
  local parts = {}
  for key, value in pairs(handle) do parts[#parts + 1] = key .. "=" .. tostring(value) end
  table.sort(parts)
  return table.concat(parts, " ")
end

local function shows(handle, text) assert(tostring(handle) == text, tostring(handle)) end

local Animal = vm.class("Animal", { name = vm.string })
local Dog = vm.class("Dog", { age = vm.i32, friend = Animal }, Animal)
local dog = rt:call(function() return Dog { name = "Rex\n", age = 3 } end)
assert(members(dog) == "age=3 friend=nil name=Rex\n")
shows(dog, 'Dog { age = 3, friend = nil, name = "Rex\\n" }')
dog.friend, dog.name = dog, ("é"):rep(100)
shows(dog, ('Dog { age = 3, friend = Animal, name = "%s"... }'):format(("é"):rep(40)))

local Ints = vm.array(vm.i32)
assert(members(rt:call(function() return Ints { 5, 6 } end)) == "0=5 1=6")
shows(rt:call(function() return Ints(1000000) end), tostring(Ints) .. " { 0, 0, 0, 0, 0, 0, 0, 0, ... }")
assert(members(rt:call(function() return { x = 1, y = "a" } end)) == "x=1 y=a")
assert(members(rt:call(function() return { 7, 8 } end)) == "1=7 2=8")

-- More keys than a runtime has room for functions.
local counts = rt:call(function() return vm.as(vm.table(vm.string, vm.i32), {}) end)
counts.a, counts["b c"] = 1, 2
assert(members(counts) == "a=1 b c=2" and counts.absent == nil)
for i = 1, 21000 do counts["key" .. i] = i end
assert(counts.key777 == 777)

local unknown = rt:call(function(x) return vm.as(vm.any, x) end, dog)
shows(unknown, "handle to any")
fails("pairs needs a handle whose type has fields", pairs, unknown)
fails("table expected", pairs, 1)
assert(rt:call(function()
  local sum = 0
  for _, n in pairs { 1, 2 } do sum = sum + n end
  return sum
end) == 3)
rt:close()
fails("closed", pairs, dog)
