-- A loop asks only that its cursor has the right methods, so a struct will do. Its dispose() still runs.
--   escapement explain scripts/struct_cursor.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local G = vm.statics { open_cursors = vm.i32 }

local function cursor_type(declare, name)
  local Cursor = declare(name, { position = vm.i32, stop = vm.i32 })
  function Cursor.open(stop)
    G.open_cursors = G.open_cursors + 1
    return Cursor { position = -1, stop = stop }
  end
  function Cursor:move_next()
    self.position = self.position + 1
    return self.position < self.stop
  end
  function Cursor:current() return self.position end
  function Cursor.dispose() G.open_cursors = G.open_cursors - 1 end
  return Cursor
end

local ClassCursor, ClassRange = cursor_type(vm.class, "ClassCursor"), vm.class("ClassRange", { count = vm.i32 })
function ClassRange:iterator() return vm.as(it.Enumerator(vm.i32), ClassCursor.open(self.count)) end

local StructCursor, StructRange = cursor_type(vm.struct, "StructCursor"), vm.class("StructRange", { count = vm.i32 })
function StructRange:iterator() return StructCursor.open(self.count) end

local function sum_all(range)
  local sum = 0
  for x in vm.each(range) do sum = sum + x end
  return sum
end

local function find_five(range)
  for x in vm.each(range) do
    if x == 5 then return x end
  end
  return -1
end

local function case(name, Range, traverse, result, bytes)
  vm.case(name, {
    options = { model = { "net9", "net10" } },
    setup = function() return Range { count = 8 } end,
    run = function(range)
      local found = traverse(range)
      assert(G.open_cursors == 0, "the loop did not dispose of its cursor")
      return found
    end,
    expect = { result = result, bytes_per_op = bytes },
  })
end

case("class_cursor", ClassRange, sum_all, 28, { net9 = 24, net10 = 0 })
case("struct_cursor", StructRange, sum_all, 28, 0)
case("struct_cursor_left_early", StructRange, find_five, 5, 0)
