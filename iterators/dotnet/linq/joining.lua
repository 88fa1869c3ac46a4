-- concat and select_many: the stages that run several sequences together. Where a part is a collection, their
-- shortcuts copy or count it whole, and open no cursor on it.
local vm = require "escapement.language"
local Buffer = require "escapement.dotnet.buffer"
local builder = require "escapement.dotnet.linq.builder"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local List = require "escapement.dotnet.list"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"
local type_name = require "escapement.iterators.type_name"

local i32, bool, sized = vm.i32, vm.bool, vm.sized
local Enumerable, Enumerator = interfaces.Enumerable, interfaces.Enumerator

local joining = {}

local Concatenation = vm.generic(function(T)
  return vm.interface(type_name("ConcatIterator", T), {
    part_count = vm.func({}, i32), part = vm.func({ i32 }, Enumerable(T)), has_only_collections = vm.func({}, bool),
  })
end)

local function is_collection(T, source) return interfaces.collection_count(T, source) >= 0 end

local function move_through_parts(self)
  while self.state >= stage.OPENED do
    if self.cursor and self.cursor:move_next() then
      self.item = self.cursor:current()
      return true
    end
    if self.state - stage.OPENED == self:part_count() then break end
    if self.cursor then self.cursor:dispose() end
    self.cursor, self.state = self:part(self.state - stage.OPENED):iterator(), self.state + 1
  end
  return stage.finish(self)
end

local function count_parts(self, only_if_cheap)
  local total = 0
  for number = 0, self:part_count() - 1 do
    local count = only_if_cheap and shortcuts.cheap_count(self:part(number)) or shortcuts.count(self:part(number))
    if count < 0 then return -1 end
    total = total + count
  end
  return total
end

local function array_of_collections(self, T)
  local array, at = growable.array(T, count_parts(self, true)), 0
  for number = 0, self:part_count() - 1 do
    interfaces.copy_collection(T, self:part(number), array, at)
    at = at + interfaces.collection_count(T, self:part(number))
  end
  return array
end

local function array_from_pool(self, T)
  local items = builder.Pooled(T).new()
  for number = 0, self:part_count() - 1 do items:add_all(self:part(number), self:part_count() == 2) end
  return items:to_array()
end

-- With more than two parts, .NET 8 lists in an array those that it left gaps for.
local function array_with_gaps(self, T)
  local items, deferred = builder.Sparse(T).new(), Buffer(i32).new()
  local is_pair, first_deferred = self:part_count() == 2, -1
  for number = 0, self:part_count() - 1 do
    if items:reserve_or_add(self:part(number), shortcuts.cheap_count(self:part(number))) then
      if first_deferred < 0 then first_deferred = number end
      if not is_pair then deferred:add(number) end
    end
  end
  local array = items:to_array()
  for gap = 0, items.gaps.size - 1 do
    items:fill_gap(array, gap, self:part(is_pair and first_deferred + gap or deferred.items[gap]))
  end
  return array
end

local function find_in_parts(self, T, find, first, last, step)
  for number = first, last, step do
    local result = find(T, self:part(number))
    if result.exists then return result end
  end
  return shortcuts.Found(T)()
end

local function concatenation(name, T, release, settings)
  local Stage = stage.class(name, T, release, settings, { cursor = Enumerator(T) })
  Stage.move_next = sized(137, move_through_parts)
  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap)
      if only_if_cheap and self:part_count() > 2 and not self:has_only_collections() then return -1 end
      return count_parts(self, only_if_cheap)
    end,
    make_array = function(self)
      if self:has_only_collections() and (release > 8 or self:part_count() > 2) then
        return array_of_collections(self, T)
      end
      if release > 8 then return array_from_pool(self, T) end
      return array_with_gaps(self, T)
    end,
    make_list = function(self)
      local list = List(T).new(math.max(0, self:get_count(true)))
      for number = 0, self:part_count() - 1 do list:add_range(self:part(number)) end
      return list
    end,
    has_item = function(self, wanted)
      local last = self:part_count() - 1
      for number = 0, last do
        if shortcuts.contains(T, self:part(last > 1 and last - number or number), wanted) then return true end
      end
      return false
    end,
  })
  if release == 8 then return Stage end
  stage.add_shortcuts(Stage, {
    try_get_first = function(self) return find_in_parts(self, T, shortcuts.first, 0, self:part_count() - 1, 1) end,
    try_get_last = function(self) return find_in_parts(self, T, shortcuts.last, self:part_count() - 1, 0, -1) end,
    try_get_element_at = function(self, index)
      local left = index
      for number = 0, self:part_count() - 1 do
        local part = self:part(number)
        local count = shortcuts.cheap_count(part)
        if count > left then return shortcuts.element_at(T, part, left) end
        if count >= 0 then
          left = left - count
        else
          for item in vm.each(part) do
            if left == 0 then return shortcuts.found(T, item) end
            left = left - 1
          end
        end
      end
      return shortcuts.Found(T)()
    end,
  })
  return Stage
