-- Functions of ordinary Lua. Each takes a number that it cannot know in advance, and gives a number.
local functions = {}

function functions.sieve(n)
  local composite, count = {}, 0
  for i = 2, n * 100 do
    if not composite[i] then
      count = count + 1
      for multiple = i * i, n * 100, i do composite[multiple] = true end
    end
  end
  return count
end

function functions.memoised_fibonacci(n)
  local memo = {}
  local function fib(k)
    if k < 2 then return k end
    if not memo[k] then memo[k] = (fib(k - 1) + fib(k - 2)) % 1000003 end
    return memo[k]
  end
  return fib(n)
end

function functions.matrix_product(n)
  local size = math.floor(n / 4)
  local function matrix(fill)
    local m = {}
    for i = 1, size do
      m[i] = {}
      for j = 1, size do m[i][j] = fill(i, j) end
    end
    return m
  end
  local a, b = matrix(function(i, j) return i + j / 2 end), matrix(function(i, j) return i - j end)
  local c = matrix(function(i, j)
    local sum = 0
    for k = 1, size do sum = sum + a[i][k] * b[k][j] end
    return sum
  end)
  return c[size][1] + c[2][size]
end

local function edit_distance(a, b)
  local previous = {}
  for j = 0, #b do previous[j] = j end
  for i = 1, #a do
    local current = { [0] = i }
    for j = 1, #b do
      local cost = a:byte(i) == b:byte(j) and 0 or 1
      current[j] = math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + cost)
    end
    previous = current
  end
  return previous[#b]
end

function functions.edit_distance(n) return edit_distance(("kitten"):rep(n / 10), ("sitting"):rep(n / 10)) end

local function split(text, separator)
  local parts, from = {}, 1
  while true do
    local at = text:find(separator, from, true)
    if not at then break end
    parts[#parts + 1] = text:sub(from, at - 1)
    from = at + #separator
  end
  parts[#parts + 1] = text:sub(from)
  return parts
end

function functions.csv_totals(n)
  local lines, totals = {}, {}
  for i = 1, n do lines[i] = string.format("item%d,%d,%d", i % 7, i, i * 3 % 11) end
  for _, line in ipairs(split(table.concat(lines, "\n"), "\n")) do
    local cells = split(line, ",")
    totals[cells[1]] = (totals[cells[1]] or 0) + tonumber(cells[2]) * tonumber(cells[3])
  end
  return totals.item3 - totals.item5
end

local Heap = {}
Heap.__index = Heap

function Heap.new(less) return setmetatable({ size = 0, less = less }, Heap) end

function Heap:push(value)
  self.size = self.size + 1
  local i = self.size
  self[i] = value
  while i > 1 do
    local parent = math.floor(i / 2)
    if not self.less(self[i], self[parent]) then break end
    self[i], self[parent] = self[parent], self[i]
    i = parent
  end
end

function Heap:pop()
  if self.size == 0 then return nil end
  local top = self[1]
  self[1] = self[self.size]
  self[self.size] = nil
  self.size = self.size - 1
  local i = 1
  while true do
    local least = i
    for child = 2 * i, math.min(2 * i + 1, self.size) do
      if self.less(self[child], self[least]) then least = child end
    end
    if least == i then return top end
    self[i], self[least] = self[least], self[i]
    i = least
  end
end

function functions.shortest_paths(n)
  local edges = {}
  for i = 1, n do edges[i] = { { to = i % n + 1, cost = 7 }, { to = i * 3 % n + 1, cost = i % 5 + 1 } } end
  local distance, queue = { [1] = 0 }, Heap.new(function(a, b) return a.distance < b.distance end)
  queue:push({ node = 1, distance = 0 })
  while queue.size > 0 do
    local item = queue:pop()
    for _, edge in ipairs(edges[item.node]) do
      local through = item.distance + edge.cost
      if through < (distance[edge.to] or math.huge) then
        distance[edge.to] = through
        queue:push({ node = edge.to, distance = through })
      end
    end
  end
  local sum = 0
  for _, d in pairs(distance) do sum = sum + d end
  return sum
end

function functions.lru_cache(n)
  local nodes, head, count, hits = {}, {}, 0, 0
  head.next, head.previous = head, head
  local function unlink(node) node.previous.next, node.next.previous = node.next, node.previous end
  for i = 1, n * 10 do
    local key = i * i % 37
    local node = nodes[key]
    if node then
      hits = hits + 1
      unlink(node)
    else
      node, count = { key = key }, count + 1
      nodes[key] = node
    end
    node.next, node.previous = head.next, head
    head.next.previous, head.next = node, node
    if count > 12 then
      local oldest = head.previous
      unlink(oldest)
      nodes[oldest.key], count = nil, count - 1
    end
  end
  return hits
end

local function merge_sort(list)
  if #list <= 1 then return list end
  local left, right, merged = {}, {}, {}
  for i, x in ipairs(list) do table.insert(i <= #list / 2 and left or right, x) end
  left, right = merge_sort(left), merge_sort(right)
  local i, j = 1, 1
  while i <= #left or j <= #right do
    if j > #right or (i <= #left and left[i] <= right[j]) then
      merged[#merged + 1], i = left[i], i + 1
    else
      merged[#merged + 1], j = right[j], j + 1
    end
  end
  return merged
end

function functions.merge_sort(n)
  local list = {}
  for i = 1, n * 3 do list[i] = i * 7919 % 1009 end
  local sorted = merge_sort(list)
  return sorted[1] + sorted[n] * 1000
end

function functions.queens(n)
  local size, columns, rising, falling = 5 + n % 3, {}, {}, {}
  local function place(row)
    if row > size then return 1 end
    local found = 0
    for column = 1, size do
      if not (columns[column] or rising[row + column] or falling[row - column]) then
        columns[column], rising[row + column], falling[row - column] = true, true, true
        found = found + place(row + 1)
        columns[column], rising[row + column], falling[row - column] = false, false, false
      end
    end
    return found
  end
  return place(1)
end

function functions.trie(n)
  local root, nodes = { children = {} }, 1
  for i = 1, n do
    local word, node = tostring(i * 7919), root
    for k = 1, #word do
      local letter = word:sub(k, k)
      if not node.children[letter] then
        node.children[letter], nodes = { children = {} }, nodes + 1
      end
      node = node.children[letter]
    end
    node.is_word = true
  end
  return nodes
end

local function take(count, source)
  return function()
    if count == 0 then return nil end
    count = count - 1
    return source()
  end
end

local function zip(a, b)
  return function()
    local x, y = a(), b()
    if x ~= nil and y ~= nil then return x, y end
  end
end

local function count_from(start, step)
  return function()
    start = start + step
    return start - step
  end
end

function functions.zipped_iterators(n)
  local sum = 0
  for x, y in zip(take(n * 5, count_from(1, 2)), count_from(n, 3)) do sum = (sum + x * y) % 1000003 end
  return sum
end

local function windows(list, width)
  return coroutine.wrap(function()
    for i = 1, #list - width + 1 do
      local sum = 0
      for k = i, i + width - 1 do sum = sum + list[k] end
      coroutine.yield(i, sum / width)
    end
  end)
end

function functions.moving_average(n)
  local readings, best, best_at = {}, -math.huge, nil
  for i = 1, n * 2 do readings[i] = i * 37 % 101 end
  for at, mean in windows(readings, 4) do
    if mean > best then best, best_at = mean, at end
  end
  return best + best_at
end

local OPERATORS = {
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["/"] = function(a, b)
    if b == 0 then error("division by zero") end
    return a / b
  end,
}

local function evaluate(tokens)
  local stack = {}
  for _, token in ipairs(tokens) do
    local operator = OPERATORS[token]
    if operator then
      local b, a = table.remove(stack), table.remove(stack)
      table.insert(stack, operator(a, b))
    else
      table.insert(stack, tonumber(token))
    end
  end
  return stack[1]
end

function functions.calculator(n)
  local sum, failures = 0, 0
  for i = 1, n do
    local ok, value = pcall(evaluate, { tostring(i), "3", "+", tostring(i % 4), "/", "2", "*" })
    if ok then sum = sum + value else failures = failures + 1 end
  end
  return sum + failures * 10000
end

local Complex = {}
Complex.__index = Complex
local function complex(re, im) return setmetatable({ re = re, im = im }, Complex) end
Complex.__add = function(a, b) return complex(a.re + b.re, a.im + b.im) end
Complex.__mul = function(a, b) return complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re) end
function Complex:norm() return self.re * self.re + self.im * self.im end

function functions.mandelbrot(n)
  local steps = 0
  for i = 0, n do
    local c, z = complex(i / n * 2.5 - 2, 0.4), complex(0, 0)
    for _ = 1, 30 do
      z, steps = z * z + c, steps + 1
      if z:norm() > 4 then break end
    end
  end
  return steps
end

local function new_emitter()
  local listeners = {}
  return {
    on = function(event, listener)
      listeners[event] = listeners[event] or {}
      table.insert(listeners[event], listener)
    end,
    emit = function(event, ...)
      for _, listener in ipairs(listeners[event] or {}) do listener(...) end
    end,
  }
end

function functions.events(n)
  local emitter, total, largest = new_emitter(), 0, 0
  emitter.on("sale", function(price, count) total = total + price * count end)
  emitter.on("sale", function(price) largest = math.max(largest, price) end)
  emitter.on("refund", function(price) total = total - price end)
  for i = 1, n * 2 do emitter.emit(i % 5 == 0 and "refund" or "sale", i % 13, 2) end
  return total + largest
end

function functions.group_by(n)
  local groups, names = {}, {}
  for i = 1, n do
    local order = { customer = "c" .. i % 9, amount = i * 1.5 }
    local group = groups[order.customer]
    if not group then
      group = {}
      groups[order.customer] = group
      names[#names + 1] = order.customer
    end
    group[#group + 1] = order
  end
  table.sort(names)
  local result = 0
  for rank, name in ipairs(names) do
    for _, order in ipairs(groups[name]) do result = result + rank * order.amount end
  end
  return result
end

function functions.life(n)
  local size, grid = 12, {}
  for y = 1, size do
    grid[y] = {}
    for x = 1, size do grid[y][x] = (x * y + n) % 3 == 0 and 1 or 0 end
  end
  for _ = 1, 4 do
    local following = {}
    for y = 1, size do
      following[y] = {}
      for x = 1, size do
        local around = -grid[y][x]
        for dy = -1, 1 do
          for dx = -1, 1 do around = around + (grid[y + dy] and grid[y + dy][x + dx] or 0) end
        end
        following[y][x] = (around == 3 or around == 2 and grid[y][x] == 1) and 1 or 0
      end
    end
    grid = following
  end
  local alive = 0
  for _, row in ipairs(grid) do
    for _, cell in ipairs(row) do alive = alive + cell end
  end
  return alive
end

function functions.union_find(n)
  local parent = {}
  local function find(x)
    if parent[x] == nil then return x end
    parent[x] = find(parent[x])
    return parent[x]
  end
  local sets = n * 4
  for i = 1, n * 3 do
    local a, b = find(i * 17 % (n * 4) + 1), find(i * i % (n * 4) + 1)
    if a ~= b then parent[a], sets = b, sets - 1 end
  end
  return sets
end

return functions
