-- The index is below another 32-bit number, so adding 1 cannot wrap, and narrowing the sum loses nothing.
local vm = require "escapement"
local Cursor = vm.class("Cursor", { index = vm.i32, size = vm.i32 })

local function run(cursor)
  local index = cursor.index
  if index < cursor.size then cursor.index = index + 1 end
  return cursor.size
end

vm.case("ranges", {
  setup = function() return Cursor { size = 3 } end,
  run = run,
  expect = { result = 3 },
})
