-- ArrayList(T), after Java's: every traversal makes a cursor object, unless the optimiser removes it.
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"

---@type fun(T: table): table
return vm.generic(function(T)
  -- A list that was given no capacity starts on an empty array of its own kind, and only that one grows straight to 10.
  local unsized = vm.statics({ array = vm.array(T) }, function(record) record.array = vm.array(T)(0) end)
  local function half_as_much_again(items)
    if items == unsized.array then return 10 end
    return #items + math.max(1, bit.rshift(#items, 1))
  end

  local List, Iterator = growable.list(type_name("ArrayList", T), T, half_as_much_again), protocols.Iterator(T)
  local Cursor = vm.class(type_name("ArrayListCursor", T), {
    list = List, index = vm.i32, last = vm.i32, version = vm.i32,
  })

  ---@param capacity? integer elements to make room for
  function List.new(capacity) return List { items = capacity and growable.room(T, capacity) or unsized.array } end
  vm.optional(1, List.new)
  vm.inline(List.new) -- it stands for two small constructors

  function List:iterator() return vm.as(Iterator, Cursor { list = self, last = -1, version = self.version }) end

  function Cursor:has_next()
    local list = self.list
    if self.version ~= list.version then error("the list changed while it was being iterated") end
    return self.index < list.size
  end

  function Cursor:next()
    local list, index = self.list, self.index
    if self.version ~= list.version then error("the list changed while it was being iterated") end
    if index >= list.size then error("next() on an iterator with no elements left") end
    local item = list.items[index]
    self.index, self.last = index + 1, index
    return item
  end

  ---Removes the element that next() last returned: the one change that a traversal survives.
  function Cursor:remove()
    if self.version ~= self.list.version then error("the list changed while it was being iterated") end
    if self.last < 0 then error("remove() needs a call of next() before it") end
    self.list:remove_at(self.last)
    self.index, self.last, self.version = self.last, -1, self.list.version
  end

  -- The sizes of the JDK's methods.
  vm.sized(9, List.iterator)
  vm.sized(20, Cursor.has_next)
  vm.sized(66, Cursor.next)
  vm.sized(68, Cursor.remove)
  return List
end)
