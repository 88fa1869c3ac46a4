-- List(T), after .NET's: its cursor is a struct, so it costs an object only when reached through Enumerable(T).
local vm = require "escapement.language"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local type_name = require "escapement.iterators.type_name"

local i32, bool, sized, typed = vm.i32, vm.bool, vm.sized, vm.typed
local part = vm.generic(require)

local reserve = vm.slow_path(function(list, capacity)
  if capacity <= #list.items then return end
  list.items = growable.resized(list.items, list.size, math.max(capacity, growable.doubled(list.items)))
end)

local check_stretch = growable.check_stretch

local function add_last_index_of(List, T)
  local function within(self, item, index, count)
    if self.size == 0 then return vm.as(i32, -1) end
    if index < 0 then error("index %d is outside a list of %d elements", index, self.size) end
    check_stretch(self.size, index + 1 - count, count)
    return equality.search(T, self.items, index, count, -1, item)
  end

  ---Searches backwards from `index`, through `count` elements.
  List.last_index_of = vm.overloads(
    function(self, item) return within(self, item, self.size - 1, self.size) end,
    function(self, item, index)
      if index >= self.size then error("index %d is outside a list of %d elements", index, self.size) end
      return within(self, item, index, index + 1)
    end,
    within)
end

local function add_searches(List, T)
  local Predicate = interfaces.Predicate(T)

  local find_within = sized(84, typed({ List, vm.i64, vm.i64, Predicate }, i32, function(self, start, count, match)
    check_stretch(self.size, start, count)
    for index = start, start + count - 1 do
      if match(self.items[index]) then return index end
    end
    return -1
  end))

  List.find_index = vm.overloads(
    sized(84, typed({ List, Predicate }, i32, function(self, match)
      for index = 0, self.size - 1 do
        if match(self.items[index]) then return index end
      end
      return -1
    end)),
    vm.inline(function(self, start, match) return find_within(self, start, self.size - start, match) end),
    find_within)

  List.exists = sized(14, typed({ List, Predicate }, bool, function(self, match)
    return self:find_index(match) >= 0
  end))

  List.find = sized(70, typed({ List, Predicate }, T, function(self, match)
    for index = 0, self.size - 1 do
      if match(self.items[index]) then return self.items[index] end
    end
    return vm.zero(T)
  end))

  List.find_all = sized(73, typed({ List, Predicate }, List, function(self, match)
    local found = List.new()
    for index = 0, self.size - 1 do
      if match(self.items[index]) then found:add(self.items[index]) end
    end
    return found
  end))

  List.true_for_all = sized(51, typed({ List, Predicate }, bool, function(self, match)
    for index = 0, self.size - 1 do
      if not match(self.items[index]) then return false end
    end
    return true
  end))

  List.for_each = sized(76, typed({ List, interfaces.Action(T) }, nil, function(self, action)
    for item in vm.each(self) do action(item) end
  end))

  ---Returns how many it removed.
  List.remove_all = sized(204, typed({ List, Predicate }, i32, function(self, match)
    local size, kept = self.size, 0
    for index = 0, size - 1 do
      if not match(self.items[index]) then self.items[kept], kept = self.items[index], kept + 1 end
    end
    if kept < size then self:remove_range(kept, size - kept) end
    return size - kept
  end))

  local function index_within(self, item, start, count)
    check_stretch(self.size, start, count)
    return equality.search(T, self.items, start, count, 1, item)
  end

  List.index_of = vm.overloads(
    function(self, item) return equality.index_of(T, self.items, self.size, item) end,
    function(self, item, start) return index_within(self, item, start, self.size - start) end,
    index_within)
  function List:contains(item) return self:index_of(item) >= 0 end
end

