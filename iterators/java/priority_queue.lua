-- PriorityQueue(T): a binary heap in an array, with the least element first.
local vm = require "escapement.language"
local collection = require "escapement.java.collection"
local comparator = require "escapement.java.comparator"
local list = require "escapement.java.list"
local objects = require "escapement.java.objects"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, func, sized, shr = vm.any, vm.bool, vm.i32, vm.func, vm.sized, bit.rshift
local DEFAULT_CAPACITY, DOUBLES_BELOW = 11, 64

local PriorityQueue = vm.generic(function(T)
  local Items = vm.array(T)
  local Queue = vm.class(type_name("PriorityQueue", T), {
    items = Items, length = i32, order = comparator.Comparator(T), version = i32,
  })
  local define = support.definer(Queue)

  local sift_up = sized(52, function(self, place, item)
    while place > 0 and objects.compare(T, self.order, item, self.items[shr(place - 1, 1)]) < 0 do
      self.items[place], place = self.items[shr(place - 1, 1)], shr(place - 1, 1)
    end
    self.items[place] = item
  end)

  local sift_down = sized(100, function(self, place, item)
    local items = self.items
    while 2 * place + 1 < self.length do
      local child = 2 * place + 1
      if child + 1 < self.length and objects.compare(T, self.order, items[child], items[child + 1]) > 0 then
        child = child + 1
      end
      if objects.compare(T, self.order, item, items[child]) <= 0 then break end
      items[place], place = items[child], child
    end
    items[place] = item
  end)

  local heapify = sized(67, function(self)
    for place = shr(self.length, 1) - 1, 0, -1 do sift_down(self, place, self.items[place]) end
  end)

  local remove_at = sized(83, function(self, place)
    local last = self.items[self.length - 1]
    self.items[self.length - 1], self.length, self.version = nil, self.length - 1, self.version + 1
    if place == self.length then return end
    sift_down(self, place, last)
    if self.items[place] == last then sift_up(self, place, last) end
  end)

  ---With nothing, a comparator, a capacity and perhaps a comparator, or a collection.
  Queue.new = vm.inline(function(first, order)
    local overload = support.overload(vm.typeof(first))
    if overload == "absent" or overload == "function" then
      return Queue { items = Items(DEFAULT_CAPACITY), order = first }
    end
    if overload == "number" then
      if first < 1 then error("a PriorityQueue cannot have a capacity of %d", first) end
      return Queue { items = Items(first), order = order }
    end
    local items = first:to_array()
    if not vm.is(support.parts.array_list.ArrayList(T), first) then items = items:clone() end
    local self = Queue { items = #items > 0 and items or Items(1), length = #items }
    heapify(self)
    return self
  end)

  define("size", 5, {}, i32, function(self) return self.length end)
  define("offer", 58, { T }, bool, function(self, item)
    if item == nil then error("a PriorityQueue cannot hold nil") end
    local size = self.length
    if size == #self.items then
      self.items = support.copy(self.items, 0, size, size + (size < DOUBLES_BELOW and size + 2 or shr(size, 1)))
    end
    sift_up(self, size, item)
    self.length, self.version = size + 1, self.version + 1
    return true
  end)
  Queue.add = Queue.offer
  define("peek", 7, {}, T, function(self) return self.items[0] end)
  define("poll", 81, {}, T, function(self)
    local least = self.items[0]
    if least ~= nil then remove_at(self, 0) end
    return least
  end)
  define("remove", 21, { T }, bool, function(self, item)
    local place = self:index_of(item)
    if place >= 0 then remove_at(self, place) end
    return place >= 0
  end)
  define("remove_if", 232, { func({ T }, bool) }, bool, function(self, is_doomed)
    local _, left = collection.sieve(self.items, 0, self.length, is_doomed, false)
    if left == self.length then return false end
    self.length, self.version = left, self.version + 1
    heapify(self)
    return true
  end)
  collection.sifted(Queue, T, collection.sift_by_remove_if)
  define("clear", 43, {}, nil, function(self)
    for place = 0, self.length - 1 do self.items[place] = nil end
    self.length, self.version = 0, self.version + 1
  end)

  local function checked_element(cursor, index)
    if cursor.source.version ~= cursor.version then error(support.CHANGED) end
    return cursor.source.items[index]
  end
  local Spliterator = spliterators.indexed("PriorityQueueSpliterator", T, { source = Queue, version = i32 },
    spliterators.SIZED, checked_element)
  define("spliterator", 12, {}, spliterators.Spliterator(T), function(self)
    return Spliterator { source = self, fence = self.length, version = self.version }
  end)
  local Cursor = list.cursor("PriorityQueue.Itr", T,
    { source = Queue, version = i32, last = i32, moved = any, returned = any },
    function(self) return self.source.length end, checked_element)

  collection.array_based(Queue, T, function(self, index) return self.items[index] end)
  return collection.complete(Queue, T, function(self) return Cursor { source = self, version = self.version } end)
end)

return { PriorityQueue = PriorityQueue }
