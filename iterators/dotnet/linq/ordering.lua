-- order_by and then_by. A sort copies its source, computes an array of keys for each criterion, and sorts an array of
-- indexes by them; ties go by index, which makes it stable. A first or last element is found in one pass instead.
local vm = require "escapement.language"
local builder = require "escapement.dotnet.linq.builder"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local List = require "escapement.dotnet.list"
local reshaping = require "escapement.dotnet.linq.reshaping"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local sorting = require "escapement.dotnet.sorting"
local stage = require "escapement.dotnet.linq.stage"
local type_name = require "escapement.iterators.type_name"

local i32, func, Indexes = vm.i32, vm.func, vm.array(vm.i32)
local Enumerable, Func, Found, found = interfaces.Enumerable, interfaces.Func, shortcuts.Found, shortcuts.found

local ordering = {}

-- These hide the type of the keys, so that criteria of different types can be chained.
local Sorter = vm.generic(function(T)
  return vm.interface(type_name("EnumerableSorter", T), {
    compute_keys = func { vm.array(T), i32 }, compare_at = func({ i32, i32 }, i32),
  })
end)

local Comparer = vm.generic(function(T)
  return vm.interface(type_name("CachingComparer", T), {
    remember = func { T }, remember_if_better = func({ T, vm.bool }, vm.bool),
  })
end)

local Ordering = vm.generic(function(T)
  return vm.interface(type_name("OrderedEnumerable", T), {
    unordered = func({}, Enumerable(T)),
    sorter = func({ Sorter(T) }, Sorter(T)),
    comparer = func({ Comparer(T) }, Comparer(T)),
  })
end)
ordering.Ordering = Ordering

-- A criterion's `sign` is 1, or -1 if it is descending.
local function in_direction(criterion, K, a, b)
  local order = equality.compare_by(K, criterion.key_comparer, a, b)
  return order < 0 and -criterion.sign or order > 0 and criterion.sign or 0
end

local function improves(order, wants_last) return wants_last and order >= 0 or not wants_last and order < 0 end

local KeySorter = vm.generic(function(T, K)
  local Class = vm.class(type_name("EnumerableSorter", T, K), {
    key_of = Func(K, T), sign = vm.i8, later = Sorter(T), keys = vm.array(K),
    key_comparer = interfaces.Comparer(K),
  })

  function Class:compute_keys(items, count)
    self.keys = vm.array(K)(count)
    for index = 0, count - 1 do self.keys[index] = self.key_of(items[index]) end
    if self.later then self.later:compute_keys(items, count) end
  end

  function Class:compare_at(a, b)
    local order = in_direction(self, K, self.keys[a], self.keys[b])
    if order ~= 0 then return order end
    return self.later and self.later:compare_at(a, b) or a - b
  end

  return Class
end)

local KeyComparer = vm.generic(function(T, K, has_later)
  local Class = vm.class(type_name(has_later and "CachingComparerWithChild" or "CachingComparer", T, K), {
    key_of = Func(K, T), sign = vm.i8, key = K, later = has_later and Comparer(T) or nil,
    key_comparer = interfaces.Comparer(K),
  })

  function Class:remember(item)
    self.key = self.key_of(item)
    if has_later then self.later:remember(item) end
  end

  function Class:remember_if_better(item, wants_last)
    local key = self.key_of(item)
    local order = in_direction(self, K, key, self.key)
    if order == 0 and has_later then return self.later:remember_if_better(item, wants_last) end
    if not improves(order, wants_last) then return false end
    self.key = key
    if has_later then self.later:remember(item) end
    return true
  end

  return Class
end)

-- All that sorting needs of a sorter, so that it is compiled once and not for each type of element.
local IndexOrder = vm.interface("IndexOrder", { compare_at = func({ i32, i32 }, i32) })

-- Splits the stretch round its middle index, and returns where its lower part ends and its upper part starts. The
-- bounds keep an inconsistent comparer inside it.
local function split(sorter, indexes, low, high)
  local pivot, left, right = indexes[low + vm.div(high - low, 2)], low, high
  while left <= right do
    while left < high and indexes[left] ~= pivot and sorter:compare_at(indexes[left], pivot) < 0 do left = left + 1 end
    while right > low and indexes[right] ~= pivot and sorter:compare_at(pivot, indexes[right]) < 0 do
      right = right - 1
    end
    if left <= right then
      indexes[left], indexes[right] = indexes[right], indexes[left]
      left, right = left + 1, right - 1
    end
  end
  return right, left
end

