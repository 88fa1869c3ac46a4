-- List(T), after .NET's: its cursor is a struct, so it costs an object only when reached through Enumerable(T).
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"
local type_name = require "escapement.iterators.type_name"

---@type fun(T: table): table
return vm.generic(function(T)
  local List = growable.list(type_name("List", T), T, growable.doubled)
  local Cursor = vm.struct(type_name("ListCursor", T), { list = List, index = vm.i32, version = vm.i32, item = T })

  function List.new(capacity) return List { items = growable.room(T, capacity or 0) } end
  vm.inline(List.new)
  function List:iterator() return Cursor { list = self, version = self.version } end

  function Cursor:move_next()
    local list, index = self.list, self.index
    if self.version ~= list.version then error("the list changed while it was being iterated") end
    if index >= list.size then return false end
    self.item = list.items[index]
    self.index = index + 1
    return true
  end
  function Cursor:current() return self.item end
  function Cursor.dispose() end

  return List
end)
