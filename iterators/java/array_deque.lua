-- ArrayDeque(T): a ring buffer. One slot is always free, so `head == tail` means that it is empty.
local vm = require "escapement.language"
local collection = require "escapement.java.collection"
local interfaces = require "escapement.java.interfaces"
local list = require "escapement.java.list"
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

-- `size` is given because a ring that has just filled looks empty.
local grow = sized(165, function(self, size, needed)
  local length = #self.items
  local jump = length < DOUBLES_BELOW and length + 2 or vm.div(length, 2)
  local items = vm.typeof(self.items)(length + math.max(needed, jump))
  for index = 0, size - 1 do items[index] = element_at(self, index) end
  self.items, self.head, self.tail = items, 0, size
end)

local function check_element(item)
  if item == nil then error("an ArrayDeque cannot hold nil") end
end

local ArrayDeque = vm.generic(function(T)
  local Items = vm.array(T)
  local Deque = vm.class(type_name("ArrayDeque", T), { items = Items, head = i32, tail = i32 })
  local define = support.definer(Deque)

  local copy_from = sized(13, function(self, source) source:for_each(function(item) self:add_last(item) end) end)

  Deque.new = vm.inline(function(source)
    local overload = support.overload(vm.typeof(source))
    if overload == "absent" then return Deque { items = Items(DEFAULT_CAPACITY + 1) } end
    if overload == "number" then return Deque { items = Items(math.max(source, 0) + 1) } end
    local self = Deque { items = Items(source:size() + 1) }
    copy_from(self, source)
    return self
  end)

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
    self.tail = self.tail + 1 == #self.items and 0 or self.tail + 1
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

  local remove_at = sized(191, function(self, index)
    for to = index, self:size() - 2 do self.items[slot_of(self, to)] = element_at(self, to + 1) end
    self:poll_last()
  end)
  define("remove", 86, { T }, bool, function(self, item)
    local index = self:index_of(item)
    if index >= 0 then remove_at(self, index) end
    return index >= 0
  end)
  define("remove_if", 99, { func({ T }, bool) }, bool, function(self, is_doomed)
    local size = self:size()
    local _, left = collection.sieve(self.items, self.head, size, is_doomed, false)
    self.tail = slot_of(self, left)
    return left < size
  end)
  collection.sifted(Deque, T, collection.sift_by_remove_if)
  define("clear", 26, {}, nil, function(self)
    while self:poll_last() ~= nil do end -- luacheck: ignore 563
  end)

  local Spliterator = spliterators.indexed("DeqSpliterator", T, { source = Deque }, spliterators.SIZED,
    function(self, index) return element_at(self.source, index) end)
  define("spliterator", 9, {}, spliterators.Spliterator(T), function(self)
    return Spliterator { source = self, fence = self:size() }
  end)

  local Cursor = list.cursor("DeqIterator", T, { source = Deque, size = i32, last = i32 },
    function(self) return self.size end,
    function(self, index)
      if self.size ~= self.source:size() then error(support.CHANGED) end
      self.last = index
      return element_at(self.source, index)
    end)
  function Cursor:remove()
    if self.last < 0 then error(support.NOTHING_TO_REMOVE) end
    remove_at(self.source, self.last)
    self.index, self.last, self.size = self.last, -1, self.size - 1
  end

  collection.array_based(Deque, T, element_at)
  return collection.complete(Deque, T, function(self)
    return Cursor { source = self, size = self:size(), last = -1 }
  end)
end)

return { ArrayDeque = ArrayDeque }