-- A quicksort that passes over the stretches outside `first` to `last`, so that a few elements take linear time.
local function sort_part(sorter, indexes, start, stop, first, last)
  local low, high = start, stop
  while low < high and low <= last and high >= first do
    local lower_end, upper_start = split(sorter, indexes, low, high)
    -- Recursing into the shorter side keeps the stack logarithmic.
    if lower_end - low < high - upper_start then
      sort_part(sorter, indexes, low, lower_end, first, last)
      low = upper_start
    else
      sort_part(sorter, indexes, upper_start, high, first, last)
      high = lower_end
    end
  end
end

local WHOLE = -1

-- Only the `limit` indexes from `from` are in order. A sort of the WHOLE goes through a delegate.
local sorted_indexes = vm.slow_path(function(ordered, items, count, from, limit)
  local sorter, indexes = ordered:sorter(nil), Indexes(count)
  sorter:compute_keys(items, count)
  for index = 0, count - 1 do indexes[index] = index end
  if limit == WHOLE then
    sorting.sort(indexes, 0, count - 1, sorting.by_delegate, vm.as(Func(i32, i32, i32), vm.bind(sorter, "compare_at")))
  else
    sort_part(vm.as(IndexOrder, sorter), indexes, 0, count - 1, from, from + limit - 1)
  end
  return indexes
end)

local function better_of(T, comparer, best, item, wants_last)
  if not best.exists then
    comparer:remember(item)
  elseif not comparer:remember_if_better(item, wants_last) then
    return best
  end
  return found(T, item)
end

---The first or last element in the order, among those that `match` accepts if it is given.
ordering.extreme = vm.slow_path(function(T, ordered, wants_last, match)
  -- For the last of all, .NET makes the comparer only once it has an element.
  local best, comparer = Found(T)(), (match or not wants_last) and ordered:comparer(nil) or nil
  for item in vm.each(ordered:unordered()) do
    comparer = comparer or ordered:comparer(nil)
    if not match or match(item) then best = better_of(T, comparer, best, item, wants_last) end
  end
  return best
end)

-- The elements of `window` in order, or of the whole without one.
local function sorted_array(T, ordered, window)
  local items, count = reshaping.snapshot(T, ordered:unordered())
  local from, length = window and window.from or 0, window and stage.window_length(window, count) or count
  if length == 0 then return growable.empty(T).array end
  if count == 1 and not window and vm.release() > 8 then return items end
  local array, indexes = vm.array(T)(length), sorted_indexes(ordered, items, count, from, window and length or WHOLE)
  for index = 0, length - 1 do array[index] = items[indexes[from + index]] end
  return array
end

local function count_of(ordered, only_if_cheap)
  return only_if_cheap and shortcuts.cheap_count(ordered:unordered()) or shortcuts.count(ordered:unordered())
end

-- `cursor` has `state`, `item`, `items` and `indexes`.
local function advance(T, cursor, ordered, window)
  if cursor.state == stage.OPENED then
    local items, count = reshaping.snapshot(T, ordered:unordered())
    local from, limit = window and window.from or 0, window and window.limit or WHOLE
    if count > from then
      cursor.items, cursor.indexes = items, sorted_indexes(ordered, items, count, from, limit)
    end
  end
  local taken, count = cursor.state - stage.OPENED, cursor.indexes and #cursor.indexes or 0
  if taken < 0 or taken >= (window and stage.window_length(window, count) or count) then return stage.finish(cursor) end
  cursor.item, cursor.state = cursor.items[cursor.indexes[(window and window.from or 0) + taken]], cursor.state + 1
  return true
end

-- `move(cursor, stage)` advances. Before .NET 9 the cursor is a separate object, with `spare_ints` that ours lacks.
local function ordered_class(name, T, release, settings, spare_ints, move)
  local working = { items = vm.array(T), indexes = Indexes }
  if release > 8 then
    working.spare = spare_ints > 1 and i32 or nil
    local Stage = stage.class(name, T, release, settings, working)
    function Stage:move_next() return move(self, self) end
    return Stage
  end
  local Stage = vm.class(type_name(name, T), settings)
  working.state, working.item, working.owner, working.count = i32, T, Stage, vm.i64
  working.spare = spare_ints > 1 and vm.i64 or i32
  local Cursor = vm.class(type_name(name .. ".GetEnumerator", T), working)
  function Stage:iterator() return Cursor { owner = self, state = stage.OPENED } end
  function Cursor:move_next() return move(self, self.owner) end
  function Cursor:current() return self.item end
  function Cursor:dispose() self.state = stage.DONE end
  stage.mark_as_partition(Stage)
  return Stage
end

local function element_at(T, ordered, items, count, index)
  return found(T, items[sorted_indexes(ordered, items, count, index, 1)[index]])
end

