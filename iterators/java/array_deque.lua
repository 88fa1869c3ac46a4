-- ArrayDeque(T): a ring buffer. One slot is always free, so `head == tail` means that it is empty.
local vm = require "escapement.language"
local bulk = require "escapement.bulk"
local collection = require "escapement.java.collection"
local interfaces = require "escapement.java.interfaces"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local bool, i32, func, sized = vm.bool, vm.i32, vm.func, vm.sized
local DEFAULT_CAPACITY, DOUBLES_BELOW = 16, 64

local slot_of = vm.inline(function(self, index)
  local slot = self.head + index
  return slot >= #self.items and slot - #self.items or slot
end)

local element_at = vm.inline(function(self, index) return self.items[slot_of(self, index)] end)

-- `size` is given because a ring that has just filled looks empty. As in the JDK, only the elements of a ring that
-- wraps move, and only those from the head on, which a cursor that is under way can tell.
local grow = sized(165, function(self, size, needed)
  local old = self.items
  local added = math.max(needed, #old < DOUBLES_BELOW and #old + 2 or vm.div(#old, 2))
  local items = support.copy(old, 0, #old, #old + added)
  if self.head + size >= #old then
    bulk.fill(items, self.head, #old - self.head)
    bulk.copy(old, self.head, items, self.head + added, #old - self.head)
    self.head = self.head + added
  end
  self.items = items
end)

local after = vm.inline(function(items, slot) return slot + 1 == #items and 0 or slot + 1 end)

-- Closes the gap at `index` from the nearer end, and says whether that was the tail.
local remove_at = sized(191, function(self, index)
  local size = self:size()
  if 2 * index < size - 1 then
    for to = index, 1, -1 do self.items[slot_of(self, to)] = element_at(self, to - 1) end
    self:poll_first()
    return false
  end
  for to = index, size - 2 do self.items[slot_of(self, to)] = element_at(self, to + 1) end
  self:poll_last()
  return true
end)

-- A deque has no version. It is known to have changed when a slot that should hold an element is empty.
local present_at = vm.inline(function(items, slot)
  local item = items[slot]
  if item == nil then error(support.CHANGED) end
  return item
end)

local function cursor_class(Deque, T)
  local Cursor = vm.class(type_name("DeqIterator", T), { source = Deque, slot = i32, left = i32, last = i32 })
  local define = support.definer(Cursor)
  define("has_next", 13, {}, bool, function(self) return self.left > 0 end)
  define("next", 66, {}, T, function(self)
    if self.left <= 0 then error(support.EXHAUSTED) end
    local items, slot = self.source.items, self.slot
    self.last, self.slot, self.left = slot, after(items, slot), self.left - 1
    return present_at(items, slot)
  end)
  define("remove", 36, {}, nil, function(self)
    if self.last < 0 then error(support.NOTHING_TO_REMOVE) end
    local source = self.source
    present_at(source.items, self.last)
    if remove_at(source, (self.last - source.head) % #source.items) then self.slot = self.last end
    self.last = -1
  end)
  return Cursor
end

local function spliterator_class(Deque, T)
  local advance = vm.inline(function(self, target)
    local items, slot = self.source.items, self.slot
    if slot == self.fence then return false end
    self.slot = after(items, slot)
    spliterators.give(target, present_at(items, slot))
    return true
  end)
  return spliterators.class("DeqSpliterator", T, { source = Deque, slot = i32, fence = i32 }, spliterators.SIZED, {
    bind = function(self) self.slot, self.fence = self.source.head, self.source.tail end,
    size = function(self) return self.source:size() end,
    rest = function(self, target)
      while advance(self, target) do end -- luacheck: ignore 563
      if self.source.tail ~= self.fence then error(support.CHANGED) end
    end,
    next = advance,
  })
end

local function check_element(item)
  if item == nil then error("an ArrayDeque cannot hold nil") end
end

local ArrayDeque = vm.generic(function(T)
  local Items = vm.array(T)
  local Deque = vm.class(type_name("ArrayDeque", T), { items = Items, head = i32, tail = i32 })
  local define = support.definer(Deque)

  local copy_from = sized(13, function(self, source) source:for_each(function(item) self:add_last(item) end) end)

  Deque.new = vm.optional(1, vm.inline(function(source)
    local overload = support.overload(vm.typeof(source))
    if overload == "absent" then return Deque { items = Items(DEFAULT_CAPACITY + 1) } end
    if overload == "number" then return Deque { items = Items(math.max(source, 0) + 1) } end
    local self = Deque { items = Items(source:size() + 1) }
    copy_from(self, source)
    return self
  end))

  define("size", 17, {}, i32, function(self)
    local size = self.tail - self.head
    return size < 0 and size + #self.items or size
  end)
  define("add_first", 51, { T }, nil, function(self, item)
    check_element(item)
    self.head = slot_of(self, #self.items - 1)
    self.items[self.head] = item
    if self.head == self.tail then grow(self, #self.items, 1) end
  end)
  define("add_last", 51, { T }, nil, function(self, item)
    check_element(item)
    self.items[self.tail] = item
    self.tail = after(self.items, self.tail)
    if self.head == self.tail then grow(self, #self.items, 1) end
  end)
  define("peek_first", 12, {}, T, function(self) return self.items[self.head] end)
  define("peek_last", 19, {}, T, function(self) return self.items[(self.tail > 0 and self.tail or #self.items) - 1] end)
  define("poll_first", 36, {}, T, function(self)
    local item = self.items[self.head]
    if item ~= nil then self.items[self.head], self.head = nil, slot_of(self, 1) end
    return item
  end)
  define("poll_last", 36, {}, T, function(self)
    local last = (self.tail > 0 and self.tail or #self.items) - 1
    local item = self.items[last]
    if item ~= nil then self.items[last], self.tail = nil, last end
    return item
  end)
  collection.deque(Deque, T)
  Deque.add = Deque.offer_last

  define("add_all", 50, { interfaces.Collection(T) }, bool, function(self, source)
    local size = self:size()
    local needed = size + source:size() + 1 - #self.items
    if needed > 0 then grow(self, size, needed) end
    copy_from(self, source)
    return self:size() > size
  end)

  define("remove", 86, { T }, bool, function(self, item)
    local index = self:index_of(item)
    if index >= 0 then remove_at(self, index) end
    return index >= 0
  end)
  Deque.remove = vm.overloads(Deque.remove_first, Deque.remove)
  define("remove_if", 99, { func({ T }, bool) }, bool, function(self, is_doomed)
    local size, tail = self:size(), self.tail
    local _, left = collection.sieve(self.items, self.head, size, is_doomed, false)
    if self.tail ~= tail then error(support.CHANGED) end
    self.tail = slot_of(self, left)
    return left < size
  end)
  collection.sifted(Deque, T, collection.sift_by_remove_if)
  define("clear", 26, {}, nil, function(self)
    while self:poll_last() ~= nil do end -- luacheck: ignore 563
  end)

  define("for_each", 93, { func({ T }) }, nil, function(self, action)
    local items, slot, tail = self.items, self.head, self.tail
    while slot ~= tail do
      action(present_at(items, slot))
      slot = after(items, slot)
    end
    if self.tail ~= tail then error(support.CHANGED) end
  end)

  local Spliterator, Cursor = spliterator_class(Deque, T), cursor_class(Deque, T)
  define("spliterator", 9, {}, spliterators.Spliterator(T), function(self) return Spliterator { source = self } end)

  collection.indexed(Deque, T, element_at)
  return collection.complete(Deque, T, function(self)
    return Cursor { source = self, slot = self.head, left = self:size(), last = -1 }
  end)
end)

return { ArrayDeque = ArrayDeque }