local function add_changes(List, T)
  List.add_range = sized(152, typed({ List, interfaces.Enumerable(T) }, nil, function(self, source)
    local count = interfaces.collection_count(T, source)
    if count < 0 then
      for item in vm.each(source) do self:add(item) end
    elseif count > 0 then
      if self.size + count > #self.items then reserve(self, self.size + count) end
      interfaces.copy_collection(T, source, self.items, self.size)
      self.size, self.version = self.size + count, self.version + 1
    end
  end))

  function List:insert(index, item)
    if index < 0 or index > self.size then error("index %d is outside a list of %d elements", index, self.size) end
    if self.size == #self.items then reserve(self, self.size + 1) end
    growable.copy(self.items, index, self.items, index + 1, self.size - index)
    self.items[index] = item
    self.size, self.version = self.size + 1, self.version + 1
  end

  ---Removes the first element that equals `item`, and returns whether there was one.
  function List:remove(item)
    local index = self:index_of(item)
    if index >= 0 then self:remove_at(index) end
    return index >= 0
  end

  function List:remove_range(index, count)
    check_stretch(self.size, index, count)
    if count == 0 then return end
    growable.copy(self.items, index + count, self.items, index, self.size - index - count)
    growable.clear(self.items, self.size - count, self.size)
    self.size, self.version = self.size - count, self.version + 1
  end

  local reverse = vm.inline(function(self, index, count)
    check_stretch(self.size, index, count)
    growable.reverse(self.items, count, index)
    self.version = self.version + 1
  end)
  List.reverse = vm.overloads(function(self) reverse(self, 0, self.size) end, reverse)

  -- `how` is a comparison or a Comparer.
  local sort = vm.inline(function(self, index, count, how)
    check_stretch(self.size, index, count)
    part("escapement.dotnet.sorting").sort_by(self.items, count, how, index)
    self.version = self.version + 1
  end)
  List.sort = vm.overloads(vm.inline(vm.optional(1, function(self, how) sort(self, 0, self.size, how) end)), sort)

  function List:capacity() return vm.as(i32, #self.items) end

  function List:ensure_capacity(capacity)
    if capacity < 0 then error("a list cannot have a capacity of %d", capacity) end
    reserve(self, capacity)
    return self:capacity()
  end
end

local function add_copies(List, T)
  local copy_stretch = vm.inline(function(self, index, target, at, count)
    check_stretch(self.size, index, count)
    check_stretch(#target, at, count)
    growable.copy(self.items, index, target, at, count)
  end)
  List.copy_to = vm.overloads(
    vm.optional(1, function(self, target, at) copy_stretch(self, 0, target, at or 0, self.size) end), copy_stretch)

  function List:to_array()
    local array = growable.array(T, self.size)
    growable.copy(self.items, 0, array, 0, self.size)
    return array
  end

  function List:get_range(index, count)
    check_stretch(self.size, index, count)
    local range = List { items = growable.array(T, count), size = count }
    growable.copy(self.items, index, range.items, 0, count)
    return range
  end

  function List:as_read_only() return part("escapement.dotnet.read_only_collection")(T).new(self) end
end

---@type fun(T: table): table
return vm.generic(function(T)
  local List = growable.list(type_name("List", T), T, growable.doubled)
  local Cursor = vm.struct(type_name("ListCursor", T), { list = List, index = i32, version = i32, item = T })

  local copy_of = sized(134, typed({ interfaces.Enumerable(T) }, List, function(source)
    local count = interfaces.collection_count(T, source)
    local list = List { items = growable.array(T, math.max(0, count)), size = math.max(0, count) }
    if count > 0 then
      interfaces.copy_collection(T, source, list.items, 0)
    elseif count < 0 then
      for item in vm.each(source) do list:add(item) end
    end
    return list
  end))

  ---@param capacity? integer|table elements to make room for, or a collection to copy
  function List.new(capacity)
    if interfaces.is_source(vm.typeof(capacity)) then return copy_of(capacity) end
    return List { items = growable.room(T, capacity or 0) }
  end
  vm.inline(vm.optional(1, List.new)) -- it stands for three constructors

  function List:iterator() return Cursor { list = self, version = self.version } end
  interfaces.share_empty_cursor(List, T)

  function Cursor:move_next()
    local list, index = self.list, self.index
    if self.version ~= list.version then error("the list changed while it was being iterated") end
    if index >= list.size then return false end
    self.item = list.items[index]
    self.index = index + 1
    return true
  end
  function Cursor:current() return self.item end
  function Cursor.dispose() end

  List.Cursor = Cursor
  add_searches(List, T)
  add_last_index_of(List, T)
  add_changes(List, T)
  add_copies(List, T)
  return List
end)
