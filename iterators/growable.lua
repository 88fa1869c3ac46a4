-- What List and ArrayList have in common: everything but their cursors and how fast they grow.
-- Invariants: slots from `size` on are zero, so they keep nothing alive; every change raises `version`.
local vm = require "escapement.language"

local growable = {}

---A record whose `array` is the empty array of `T` that new collections start on.
growable.empty = vm.generic(function(T)
  local Array = vm.array(T)
  return vm.statics({ array = Array }, function(record) record.array = Array(0) end)
end)

---A new array of `capacity` elements that starts with the first `count` of `items`.
function growable.resized(items, count, capacity)
  local copy = vm.typeof(items)(capacity)
  for index = 0, count - 1 do copy[index] = items[index] end
  return copy
end

---Closes the gap at `index` among the first `count` of `items`, which are of type `T`.
function growable.close_gap(T, items, count, index)
  for to = index, count - 2 do items[to] = items[to + 1] end
  items[count - 1] = vm.zero(T)
end

local is_constant = vm.generic(function(T) return T.kind == "constant" end)

---The capacity that a map's constructor was given, or `default`. `Map:new()` passes the type, which is none.
function growable.requested(capacity, default)
  if is_constant(vm.typeof(capacity)) then return default end
  if capacity < 0 then error("a map cannot have a capacity of %d", capacity) end
  return math.ceil(capacity)
end
vm.inline(growable.requested)

---.NET's growth: 4, then double.
function growable.doubled(capacity) return math.max(4, 2 * capacity) end

---A list class of `T` that lacks only `iterator`. `next_capacity` maps a full array's length to the next.
function growable.list(name, T, next_capacity)
  local Items, empty = vm.array(T), growable.empty(T)
  local List = vm.class(name, { items = Items, size = vm.i32, version = vm.i32 })

  local grow = vm.slow_path(function(list)
    list.items = growable.resized(list.items, list.size, next_capacity(list.size))
  end)

  local function check_index(list, index)
    if index < 0 or index >= list.size then error("index %d is outside a list of %d elements", index, list.size) end
  end

  ---@param capacity? integer elements to make room for
  function List.new(capacity)
    local length = capacity or 0
    if length < 0 then error("a list cannot have a capacity of %d", length) end
    if length == 0 then return List { items = empty.array } end
    return List { items = Items(length) }
  end
  vm.inline(List.new) -- it stands for two small constructors

  ---@return integer
  function List:count() return self.size end

  ---Appends `item`.
  function List:add(item)
    local size = self.size
    if size == #self.items then grow(self) end
    self.items[size] = item
    self.size, self.version = size + 1, self.version + 1
  end

  ---@param index integer from 0
  function List:get(index)
    check_index(self, index)
    return self.items[index]
  end

  ---@param index integer from 0
  function List:set(index, item)
    check_index(self, index)
    self.items[index] = item
    self.version = self.version + 1
  end

  ---Removes and returns the element at `index`; those after it move down.
  ---@param index integer from 0
  function List:remove_at(index)
    local item = self:get(index)
    growable.close_gap(T, self.items, self.size, index)
    self.size, self.version = self.size - 1, self.version + 1
    return item
  end

  ---Removes and returns the last element.
  function List:pop()
    if self.size == 0 then error("pop() on an empty list") end
    return self:remove_at(self.size - 1)
  end

  ---Removes every element and keeps the capacity.
  function List:clear()
    for index = 0, self.size - 1 do self.items[index] = vm.zero(T) end
    self.size, self.version = 0, self.version + 1
  end

  return List
end

return growable
