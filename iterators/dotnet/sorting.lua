-- Sorting in place, by quicksort with a median of three, by insertion for short stretches, and by a heap where the
-- pivots keep being bad. It is not stable, and leaves equal elements where .NET's does.
-- `order(context, a, b)` is negative, zero or positive; the context spares the caller a closure.
local vm = require "escapement.language"
local equality = require "escapement.dotnet.equality"
local front = require "escapement.front"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local keys = require "escapement.iterators.keys"

local SHORT = 16

local sorting = {}

local function put_in_order(items, left, right, order, context)
  if order(context, items[left], items[right]) > 0 then items[left], items[right] = items[right], items[left] end
end

local function order_three(items, low, middle, high, order, context)
  put_in_order(items, low, middle, order, context)
  put_in_order(items, low, high, order, context)
  put_in_order(items, middle, high, order, context)
end

local function insertion_sort(items, low, high, order, context)
  for unsorted = low + 1, high do
    local item, place = items[unsorted], unsorted
    while place > low and order(context, item, items[place - 1]) < 0 do
      items[place], place = items[place - 1], place - 1
    end
    items[place] = item
  end
end

-- Returns where the pivot ends up. The bounds keep an inconsistent `order` inside the stretch.
local function partition(items, low, high, order, context)
  local middle = low + vm.div(high - low, 2)
  order_three(items, low, middle, high, order, context)
  local pivot, left, right = items[middle], low, high - 1
  items[middle], items[right] = items[right], pivot
  while true do
    repeat left = left + 1 until left >= high - 1 or order(context, items[left], pivot) >= 0
    repeat right = right - 1 until right <= low or order(context, pivot, items[right]) >= 0
    if left >= right then break end
    items[left], items[right] = items[right], items[left]
  end
  items[left], items[high - 1] = items[high - 1], items[left]
  return left
end

local function swap(items, companions, a, b)
  items[a], items[b] = items[b], items[a]
  if companions then companions[a], companions[b] = companions[b], companions[a] end
end

-- Restores the heap of `count` elements at `low`, in which only the one that is `from` on may be too small.
local function sink(items, companions, low, from, count, order, context)
  local parent = from
  while 2 * parent + 1 < count do
    local child = 2 * parent + 1
    if child + 1 < count and order(context, items[low + child], items[low + child + 1]) < 0 then child = child + 1 end
    if order(context, items[low + parent], items[low + child]) >= 0 then return end
    swap(items, companions, low + parent, low + child)
    parent = child
  end
end

---Sorts `count` of `items` from `low` on. The elements of the array `companions`, if there is one, move with them.
function sorting.heap_sort(items, companions, low, count, order, context)
  for parent = vm.div(count, 2) - 1, 0, -1 do sink(items, companions, low, parent, count, order, context) end
  for left = count - 1, 1, -1 do
    swap(items, companions, low, low + left)
    sink(items, companions, low, 0, left, order, context)
  end
end
vm.slow_path(sorting.heap_sort)

local function sort_to_depth(items, low, last, depth, order, context)
  local high, allowed = last, depth
  while high - low >= SHORT do
    if allowed == 0 then return sorting.heap_sort(items, nil, low, high - low + 1, order, context) end
    local pivot = partition(items, low, high, order, context)
    allowed = allowed - 1
    sort_to_depth(items, pivot + 1, high, allowed, order, context)
    high = pivot - 1
  end
  if high - low == 2 then return order_three(items, low, low + 1, high, order, context) end
  if high - low == 1 then return put_in_order(items, low, high, order, context) end
  insertion_sort(items, low, high, order, context)
end
vm.slow_path(sort_to_depth)

---Sorts `items` from `first` to `last`, both included.
function sorting.sort(items, first, last, order, context)
  local depth, count = 0, last - first + 1
  while count > 0 do depth, count = depth + 2, vm.div(count, 2) end
  sort_to_depth(items, first, last, depth, order, context)
end
vm.slow_path(sorting.sort)

function sorting.by_delegate(comparison, a, b) return comparison(a, b) end

local is_float = vm.generic(function(T) return getmetatable(T).kind == "float" end)

-- .NET first moves every NaN to the front, which decides where the two zeros end up.
local function sort_by_default(items, first, last, order)
  local T, low = vm.typeof(items).element, first
  if is_float(T) then
    for index = first, last do
      if items[index] ~= items[index] then items[low], items[index], low = items[index], items[low], low + 1 end
    end
  end
  sorting.sort(items, low, last, order, T)
end
vm.inline(sort_by_default)

local check_comparison = vm.generic(function(arity)
  return arity == 2 or front.refuse("a comparison takes two elements, and this function takes %d: to sort by a key, "
    .. "use order_by", arity)
end)

---Sorts `count` of `items`, from `from` on, by a function or a Comparer, or without one in their own order.
function sorting.sort_by(items, count, how, from)
  local T, first = vm.typeof(items).element, from or 0
  local last = first + count - 1
  local Comparison = interfaces.Func(vm.i32, T, T)
  if interfaces.is_function(vm.typeof(how)) then
    check_comparison(vm.arity(how))
    sorting.sort(items, first, last, sorting.by_delegate, assert(vm.as(Comparison, how), "the comparison is nil"))
  elseif interfaces.is_given(vm.typeof(how)) then
    -- .NET sorts by a delegate, so it makes one of the comparer's method.
    local comparer = vm.as(interfaces.Comparer(T), how)
    if count < 2 then return end
    if comparer == nil then return sort_by_default(items, first, last, keys.compare) end
    sorting.sort(items, first, last, sorting.by_delegate, vm.as(Comparison, vm.bind(comparer, "compare")))
  elseif how == nil then
    sort_by_default(items, first, last, equality.compare)
  else
    sorting.sort(items, first, last, sorting.by_delegate, vm.as(Comparison, how)) -- a built-in, or a mistake
  end
end
vm.inline(sorting.sort_by)

---Array.Sort, of `count` elements from `index` on.
sorting.sort_array = vm.inline(function(array, index, count, how)
  growable.check_stretch(#array, index, count)
  sorting.sort_by(array, count, how, index)
end)

return sorting
