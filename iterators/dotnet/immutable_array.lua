-- ImmutableArray(T), after .NET's: a struct around an array. Through an interface it is boxed, and has a class cursor.
local vm = require "escapement.language"
local front = require "escapement.front"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local type_name = require "escapement.iterators.type_name"

local i32 = vm.i32

local function cursor(kind, name, T)
  local Cursor = kind(type_name(name, T), { array = vm.array(T), index = i32 })
  function Cursor:move_next()
    self.index = self.index + 1
    return self.index < #self.array
  end
  function Cursor:current() return self.array[self.index] end
  return Cursor
end

-- The index of the first element for which `match` gives `wanted`, or -1.
local index_where = vm.sized(60, function(array, match, wanted)
  for index = 0, #array - 1 do
    if match(array[index]) == wanted then return index end
  end
  return -1
end)

-- .NET overloads these operators, so that they neither box the struct nor open a cursor. The others do both.
local function add_queries(Immutable, T)
  local Predicate = interfaces.Predicate(T)

  local boxed = vm.inline(function(immutable) return vm.as(interfaces.Enumerable(T), immutable) end)

  function Immutable:where(keep)
    if vm.arity(keep) == 2 then return boxed(self):where(keep) end
    return self.array:where(keep)
  end

  function Immutable:select(f)
    if vm.arity(f) == 2 then return boxed(self):select(f) end
    return self.array:select(f)
  end

  Immutable.last = vm.overloads(
    function(self) return self.array:last() end,
    function(self, match) return self.array:last(match) end)
  Immutable.to_dictionary = vm.overloads(
    function(self, key) return self.array:to_dictionary(key) end,
    function(self, key, value) return self.array:to_dictionary(key, value) end,
    function(self, key, value, comparer) return self.array:to_dictionary(key, value, comparer) end)
  function Immutable:to_array() return self.array:to_array() end
  function Immutable:all(match) return index_where(self.array, vm.as(Predicate, match), false) < 0 end

  local function first_index(array, match)
    if interfaces.is_given(vm.typeof(match)) then return index_where(array, vm.as(Predicate, match), true) end
    return #array > 0 and 0 or -1
  end
  vm.inline(first_index)

  Immutable.any = vm.optional(1, function(self, match) return first_index(self.array, match) >= 0 end)

  Immutable.first = vm.optional(1, function(self, match)
    local index = first_index(self.array, match)
    if index < 0 then error("the sequence has no such element") end
    return self.array[index]
  end)

  local first_or_zero = vm.inline(function(array, match)
    local index = first_index(array, match)
    if index < 0 then return vm.zero(T) end
    return array[index]
  end)

  Immutable.first_or_default = vm.overloads(
    function(self) return first_or_zero(self.array, nil) end,
    function(self, match)
      if interfaces.is_function(vm.typeof(match)) then return first_or_zero(self.array, match) end
      return boxed(self):first_or_default(match)
    end,
    function(self, match, default) return boxed(self):first_or_default(match, default) end)

  Immutable.last_or_default = vm.overloads(
    function(self) return self.array:last_or_default() end,
    function(self, match)
      if interfaces.is_function(vm.typeof(match)) then return self.array:last_or_default(match) end
      return boxed(self):last_or_default(match)
    end,
    function(self, match, default) return boxed(self):last_or_default(match, default) end)

  local function aggregate(self, seed, f)
    local Total = vm.stored_type(seed)
    local total, step = vm.var(Total, seed), vm.as(interfaces.Func(Total, Total, T), f)
    for item in vm.each(self.array) do total = step(total, item) end
    return total
  end

  Immutable.aggregate = vm.overloads(
    function(self, f) -- unlike LINQ's, it gives zero for no elements
      local step = vm.as(interfaces.Func(T, T, T), f)
      if #self.array == 0 then return vm.zero(T) end
      local total = vm.var(T, self.array[0])
      for index = 1, #self.array - 1 do total = step(total, self.array[index]) end
      return total
    end,
    aggregate,
    function(self, seed, f, finish)
      local Total = vm.stored_type(seed)
      local last_step = interfaces.selector(Total, finish)
      return last_step(aggregate(self, vm.as(Total, seed), f))
    end)
end

---@type fun(T: table): table
return vm.generic(function(T)
  local Immutable = front.role("indexed", vm.struct(type_name("ImmutableArray", T), { array = vm.array(T) }))
  local Cursor, Object = cursor(vm.struct, "ImmutableArrayCursor", T), cursor(vm.class, "EnumeratorObject", T)
  function Object.dispose() end

  ---The elements that `array` holds now.
  function Immutable.of(array)
    local copy = growable.array(T, #array)
    growable.copy(array, 0, copy, 0, #array)
    return Immutable { array = copy }
  end
  Immutable.empty = front.role("static_field", function() return Immutable { array = growable.empty(T).array } end)

  function Immutable:length() return vm.as(i32, #self.array) end
  Immutable.count = Immutable.length
  function Immutable:is_empty() return #self.array == 0 end
  function Immutable:get(index) return self.array[index] end

  -- Unlike a list, it does not start a search at its end.
  local function index_within(self, item, start, count)
    growable.check_stretch(#self.array, start, start > 0 and count == 0 and 1 or count)
    return equality.search(T, self.array, start, count, 1, item)
  end

  Immutable.index_of = vm.overloads(
    function(self, item) return equality.index_of(T, self.array, #self.array, item) end,
    function(self, item, start) return index_within(self, item, start, #self.array - start) end,
    index_within)
  function Immutable:contains(item) return self:index_of(item) >= 0 end

  ---Two are equal if they share their array.
  function Immutable:equals(other) return self.array == other.array end
  function Immutable:hash() return vm.hash(self.array) end

  function Immutable:add(item)
    local longer = growable.resized(self.array, #self.array, #self.array + 1)
    longer[#self.array] = item
    return Immutable { array = longer }
  end

  function Immutable:set_item(index, item)
    local changed = self.array:clone()
    changed[index] = item
    return Immutable { array = changed }
  end

  function Immutable:iterator() return Cursor { array = self.array, index = -1 } end
  vm.explicit(Immutable, "iterator", vm.typed({ Immutable }, interfaces.Enumerator(T), function(self)
    if #self.array == 0 then return interfaces.empty_cursor(T) end
    return Object { array = self.array, index = -1 }
  end))

  add_queries(Immutable, T)
  return Immutable
end)
