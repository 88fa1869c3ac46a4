-- Sorting in place, by quicksort with a median of three, and by insertion for short stretches. Like .NET's, it is not
-- stable. `order(context, a, b)` is negative, zero or positive; the context spares the caller a closure.
local vm = require "escapement.language"
local equality = require "escapement.dotnet.equality"
local interfaces = require "escapement.dotnet.interfaces"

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

---Sorts `items` from `first` to `last`, both included.
function sorting.sort(items, first, last, order, context)
  local low, high = first, last
  while high - low >= SHORT do
    -- Recursing into the shorter side keeps the stack logarithmic.
    local pivot = partition(items, low, high, order, context)
    if pivot - low < high - pivot then
      sorting.sort(items, low, pivot - 1, order, context)
      low = pivot + 1
    else
      sorting.sort(items, pivot + 1, high, order, context)
      high = pivot - 1
    end
  end
  if high - low == 2 then return order_three(items, low, low + 1, high, order, context) end
  insertion_sort(items, low, high, order, context)
end
vm.slow_path(sorting.sort)

function sorting.by_delegate(comparison, a, b) return comparison(a, b) end

local is_function = vm.generic(function(T)
  local kind = getmetatable(T).kind
  return kind == "closure" or kind == "func"
end)

---Sorts the first `count` of `items` by a function or a Comparer, or without one in their own order.
function sorting.sort_by(items, count, how)
  local T = vm.typeof(items).element
  local Comparison = interfaces.Func(vm.i32, T, T)
  if is_function(vm.typeof(how)) then
    sorting.sort(items, 0, count - 1, sorting.by_delegate, vm.as(Comparison, how))
  elseif interfaces.is_given(vm.typeof(how)) then
    -- .NET sorts by a delegate, so it makes one of the comparer's method.
    local comparer = vm.as(interfaces.Comparer(T), how)
    if count < 2 then return end
    sorting.sort(items, 0, count - 1, sorting.by_delegate, vm.as(Comparison, vm.bind(comparer, "compare")))
  else
    sorting.sort(items, 0, count - 1, equality.compare, T)
  end
end
vm.inline(sorting.sort_by)

return sorting
