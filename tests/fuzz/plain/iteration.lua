-- The steps of vm.each, and the collections and adaptors of docs/library.md as far as generated programs use them.
local objects = require "objects"
local trap = require "trap"

local vm, it = objects.vm, {}

local function cursor(source) return source:iterator() end
local function advance(c) return (c.move_next or c.has_next)(c) end
local function element(c) return (c.current or c.next)(c) end

-- Disposes of the cursor, and passes on the values that are being returned.
local function leave(c, ...)
  if c.dispose then c:dispose() end
  return ...
end

function it.Enumerable(T)
  local Enumerator = vm.interface("Enumerator", {
    move_next = vm.func({}, vm.bool), current = vm.func({}, T), dispose = vm.func({}),
  })
  return vm.interface("Enumerable", { iterator = vm.func({}, Enumerator) })
end

-- A cursor over `items`, which traps once `owner` has changed. Java's reads an element a step later than .NET's.
local function guarded_cursor(owner, items, is_java)
  local version, at = owner.version, 0
  local function has_next()
    if owner.version ~= version then trap("changed") end
    return at < #items
  end
  local function step()
    local more = has_next()
    at = at + 1
    return more
  end
  local function current() return items[at] end
  if is_java then return { has_next = has_next, next = function() return step() and current() end } end
  return { move_next = step, current = current }
end

local function collection(methods)
  local meta = { __index = methods }
  local function new() return setmetatable({ items = {}, gaps = {}, version = 0 }, meta) end
  return { new = new, zero = function() end, convert = function(x) return x end }
end

local function list(T, is_java)
  local List = {}
  function List:count() return #self.items + 0LL end
  function List:get(index) return self.items[tonumber(index) + 1] or trap("index") end
  function List:iterator() return guarded_cursor(self, { unpack(self.items) }, is_java) end
  function List:add(x)
    self.version = self.version + 1
    table.insert(self.items, T.convert(x))
  end
  function List:pop()
    self.version = self.version + 1
    return table.remove(self.items)
  end
  return collection(List)
end

function it.List(T) return list(T, false) end
function it.ArrayList(T) return list(T, true) end

-- `items` has a pair for each key, and `false` where one was removed.
local function map(K, V, is_sorted, is_java)
  local Map = {}
  local function find(self, key)
    for at, pair in ipairs(self.items) do
      if pair and pair.key == K.convert(key) then return at end
    end
  end
  function Map:count() return #self.items - #self.gaps + 0LL end
  function Map:contains(key) return find(self, key) ~= nil end
  function Map:get(key) return self.items[find(self, key)].value end
  function Map:set(key, value)
    self.version = self.version + 1
    local at = find(self, key) or table.remove(self.gaps) or #self.items + 1
    self.items[at] = { key = K.convert(key), value = V.convert(value) }
  end
  function Map:remove(key)
    local at = find(self, key)
    if not at then return false end
    self.version, self.items[at] = self.version + 1, false
    table.insert(self.gaps, at)
    return true
  end
  function Map:iterator()
    local present = {}
    for _, pair in ipairs(self.items) do present[#present + 1] = pair or nil end
    if is_sorted then table.sort(present, function(a, b) return a.key < b.key end) end
    return guarded_cursor(self, present, is_java)
  end
  return collection(Map)
end

function it.Dictionary(K, V) return map(K, V, false, false) end
function it.SortedList(K, V) return map(K, V, true, false) end
function it.HashMap(K, V) return map(K, V, true, true) end -- the order of small keys' hashes is their own

-- `open` starts a traversal. It returns a function that gives the next element or nil, and one that disposes.
local function stage(open)
  local function iterator()
    local pull, dispose = open()
    local item
    return {
      move_next = function() item = pull(); return item ~= nil end,
      current = function() return item end,
      dispose = dispose,
    }
  end
  return { iterator = iterator }
end

-- A stage with one source. `make_pull` is given the function that pulls from that source.
local function stage_over(source, make_pull)
  return stage(function()
    local inner = cursor(source)
    return make_pull(function() return advance(inner) and element(inner) or nil end), function() leave(inner) end
  end)
end

local adaptors = {}
it.boxed, it.unboxed = adaptors, adaptors

function adaptors.range(first, count)
  return stage(function()
    local given = 0
    return function()
      given = given + 1
      return given <= count and first + (given - 1) or nil
    end, function() end
  end)
end

function adaptors.map(source, f)
  return stage_over(source, function(pull)
    return function()
      local x = pull()
      return x and f(x)
    end
  end)
end

function adaptors.filter(source, keep)
  return stage_over(source, function(pull)
    return function()
      for x in pull do
        if keep(x) then return x end
      end
    end
  end)
end

function adaptors.take(source, count)
  return stage_over(source, function(pull)
    local left = count
    return function()
      left = left - 1
      return left >= 0 and pull() or nil
    end
  end)
end

function adaptors.skip(source, count)
  return stage_over(source, function(pull)
    local left = count
    return function()
      for x in pull do
        left = left - 1
        if left < 0 then return x end
      end
    end
  end)
end

function adaptors.zip(a, b, f)
  return stage(function()
    local left = cursor(a)
    local right = cursor(b)
    return function() return advance(left) and advance(right) and f(element(left), element(right)) or nil end,
      function() leave(right); leave(left) end
  end)
end

function adaptors.flat_map(source, f)
  return stage(function()
    local outer, inner = cursor(source), nil
    local function close_inner() inner = inner and leave(inner) end
    return function()
      while not (inner and advance(inner)) do
        close_inner()
        if not advance(outer) then return nil end
        inner = cursor(f(element(outer)))
      end
      return element(inner)
    end, function() close_inner(); leave(outer) end
  end)
end

return { library = it, cursor = cursor, advance = advance, element = element, leave = leave }