local Window = vm.generic(function(T, release)
  local Stage = ordered_class(release == 8 and "OrderedPartition" or "SkipTakeOrderedIterator", T, release,
    { source = Ordering(T), from = i32, limit = i32 }, 2,
    function(cursor, self) return advance(T, cursor, self.source, self) end)

  stage.narrowing(Stage, T, stage.room_in_list, function(self, skipped, limit)
    return Stage { source = self.source, from = stage.shifted(self, skipped), limit = limit }
  end)
  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap)
      local count = count_of(self.source, only_if_cheap)
      return count < 0 and count or stage.window_length(self, count)
    end,
    make_array = function(self) return sorted_array(T, self.source, self) end,
    make_list = function(self) return shortcuts.list_of(T, sorted_array(T, self.source, self)) end,
    try_get_first = function(self)
      if self.from == 0 then return shortcuts.first(T, vm.as(Enumerable(T), self.source)) end
      local items, count = reshaping.snapshot(T, self.source:unordered())
      return self.from < count and element_at(T, self.source, items, count, self.from) or Found(T)()
    end,
    try_get_last = function(self)
      local items, count = reshaping.snapshot(T, self.source:unordered())
      if self.from >= count then return Found(T)() end
      if self.from + self.limit < count then
        return element_at(T, self.source, items, count, self.from + self.limit - 1)
      end
      local best, comparer = Found(T)(), self.source:comparer(nil)
      for index = 0, count - 1 do best = better_of(T, comparer, best, items[index], true) end
      return best
    end,
  })
  return Stage
end)

local Ordered = vm.generic(function(T, K, release)
  local Stage = ordered_class(release == 8 and "OrderedEnumerable" or "OrderedIterator", T, release, {
    source = Enumerable(T), earlier = Ordering(T), key_of = Func(K, T), sign = vm.i64,
    key_comparer = interfaces.Comparer(K),
  }, 1, function(cursor, self) return advance(T, cursor, vm.as(Ordering(T), self), nil) end)

  function Stage:unordered() return self.source end

  -- From .NET 9 on, a single criterion needs no comparer object.
  local function extreme(self, wants_last)
    if release == 8 or self.earlier then return ordering.extreme(T, vm.as(Ordering(T), self), wants_last, nil) end
    local best, best_key = Found(T)(), vm.zero(K)
    for cursor in vm.using(shortcuts.open_cursor(self.source)) do
      while cursor:move_next() do
        local item = cursor:current()
        local key = self.key_of(item)
        if not best.exists or improves(in_direction(self, K, key, best_key), wants_last) then
          best, best_key = found(T, item), key
        end
      end
    end
    return best
  end

  stage.add_shortcuts(Stage, {
    sorter = function(self, later)
      local sorter = KeySorter(T, K) {
        key_of = self.key_of, sign = self.sign, key_comparer = self.key_comparer, later = later,
      }
      return self.earlier and self.earlier:sorter(sorter) or vm.as(Sorter(T), sorter)
    end,
    comparer = function(self, later)
      local Link, key_of, sign, by = Comparer(T), self.key_of, self.sign, self.key_comparer
      local comparer = later
        and vm.as(Link, KeyComparer(T, K, true) { key_of = key_of, sign = sign, key_comparer = by, later = later })
        or vm.as(Link, KeyComparer(T, K, false) { key_of = key_of, sign = sign, key_comparer = by })
      return self.earlier and self.earlier:comparer(comparer) or comparer
    end,
    get_count = count_of,
    make_array = function(self) return sorted_array(T, vm.as(Ordering(T), self), nil) end,
    make_list = function(self)
      local array = sorted_array(T, vm.as(Ordering(T), self), nil)
      if #array ~= 1 or release == 8 then return shortcuts.list_of(T, array) end
      return List(T).new(array)
    end,
    try_get_first = function(self) return extreme(self, false) end,
    try_get_last = function(self) return extreme(self, true) end,
    has_item = function(self, wanted) return shortcuts.contains(T, self.source, wanted) end,
    then_skip = function(self, count)
      return Window(T, release) { source = self, from = count, limit = builder.UNLIMITED }
    end,
    then_take = function(self, count) return Window(T, release) { source = self, limit = count } end,
  })
  return Stage
end)

function ordering.order_by(T, K, source, key_of, sign, comparer)
  return vm.as(Enumerable(T), Ordered(T, K, vm.release()) {
    source = source, key_of = key_of, sign = sign, key_comparer = comparer,
  })
end

function ordering.then_by(T, K, source, key_of, sign, comparer)
  if not vm.is(Ordering(T), source) then error("then_by must come straight after order_by or another then_by") end
  local earlier = vm.as(Ordering(T), source)
  return vm.as(Enumerable(T), Ordered(T, K, vm.release()) {
    source = earlier:unordered(), earlier = earlier, key_of = key_of, sign = sign, key_comparer = comparer,
  })
end

return ordering
