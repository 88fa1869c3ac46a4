-- .NET 10 puts a scratch array on the stack if it is small enough. One element more, and all of it is on the heap.
--   escapement explain scripts/array_limit.lua
local vm = require "escapement"

local Ints = vm.array(vm.i32)

local function case(length, bytes)
  vm.case("ints_" .. length, {
    options = { model = "net10" },
    setup = function() return 7 end,
    run = function(value)
      local cells = Ints(length)
      for i = 0, #cells - 1 do cells[i] = value end
      local sum = 0
      for cell in vm.each(cells) do sum = sum + cell end
      return sum
    end,
    -- These figures hold for the model's own limit.
    expect = function(_, row)
      return { result = 7 * length, bytes_per_op = not row.stack_limit and { net10 = bytes } or nil }
    end,
  })
end

case(128, 0)
case(129, 544)
