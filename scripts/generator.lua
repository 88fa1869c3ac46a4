-- One filter over a list, twice: as a generator, and as a struct cursor written out by hand.
--   escapement explain scripts/generator.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local IntList, Ints = it.List(vm.i32), it.Enumerable(vm.i32)

local generated_evens = vm.generator({ IntList }, Ints, function(list)
  for x in vm.each(list) do
    if x % 2 == 0 then vm.yield(x) end
  end
end)

-- What a generator keeps in its object, this keeps in fields that you name.
local Evens = vm.struct("Evens", { list = IntList, index = vm.i32 })
function Evens:iterator() return self end
function Evens:current() return self.list:get(self.index) end
function Evens:move_next()
  repeat self.index = self.index + 1 until self.index == self.list:count() or self:current() % 2 == 0
  return self.index < self.list:count()
end

local function struct_evens(list) return Evens { list = list, index = -1 } end

local function fill()
  local list = IntList.new()
  for i = 0, 7 do list:add(i) end
  return list
end

local function case(name, evens, bytes)
  vm.case(name, {
    options = { model = { "native", "net8", "net10" } },
    setup = fill,
    run = function(list)
      local sum = 0
      for x in vm.each(evens(list)) do sum = sum + x end
      return sum
    end,
    expect = { result = 12, bytes_per_op = bytes },
  })
end

case("generator", generated_evens, { native = 0, net8 = 72, net10 = 72 })
case("struct_cursor", struct_evens, 0)
