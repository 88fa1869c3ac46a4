-- Three ways for a Java iterator to reach the heap, beside the loop in which it does not.
--   escapement explain scripts/escapes.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local List, Supplier = it.ArrayList(it.Integer), vm.func({}, vm.i64)
local G = vm.statics { kept = vm.any }

local function case(name, bytes, run)
  vm.case(name, {
    options = { model = "jdk25" },
    setup = function()
      local list = List.new()
      for i = 0, 7 do list:add(it.Integer.of(i)) end
      return list
    end,
    run = run,
    -- Boehm widens the JDK's references, and with them its objects.
    expect = function(_, row)
      return { result = 28, bytes_per_op = not row.gc:find "boehm" and { jdk21 = bytes, jdk25 = bytes } or nil }
    end,
  })
end

local function drain(cursor)
  local sum = 0
  while cursor:has_next() do sum = sum + cursor:next().value end
  return sum
end
local drain_out_of_line = vm.noinline(function(cursor) return drain(cursor) end)

case("no_escape", 0, function(list) return drain(list:iterator()) end)

case("escape_by_static", 32, function(list)
  local cursor = list:iterator()
  G.kept = cursor
  return drain(cursor)
end)

case("escape_by_lambda", 48, function(list)
  local cursor = list:iterator()
  local walk = vm.as(Supplier, function() return drain(cursor) end)
  G.kept = walk
  return walk()
end)

case("escape_by_call", 32, function(list) return drain_out_of_line(list:iterator()) end)
