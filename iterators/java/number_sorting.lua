-- Arrays.sort of numbers, which works in place: a quicksort whose inner loops do not branch on the data, since such a
-- branch is a toss of a coin. It falls back on a heap where the pivots keep being bad.
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"

local inline, shr = vm.inline, bit.rshift
local SHORT, LEAST_FOR_NINE = 16, 128 -- lengths: the most that is not partitioned; the least with nine samples

-- Each number is carried all the way down, and leaves the greater of two behind at each step.
local insertion_sort = inline(function(numbers, start, stop)
  for index = start + 1, stop - 1 do
    local carried = numbers[index]
    for at = index - 1, start, -1 do
      local other = numbers[at]
      numbers[at + 1], carried = other < carried and carried or other, other < carried and other or carried
    end
    numbers[start] = carried
  end
end)

local function sift_down(numbers, start, root, count)
  local number = numbers[start + root]
  while 2 * root + 1 < count do
    local child = 2 * root + 1
    if child + 1 < count and numbers[start + child] < numbers[start + child + 1] then child = child + 1 end
    if number >= numbers[start + child] then break end
    numbers[start + root], root = numbers[start + child], child
  end
  numbers[start + root] = number
end

local heap_sort = vm.noinline(function(numbers, start, count)
  for root = shr(count, 1) - 1, 0, -1 do sift_down(numbers, start, root, count) end
  for last = count - 1, 1, -1 do
    numbers[start], numbers[start + last] = numbers[start + last], numbers[start]
    sift_down(numbers, start, 0, last)
  end
end)

local median = inline(function(a, b, c) return math.max(math.min(a, b), math.min(math.max(a, b), c)) end)

local median_round = inline(function(numbers, at, gap)
  return median(numbers[at - gap], numbers[at], numbers[at + gap])
end)

local pivot_of = inline(function(numbers, start, stop)
  local middle, ninth = shr(start + stop, 1), vm.div(stop - start, 9)
  if stop - start < LEAST_FOR_NINE then return median_round(numbers, middle, 3 * ninth) end
  return median(median_round(numbers, middle - 3 * ninth, ninth), median_round(numbers, middle, ninth),
    median_round(numbers, middle + 3 * ninth, ninth))
end)

-- It swaps whether it has to or not, and gives the new boundary.
local deal = inline(function(numbers, index, boundary, number, goes_first)
  numbers[index] = numbers[boundary]
  numbers[boundary] = number
  return boundary + (goes_first and 1 or 0)
end)

-- Moves those that `go_first` to the front, and gives their end. Four are read at once, because a load may have to
-- wait for the addresses of the stores before it, and those depend on the last comparison.
local partition = inline(function(numbers, start, stop, go_first, pivot)
  local boundary, index = start, start
  while index + 3 < stop do
    local a, b, c, d = numbers[index], numbers[index + 1], numbers[index + 2], numbers[index + 3]
    boundary = deal(numbers, index, boundary, a, go_first(a, pivot))
    boundary = deal(numbers, index + 1, boundary, b, go_first(b, pivot))
    boundary = deal(numbers, index + 2, boundary, c, go_first(c, pivot))
    boundary = deal(numbers, index + 3, boundary, d, go_first(d, pivot))
    index = index + 4
  end
  for at = index, stop - 1 do boundary = deal(numbers, at, boundary, numbers[at], go_first(numbers[at], pivot)) end
  return boundary
end)

local is_less = inline(function(number, pivot) return number < pivot end)
local is_at_most = inline(function(number, pivot) return number <= pivot end)

local function quicksort(numbers, start, stop, depth)
  while stop - start > SHORT do
    if depth == 0 then return heap_sort(numbers, start, stop - start) end
    local pivot = pivot_of(numbers, start, stop)
    local boundary = partition(numbers, start, stop, is_less, pivot)
    depth = depth - 1
    if boundary == start then
      start = partition(numbers, start, stop, is_at_most, pivot) -- the pivot is the least, so its equals are done
    else
      quicksort(numbers, start, boundary, depth)
      start = boundary
    end
  end
  insertion_sort(numbers, start, stop)
end
vm.noinline(quicksort)

local sort_plain = inline(function(numbers, count)
  local rising, falling, depth = 1, 1, 0
  while rising < count and numbers[rising - 1] <= numbers[rising] do rising = rising + 1 end
  if rising >= count then return end
  if count <= SHORT then return insertion_sort(numbers, 0, count) end
  while falling < count and numbers[falling - 1] >= numbers[falling] do falling = falling + 1 end
  if falling == count then return growable.reverse(numbers, count, 0) end
  while shr(count, depth) > 0 do depth = depth + 1 end
  quicksort(numbers, 0, count, 2 * depth)
end)

local is_number = inline(function(number, _) return number == number end)
local is_negative = inline(function(number, _) return number < 0 or number == 0 and 1 / number < 0 end)

---Sorts the first `count`. As in Java, -0.0 comes before 0.0, and NaN comes last.
local sort = vm.sized(400, function(numbers, count)
  if vm.typeof(numbers).element ~= vm.f64 then return sort_plain(numbers, count) end
  local ordered, zeros = partition(numbers, 0, count, is_number, 0), 0
  sort_plain(numbers, ordered)
  while zeros < ordered and numbers[zeros] < 0 do zeros = zeros + 1 end
  local positives = zeros
  while positives < ordered and numbers[positives] == 0 do positives = positives + 1 end
  partition(numbers, zeros, positives, is_negative, 0)
end)

return { sort = sort }
