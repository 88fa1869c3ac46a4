-- Makes every array an Enumerable, as in .NET: through a class cursor, of which all empty arrays share one.
local vm = require "escapement.language"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"

local cursors_of = vm.generic(function(Array)
  local Cursor = vm.class(type_name("ArrayCursor", Array.element), { array = Array, index = vm.i32, stop = vm.i32 })

  -- Writes nothing at the end, so the shared cursor never changes.
  function Cursor:move_next()
    local index = self.index + 1
    if index >= self.stop then return false end
    self.index = index
    return true
  end
  function Cursor:current() return self.array[self.index] end
  function Cursor.dispose() end

  return {
    Cursor = Cursor,
    Enumerator = protocols.Enumerator(Array.element),
    shared = vm.statics({ array = Array, empty = Cursor }, function(record)
      record.array = Array(0)
      record.empty = Cursor { array = record.array, index = -1 }
    end),
  }
end)

vm.array_methods(function(Array)
  function Array:iterator()
    local cursors = cursors_of(Array) -- asked for here, so that only arrays that are enumerated get cursor types
    if #self == 0 then return vm.as(cursors.Enumerator, cursors.shared.empty) end
    return vm.as(cursors.Enumerator, cursors.Cursor { array = self, index = -1, stop = #self })
  end
end)

return cursors_of
