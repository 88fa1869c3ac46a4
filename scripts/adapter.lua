-- A factory wraps one cursor in another. Whether the two cost anything depends on whether the factory is inlined.
--   escapement explain scripts/adapter.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local Integer = it.Integer
local List, Iterator = it.ArrayList(Integer), it.Iterator(Integer)

-- Yields the even numbers of another cursor. It has to read ahead to know whether there is one more.
local Evens = vm.class("Evens", { source = Iterator, ahead = Integer })
function Evens:has_next()
  while not self.ahead and self.source:has_next() do
    local number = self.source:next()
    if number.value % 2 == 0 then self.ahead = number end
  end
  return self.ahead ~= nil
end
function Evens:next()
  local number = self.ahead
  self.ahead = nil
  return number
end

local function evens(list) return Evens { source = list:iterator() } end
local evens_out_of_line = vm.noinline(function(list) return evens(list) end)

local function case(name, factory, bytes)
  vm.case(name, {
    options = { model = "jdk25" },
    setup = function()
      local list = List.new()
      for i = 0, 7 do list:add(Integer.of(i)) end
      return list
    end,
    run = function(list)
      local cursor, sum = factory(list), 0
      while cursor:has_next() do sum = sum + cursor:next().value end
      return sum
    end,
    -- Boehm widens the JDK's references, and with them its objects.
    expect = function(_, row)
      return { result = 12, bytes_per_op = not row.gc:find "boehm" and { jdk21 = bytes, jdk25 = bytes } or nil }
    end,
  })
end

case("factory_inlined", evens, 0)
case("factory_not_inlined", evens_out_of_line, 56)