end

local Concat2 = vm.generic(function(T, release)
  local Stage = concatenation("Concat2Iterator", T, release, { left = Enumerable(T), right = Enumerable(T) })
  function Stage.part_count() return 2 end
  function Stage:part(number) return number == 0 and self.left or self.right end
  function Stage:has_only_collections() return is_collection(T, self.left) and is_collection(T, self.right) end
  return Stage
end)

local ConcatN = vm.generic(function(T, release)
  local Stage = concatenation("ConcatNIterator", T, release, {
    left = Concatenation(T), right = Enumerable(T), parts = i32, is_all_collections = bool,
  })
  function Stage:part_count() return self.parts end
  function Stage:part(number)
    local link = self
    while number < link.parts - 1 and vm.is(Stage, link.left) do link = vm.as(Stage, link.left) end
    return number == link.parts - 1 and link.right or link.left:part(number)
  end
  function Stage:has_only_collections() return self.is_all_collections end
  return Stage
end)

joining.concat = sized(65, function(T, left, right)
  if shortcuts.is_spared(T, left) then return right end
  if shortcuts.is_spared(T, right) then return left end
  if not vm.is(Concatenation(T), left) then
    return vm.as(Enumerable(T), Concat2(T, vm.release()) { left = left, right = right })
  end
  local earlier = vm.as(Concatenation(T), left)
  return vm.as(Enumerable(T), ConcatN(T, vm.release()) {
    left = earlier, right = right, parts = earlier:part_count() + 1,
    is_all_collections = earlier:has_only_collections() and is_collection(T, right),
  })
end)

local SelectMany = vm.generic(function(S, T, release)
  local Stage = stage.class("SelectManySingleSelectorIterator", T, release,
    { source = Enumerable(S), selector = interfaces.Func(Enumerable(T), S) },
    { cursor = Enumerator(S), inner = Enumerator(T) })

  Stage.move_next = sized(178, function(self)
    if self.state == stage.OPENED then self.cursor, self.state = self.source:iterator(), stage.OPENED + 1 end
    if self.state < stage.OPENED then return false end
    while not (self.inner and self.inner:move_next()) do
      if self.inner then self.inner:dispose() end
      self.inner = nil
      if not self.cursor:move_next() then return stage.finish(self) end
      self.inner = self.selector(self.cursor:current()):iterator()
    end
    self.item = self.inner:current()
    return true
  end)

  local function array_from_pool_of_many(self)
    local items = builder.Pooled(T).new()
    for item in vm.each(self.source) do items:add_all(self.selector(item), false) end
    return items:to_array()
  end

  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap)
      if only_if_cheap then return -1 end
      local count = 0
      for item in vm.each(self.source) do count = count + shortcuts.count(self.selector(item)) end
      return count
    end,
    make_array = function(self)
      if release > 8 then return array_from_pool_of_many(self) end
      local items, deferred = builder.Sparse(T).new(), Buffer(Enumerable(T)).new()
      for item in vm.each(self.source) do
        local part = self.selector(item)
        if items:reserve_or_add(part, shortcuts.cheap_count(part)) then deferred:add(part) end
      end
      local array = items:to_array()
      for gap = 0, deferred.size - 1 do items:fill_gap(array, gap, deferred.items[gap]) end
      return array
    end,
    make_list = function(self)
      if release > 8 then return shortcuts.list_of(T, array_from_pool_of_many(self)) end
      local list = List(T).new()
      for item in vm.each(self.source) do list:add_range(self.selector(item)) end
      return list
    end,
    has_item = function(self, wanted)
      for item in vm.each(self.source) do
        if shortcuts.contains(T, self.selector(item), wanted) then return true end
      end
      return false
    end,
  })
  return Stage
end)

joining.select_many = sized(42, function(S, T, source, selector)
  if shortcuts.is_spared(S, source) then return stage.empty(T) end
  return vm.as(Enumerable(T), SelectMany(S, T, vm.release()) { source = source, selector = selector })
end)

return joining
