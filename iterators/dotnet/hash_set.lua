-- HashSet(T), after .NET's. Removing an element does not disturb a traversal, and adding one does.
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"
local hash_table = require "escapement.dotnet.hash_table"
local interfaces = require "escapement.dotnet.interfaces"
local type_name = require "escapement.iterators.type_name"

local i32, bool, sized, typed = vm.i32, vm.bool, vm.sized, vm.typed
local SPARSE = 3 -- a set made from a sequence is trimmed if it has more slots than this for each element

-- .NET marks the entries that another sequence has with a bit each, in up to this many words on the stack.
local STACK_WORDS, WORD_BITS, Words = 100, 32, vm.array(i32)
local stack = vm.statics({ words = Words }, function(record) record.words = Words(STACK_WORDS) end)

-- The marks of the entries that `other` has, and how many those are. `other` may run such an operation itself, so the
-- shared words are taken away until `release`.
local function marked(T, set, other)
  local length, marks, count = vm.div(set.used + WORD_BITS - 1, WORD_BITS), stack.words, 0
  if length > STACK_WORDS or marks == nil then marks = Words(math.max(length, STACK_WORDS)) else stack.words = nil end
  growable.clear(marks, 0, length)
  for item in vm.each(other) do
    local index = hash_table.find(T, set, item)
    local word, mark = vm.div(index, WORD_BITS), bit.lshift(1, bit.tobit(index))
    if index >= 0 and bit.band(marks[word], mark) == 0 then
      marks[word], count = bit.bor(marks[word], mark), count + 1
    end
  end
  return marks, count
end
vm.slow_path(marked)

local function is_marked(marks, index)
  return bit.band(marks[vm.div(index, WORD_BITS)], bit.lshift(1, bit.tobit(index))) ~= 0
end

local function release(marks)
  if #marks == STACK_WORDS then stack.words = marks end
end

-- Whether `other` is a set whose elements match as those of `set` do.
local is_alike = vm.inline(function(set, other)
  local Set = vm.typeof(set)
  return vm.is(Set, other) and vm.as(Set, other).comparer == set.comparer
end)

local function add_set_operations(Set, T)
  local Items = interfaces.Enumerable(T)

  Set.union_with = sized(57, typed({ Set, Items }, nil, function(self, other)
    for item in vm.each(other) do self:add(item) end
  end))

  Set.except_with = sized(75, typed({ Set, Items }, nil, function(self, other)
    if self.size == 0 then return end
    if vm.as(Items, self) == other then return self:clear() end
    for item in vm.each(other) do self:remove(item) end
  end))

  Set.overlaps = sized(79, typed({ Set, Items }, bool, function(self, other)
    if self.size == 0 then return false end
    for item in vm.each(other) do
      if self:contains(item) then return true end
    end
    return false
  end))

  Set.is_superset_of = sized(126, typed({ Set, Items }, bool, function(self, other)
    if is_alike(self, other) and vm.as(Set, other).size > self.size then return false end
    for item in vm.each(other) do
      if not self:contains(item) then return false end
    end
    return true
  end))

  Set.is_subset_of = sized(93, typed({ Set, Items }, bool, function(self, other)
    if self.size == 0 then return true end
    if not is_alike(self, other) then
      local marks, count = marked(T, self, other)
      release(marks)
      return count == self.size
    end
    local set = vm.as(Set, other)
    if self.size > set.size then return false end
    for item in vm.each(self) do
      if not set:contains(item) then return false end
    end
    return true
  end))

  Set.intersect_with = sized(83, typed({ Set, Items }, nil, function(self, other)
    if self.size == 0 then return end
    if interfaces.collection_count(T, other) == 0 then return self:clear() end
    if is_alike(self, other) then
      for item in vm.each(self) do
        if not vm.as(Set, other):contains(item) then self:remove(item) end
      end
      return
    end
    local marks = marked(T, self, other)
    for index = 0, self.used - 1 do
      if not (hash_table.is_removed(self, index) or is_marked(marks, index)) then
        self:remove(self.entries[index].key)
      end
    end
    release(marks)
  end))

  ---Returns how many it removed.
  Set.remove_where = sized(87, typed({ Set, interfaces.Predicate(T) }, i32, function(self, match)
    local size = self.size
    for item in vm.each(self) do
      if match(item) then self:remove(item) end
    end
    return size - self.size
  end))
end

---@type fun(T: table): table
return vm.generic(function(T)
  local Entry = vm.struct(type_name("HashSetEntry", T), { hash = i32, link = i32, key = T })
  local Set = hash_table.class(type_name("HashSet", T), Entry, {})
  local Cursor = hash_table.cursor(type_name("HashSetCursor", T), Set, T, hash_table.key_of, {})

  -- The arrays are copied as they are, unless they are much too large.
  local copy_set = sized(197, function(set, other)
    if other.size == 0 then return end
    if #other.buckets <= hash_table.capacity_for(2 * (other.size + 1)) then
      set.buckets, set.entries = other.buckets:clone(), other.entries:clone()
      set.used, set.size, set.free = other.used, other.size, other.free
    else
      hash_table.resize(set, other.size)
      for item in vm.each(other) do set:add(item) end
    end
  end)

  local fill = vm.slow_path(function(set, source)
    if is_alike(set, source) then return copy_set(set, vm.as(Set, source)) end
    local count = interfaces.collection_count(T, source)
    if count > 0 then hash_table.resize(set, count) end
    set:union_with(source)
    if set.size > 0 and vm.div(#set.entries, set.size) > SPARSE then set:trim_excess() end
  end)

  -- `from` is the elements to make room for, or a collection to copy. As in .NET, its comparer is not copied.
  Set.new = interfaces.constructors(function(from, comparer)
    local set = hash_table.new(Set, T, comparer)
    if interfaces.is_source(vm.typeof(from)) then
      fill(set, vm.as(interfaces.Enumerable(T), from))
    elseif from and from ~= 0 then
      if from < 0 then error("a set cannot have a capacity of %d", from) end
      hash_table.resize(set, from)
    end
    return set
  end)

  ---Returns whether the element is new.
  Set.add = sized(10, function(self, item)
    local _, is_new = hash_table.insert(T, self, item)
    return is_new
  end)
  Set.contains = sized(14, function(self, item) return hash_table.find(T, self, item) >= 0 end)
  Set.remove = sized(11, function(self, item) return (hash_table.remove(T, self, item)) end)

  function Set:trim_excess()
    if self.buckets == nil or hash_table.capacity_for(self.size) >= #self.buckets then return end
    hash_table.resize(self, self.size)
    self.version = self.version + 1
  end

  function Set:iterator() return Cursor { table = self, version = self.version } end
  Set.copy_to = interfaces.copy_by_cursor
  interfaces.share_empty_cursor(Set, T)

  add_set_operations(Set, T)
  return Set
end)
