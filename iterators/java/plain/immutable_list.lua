-- ImmutableList(T), after Java's List.of: it owns a copy of its elements, so its cursor checks no version.
local vm = require "escapement.language"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"

---@type fun(T: table): table
return vm.generic(function(T)
  local name = type_name("ImmutableList", T)
  local Items, Iterator = vm.array(T), protocols.Iterator(T)
  local List = vm.class(name, { items = Items })
  -- Java's cursor has a flag that says whether it may walk backwards. Ours never does, but it has the same size.
  local Cursor = vm.class(type_name("ImmutableListCursor", T), {
    items = Items, index = vm.i32, stop = vm.i32, two_way = vm.bool,
  })

  ---A list of the elements that `array` holds now.
  function List.of(array)
    local items = Items(#array)
    for index = 0, #array - 1 do items[index] = array[index] end
    return List { items = items }
  end

  ---@return integer
  function List:count() return #self.items end

  ---@param index integer from 0
  function List:get(index) return self.items[index] end

  function List:iterator() return vm.as(Iterator, Cursor { items = self.items, stop = #self.items }) end

  function Cursor:has_next() return self.index ~= self.stop end

  function Cursor:next()
    local index = self.index
    if index >= self.stop then error("next() on an iterator with no elements left") end
    local item = self.items[index]
    self.index = index + 1
    return item
  end

  return List
end)
