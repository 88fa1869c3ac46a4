-- What the collections that live in one array have in common, and all that List and ArrayList share.
-- Invariants: slots from `size` on are zero, so they keep nothing alive; every change raises `version`.
local vm = require "escapement.language"
local bulk = require "escapement.bulk"
local front = require "escapement.front"
local array_cursors = require "escapement.iterators.array_cursor"

local growable = {}

---A record whose `array` is the empty array of `T` that new collections start on.
growable.empty = vm.generic(function(T) return array_cursors(vm.array(T)).shared end)

---An array of `length` elements of `T`: the shared one, if that is 0.
function growable.array(T, length)
  if length == 0 then return growable.empty(T).array end
  return vm.array(T)(length)
end
vm.inline(growable.array)

---Copies `count` elements. The two stretches may overlap.
function growable.copy(source, from, target, to, count)
  if bulk.alike(source, target) then return bulk.copy(source, from, target, to, count) end
  for offset = 0, count - 1 do target[to + offset] = source[from + offset] end
end

---A new array of `capacity` elements that starts with the first `count` of `items`.
function growable.resized(items, count, capacity)
  local copy = vm.typeof(items)(capacity)
  bulk.copy(items, 0, copy, 0, count)
  return copy
end

---Zeroes the elements from `from` up to `to`, which is excluded.
function growable.clear(items, from, to)
  if from < to then bulk.fill(items, from, to - from) end
end

---Reverses `count` of `items`, from the index `from` on, or from the start.
function growable.reverse(items, count, from)
  local low = from or 0
  local high = low + count - 1
  for step = 0, vm.div(count, 2) - 1 do
    items[low + step], items[high - step] = items[high - step], items[low + step]
  end
end

---Traps unless `count` elements from `index` on are among the first `size`.
function growable.check_stretch(size, index, count)
  if index < 0 or count < 0 or count > size - index then
    error("index %d with a count of %d is out of bounds", index, count)
  end
end
vm.inline(growable.check_stretch)

---Closes the gap at `index` among the first `count` of `items`, which are of type `T`.
function growable.close_gap(T, items, count, index)
  if index < count - 1 then bulk.copy(items, index + 1, items, index, count - 1 - index) end
  items[count - 1] = vm.zero(T)
end

---The capacity that a map's constructor was given.
function growable.requested(capacity)
  if capacity < 0 then error("a map cannot have a capacity of %d", capacity) end
  return math.ceil(capacity)
end
vm.inline(growable.requested)

---The array that a list's constructor makes for `capacity` elements.
function growable.room(T, capacity)
  if capacity < 0 then error("a list cannot have a capacity of %d", capacity) end
  return growable.array(T, capacity)
end
vm.inline(growable.room)

---.NET's growth: 4, then double.
function growable.doubled(items) return math.max(4, 2 * #items) end

---A list class of `T` that lacks only `new` and `iterator`. `next_capacity` maps a full array to the next one's length.
function growable.list(name, T, next_capacity)
  local List = front.role("indexed", vm.class(name, { items = vm.array(T), size = vm.i32, version = vm.i32 }))

  local grow = vm.slow_path(function(list)
    list.items = growable.resized(list.items, list.size, next_capacity(list.items))
  end)

  local function check_index(list, index)
    if index < 0 or index >= list.size then error("index %d is outside a list of %d elements", index, list.size) end
  end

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
    bulk.fill(self.items, 0, self.size)
    self.size, self.version = 0, self.version + 1
  end

  return List
end

return growable
