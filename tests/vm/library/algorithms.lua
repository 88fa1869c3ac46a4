-- The sorts, the tree and the shifting of ranges, on seeded inputs of every shape, against plain counts and arrays.
local vm = require "escapement"
local dotnet = require "escapement.dotnet"
local java = require "escapement.java"
local check = require "check"
local equal, i32, Integer = check.equal, vm.i32, java.Integer
local Ints = vm.array(i32)

local SHAPES, RANGE = 6, 211

local function after(seed) return seed * 48271 % 2147483647 end

-- Random, few values, rising, falling, an organ pipe, and rising with some out of place.
local function shaped(shape, count, seed)
  local numbers = Ints(count)
  for k = 0, count - 1 do
    seed = after(seed)
    local rising = vm.div(k * RANGE, count)
    numbers[k] = shape == 0 and seed % RANGE or shape == 1 and seed % 3 or shape == 2 and rising
      or shape == 3 and RANGE - 1 - rising or shape == 4 and math.min(rising, RANGE - 1 - rising)
      or seed % 9 == 0 and seed % RANGE or rising
  end
  return numbers
end

local LENGTHS = { 0, 1, 2, 16, 17, 33, 150 }

for _, count in ipairs(LENGTHS) do
  check.holds("sorting_" .. count .. "_numbers", function(n)
    for shape = 0, SHAPES - 1 do
      local numbers, counts = shaped(shape, count, n), Ints(RANGE)
      for number in vm.each(numbers) do counts[number] = counts[number] + 1 end
      local sorted, at = java.stream_of(numbers):sorted():to_array(), 0
      for number = 0, RANGE - 1 do
        for _ = 1, counts[number] do
          equal(sorted[at], number)
          at = at + 1
        end
      end
    end
  end)
end

check.holds("sorting_puts_the_zeros_in_order_and_nan_last", function(n)
  local zero, count = (n - 7) / 1, 50
  local kinds, numbers = vm.array(vm.f64) { -1.5, -zero, zero, 2.5, zero / zero }, vm.array(vm.f64)(count)
  for k = 0, count - 1 do numbers[k] = kinds[k * n % #kinds] end
  local sorted = java.stream_of(numbers):sorted():to_array()
  for k = 0, count - 1 do assert(java.Double.of(sorted[k]):equals(java.Double.of(kinds[vm.div(k * #kinds, count)]))) end
end)

local Item = vm.class("Item", { id = i32, value = i32 })

check.holds("sorting_objects_is_stable", function(n)
  for shape = 0, SHAPES - 1 do
    local numbers, items = shaped(shape, 150, n), java.ArrayList(Item).new()
    for k = 0, #numbers - 1 do items:add(Item { id = k, value = numbers[k] }) end
    items:sort(function(a, b) return a.value - b.value end)
    for k = 1, #numbers - 1 do
      local a, b = items:get(k - 1), items:get(k)
      assert(a.value < b.value or a.value == b.value and a.id < b.id)
    end
  end
end)

local function black_height(node)
  if node == nil then return 0 end
  assert(not (node.is_red and (node.parent == nil or node.parent.is_red)))
  local height = black_height(node.left)
  equal(black_height(node.right), height)
  return node.is_red and height or height + 1
end

check.holds("a_tree_map_stays_balanced_and_in_order", function(n)
  local map, present, seed = java.TreeMap(Integer, Integer).new(), Ints(40), n
  for step = 1, 300 do
    seed = after(seed)
    local key = seed % #present
    local box = Integer.of(key)
    if present[key] == 0 then map:merge(box, box, Integer.sum) else map:remove(box) end
    present[key] = 1 - present[key]
    if step % 10 == 0 then black_height(map.root) end
  end
  for key = 0, #present - 1 do
    if present[key] == 1 then equal(map:poll_first_entry():get_key().value, key) end
  end
  assert(map:is_empty() and map.root == nil)
end)

check.holds("a_wrapped_queue_grows_in_order", function(n)
  local queue, deque, taken = dotnet.Queue(i32).new(), java.ArrayDeque(Integer).new(), 0
  for k = 0, 20 * n do
    queue:enqueue(k)
    deque:add_last(Integer.of(k))
    if k % 3 == 2 then
      equal(queue:dequeue(), taken)
      equal(deque:poll_first().value, taken)
      taken = taken + 1
    end
  end
end)

check.holds("text_is_appended_across_chunks", function(n)
  local builder, joined = dotnet.StringBuilder.new(1), vm.var(vm.string, "")
  for k = 0, 2 * n do
    builder:append("abcdefghijklmnopqrstuvwxyz", k, k % 11):append("=" .. k)
    joined = joined .. vm.as(vm.string, "abcdefghijklmnopqrstuvwxyz"):substring(k, k + k % 11) .. "=" .. k
  end
  assert(builder:to_string() == joined)
end)
