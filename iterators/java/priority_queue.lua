-- PriorityQueue(T): a binary heap in an array, with the least element first.
local vm = require "escapement.language"
local bulk = require "escapement.bulk"
local collection = require "escapement.java.collection"
local comparator = require "escapement.java.comparator"
local objects = require "escapement.java.objects"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, func, sized, shr, parts = vm.any, vm.bool, vm.i32, vm.func, vm.sized, bit.rshift, support.parts
local DEFAULT_CAPACITY, DOUBLES_BELOW = 11, 64

local function check_element(item)
  if item == nil then error("a PriorityQueue cannot hold nil") end
end

-- A removal can lift the last element above the cursor. Such elements wait in `missed`, and come at the end.
local function cursor_class(Queue, T, remove_at)
  local Missed = parts.array_deque.ArrayDeque(T)
  local Cursor = vm.class(type_name("PriorityQueue.Itr", T), {
    source = Queue, version = i32, index = i32, last = i32, missed = Missed, last_missed = T,
  })
  local define = support.definer(Cursor)
  define("has_next", 37, {}, bool, function(self)
    return self.index < self.source.length or self.missed ~= nil and self.missed:size() > 0
  end)
  define("next", 104, {}, T, function(self)
    support.check_version(self.source, self.version)
    if not self:has_next() then error(support.EXHAUSTED) end
    if self.index < self.source.length then
      self.last, self.index = self.index, self.index + 1
      return self.source.items[self.last]
    end
    self.last, self.last_missed = -1, self.missed:poll_first()
    return self.last_missed
  end)
  define("remove", 140, {}, nil, function(self)
    local source = self.source
    support.check_version(source, self.version)
    if self.last >= 0 then
      local lifted = remove_at(source, self.last)
      if lifted == nil then
        self.index = self.index - 1
      else
        self.missed = self.missed or Missed.new()
        self.missed:add_last(lifted)
      end
    else
      if self.last_missed == nil then error(support.NOTHING_TO_REMOVE) end
      local place = 0
      while vm.as(any, source.items[place]) ~= vm.as(any, self.last_missed) do place = place + 1 end
      remove_at(source, place)
    end
    self.last, self.last_missed, self.version = -1, nil, source.version
  end)
  return Cursor
end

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
      if child + 1 < self.length then
        child = child + (objects.compare(T, self.order, items[child], items[child + 1]) > 0 and 1 or 0)
      end
      if objects.compare(T, self.order, item, items[child]) <= 0 then break end
      items[place], place = items[child], child
    end
    items[place] = item
  end)

  local heapify = sized(67, function(self)
    for place = shr(self.length, 1) - 1, 0, -1 do sift_down(self, place, self.items[place]) end
  end)

  -- Gives the element that took the place if that has gone further up, and otherwise nil.
  local remove_at = sized(83, function(self, place)
    local last = self.items[self.length - 1]
    self.items[self.length - 1], self.length, self.version = nil, self.length - 1, self.version + 1
    if place == self.length then return vm.zero(T) end
    sift_down(self, place, last)
    if vm.as(any, self.items[place]) ~= vm.as(any, last) then return vm.zero(T) end
    sift_up(self, place, last)
    return vm.as(any, self.items[place]) ~= vm.as(any, last) and last or nil
  end)

  local with_capacity = vm.inline(function(capacity, order)
    if support.overload(vm.typeof(capacity)) ~= "number" then
      support.refuse("a PriorityQueue takes a comparator only alone or after a capacity: make it so, and call add_all")
    end
    if capacity < 1 then error("a PriorityQueue cannot have a capacity of %d", capacity) end
    return Queue { items = Items(capacity), order = comparator.given(T, order) }
  end)

  -- A copy of a queue or of a sorted set has its order, in which the elements are a heap already.
  local copy_of = vm.inline(function(source)
    local items, object, TreeSet = source:to_array(), vm.as(any, source), parts.sets.TreeSet(T)
    if not (vm.is(parts.array_list.ArrayList(T), object) or vm.is(Queue, object)) then items = items:clone() end
    for item in vm.each(items) do check_element(item) end
    local self = Queue { items = #items > 0 and items or Items(1), length = #items }
    if vm.is(Queue, object) then
      self.order = vm.as(Queue, object).order
    elseif vm.is(TreeSet, object) then
      self.order = vm.as(TreeSet, object).map.order
    else
      heapify(self)
    end
    return self
  end)

  local with_one = vm.inline(function(given)
    local overload = support.overload(vm.typeof(given))
    if overload == "number" then return with_capacity(given, nil) end
    if overload == "object" then return copy_of(given) end
    return with_capacity(DEFAULT_CAPACITY, given)
  end)

  ---With nothing, a comparator, a capacity and perhaps a comparator, or a collection.
  Queue.new = vm.overloads(vm.inline(function() return with_one(nil) end), with_one, with_capacity)

  define("size", 5, {}, i32, function(self) return self.length end)
  define("offer", 58, { T }, bool, function(self, item)
    check_element(item)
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
  define("element", 19, {}, T, function(self)
    if self.length == 0 then error(support.EMPTY) end
    return self:peek()
  end)
  Queue.remove = vm.overloads(sized(19, function(self)
    if self.length == 0 then error(support.EMPTY) end
    return self:poll()
  end), Queue.remove)
  define("remove_if", 232, { func({ T }, bool) }, bool, function(self, is_doomed)
    local version = self.version
    local _, left = collection.sieve(self.items, 0, self.length, is_doomed, false)
    support.check_version(self, version)
    if left == self.length then return false end
    self.length, self.version = left, self.version + 1
    heapify(self)
    return true
  end)
  collection.sifted(Queue, T, collection.sift_by_remove_if)
  define("clear", 43, {}, nil, function(self)
    bulk.fill(self.items, 0, self.length)
    self.length, self.version = 0, self.version + 1
  end)

  define("for_each", 74, { func({ T }) }, nil, function(self, action)
    local version = self.version
    for place = 0, self.length - 1 do
      action(self.items[place])
      support.check_version(self, version)
    end
  end)

  local Spliterator = spliterators.versioned("PriorityQueueSpliterator", T, { source = Queue })
  define("spliterator", 12, {}, spliterators.Spliterator(T), function(self) return Spliterator { source = self } end)

  local Cursor = cursor_class(Queue, T, remove_at)
  collection.indexed(Queue, T, collection.in_items)
  return collection.complete(Queue, T, function(self)
    return Cursor { source = self, version = self.version, last = -1 }
  end)
end)

return { PriorityQueue = PriorityQueue }
