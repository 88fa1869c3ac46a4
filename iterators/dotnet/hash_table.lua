-- What Dictionary and HashSet share: entries are structs in one array, chained by index from a prime number of buckets.
-- A link is an entry's index plus one, so that zeroed memory reads as "none". Removed entries form the `free` chain.
local vm = require "escapement.language"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"

local i32, Links, sized = vm.i32, vm.array(vm.i32), vm.sized
local REMOVED = -1 -- in place of a hash, which is never negative

-- The capacities that HashSet<T>.EnsureCapacity was seen to choose.
local sizes = vm.statics({ primes = Links }, function(record)
  record.primes = Links {
    3, 7, 11, 17, 23, 29, 37, 47, 59, 71, 89, 107, 131, 163, 197, 239, 293, 353, 431, 521, 631, 761, 919, 1103, 1327,
    1597, 1931, 2333, 2801, 3371, 4049, 4861, 5839, 7013, 8419, 10103, 12143, 14591, 17519, 21023, 25229, 30293, 36353,
    43627, 52361, 62851, 75431, 90523, 108631, 130363, 156437, 187751, 225307, 270371, 324449, 389357, 467237, 560689,
    672827, 807403, 968897, 1162687, 1395263, 1674319, 2009191, 2411033, 2893249, 3471899, 4166287, 4999559, 5999471,
    7199369,
  }
end)

local function is_prime(number)
  for divisor = 2, math.floor(math.sqrt(number)) do
    if number % divisor == 0 then return false end
  end
  return true
end

local hash_table = {}

---The length of the arrays of a table that has room for `least` entries.
function hash_table.capacity_for(least)
  for prime in vm.each(sizes.primes) do
    if prime >= least then return prime end
  end
  local candidate = least
  while not is_prime(candidate) or candidate % 101 == 1 do candidate = candidate + 1 end
  return candidate
end

local function chain(buckets, entries, index)
  local bucket = entries[index].hash % #buckets
  entries[index].link, buckets[bucket] = buckets[bucket], index + 1
end
vm.inline(chain)

-- It is given the arrays and not the table, because .NET inlines its counterpart, and so the table does not escape.
local rebuilt = sized(254, function(old, used, least)
  local capacity, kept = hash_table.capacity_for(least), 0
  local buckets, entries = Links(capacity), vm.typeof(old)(capacity)
  for index = 0, used - 1 do
    if old[index].hash ~= REMOVED then
      entries[kept] = old[index]
      chain(buckets, entries, kept)
      kept = kept + 1
    end
  end
  return buckets, entries, kept
end)

-- The same with every entry at its old index, so that later keys still fill the gaps.
local extended = sized(254, function(old, used, least)
  local capacity = hash_table.capacity_for(least)
  local buckets, entries = Links(capacity), growable.resized(old, used, capacity)
  for index = 0, used - 1 do
    if entries[index].hash ~= REMOVED then chain(buckets, entries, index) end
  end
  return buckets, entries
end)

---Moves the entries to new arrays with room for `least`, and leaves out those that were removed.
function hash_table.resize(table, least)
  table.buckets, table.entries, table.used = rebuilt(table.entries, table.used, least)
  table.free = 0
end
vm.inline(hash_table.resize)

local construct = vm.forces_escape("for keys that are references, the constructor looks for a comparer, and is large",
  function(table, comparer) table.comparer = comparer end)

---An empty table.
function hash_table.new(Table, K, comparer)
  local table = Table()
  if vm.is_reference(K) then construct(table, comparer) else table.comparer = comparer end
  return table
end
vm.inline(hash_table.new)

local search_by = vm.inline(function(K, table, comparer, key)
  local hash = equality.hash_by(K, comparer, key)
  local entries, index, previous = table.entries, table.buckets[hash % #table.buckets] - 1, -1
  while index >= 0 and not (entries[index].hash == hash and equality.equal_by(K, comparer, entries[index].key, key)) do
    index, previous = entries[index].link - 1, index
  end
  return index, previous, hash
end)

-- The index of the key's entry and of the one before it in its chain, each -1 if there is none; and the key's hash.
local search = vm.inline(function(K, table, key)
  if table.comparer == nil then return search_by(K, table, nil, key) end
  return search_by(K, table, table.comparer, key)
end)

---The index of the key's entry, or -1.
hash_table.find = sized(297, function(K, table, wanted)
  local key = vm.as(K, wanted)
  if table.buckets == nil then return -1 end
  return (search(K, table, key))
end)

---The index of the key's entry, and whether it is a new one.
hash_table.insert = sized(565, function(K, table, wanted)
  local key = vm.as(K, wanted)
  if table.buckets == nil then hash_table.resize(table, 0) end
  local index, _, hash = search(K, table, key)
  if index >= 0 then return index, false end
  if table.free > 0 then
    index = table.free - 1
    table.free = table.entries[index].link
  else
    if table.used == #table.entries then hash_table.resize(table, 2 * table.used) end
    index, table.used = table.used, table.used + 1
  end
  table.entries[index].hash, table.entries[index].key = hash, key
  chain(table.buckets, table.entries, index)
  table.size, table.version = table.size + 1, table.version + 1
  return index, true
end)

---Returns whether the key was there, and its entry or else zeros. It does not disturb a traversal.
hash_table.remove = sized(345, function(K, table, wanted)
  local key, Entry = vm.as(K, wanted), vm.typeof(table.entries).element
  if table.buckets == nil then return false, Entry() end
  local index, previous, hash = search(K, table, key)
  if index < 0 then return false, Entry() end
  local entry = table.entries[index]
  local link = entry.link
  if previous < 0 then table.buckets[hash % #table.buckets] = link else table.entries[previous].link = link end
  table.entries[index] = Entry { hash = REMOVED, link = table.free }
  table.free, table.size = index + 1, table.size - 1
  return true, entry
end)

---A class of `Entry` structs, which have `hash`, `link` and `key`. It has `fields` besides those that all tables have.
function hash_table.class(name, Entry, fields)
  fields.buckets, fields.entries = Links, vm.array(Entry)
  fields.used, fields.size, fields.free, fields.version = i32, i32, i32, i32
  fields.comparer = interfaces.EqualityComparer(Entry.fields.key) -- nil for the default one
  fields.multiplier = vm.i64 -- only for .NET's size
  local Table, is_map = vm.class(name, fields), Entry.fields.value ~= nil

  function Table:count() return self.size end
  function Table:comparer() return self.comparer end

  ---Removes every entry and keeps the capacity.
  function Table:clear()
    if self.used == 0 then return end
    growable.clear(self.buckets, 0, #self.buckets)
    growable.clear(self.entries, 0, self.used)
    self.used, self.size, self.free = 0, 0, 0
  end

  function Table:ensure_capacity(capacity)
    if capacity < 0 then error("a map cannot have a capacity of %d", capacity) end
    if self.buckets == nil then
      if capacity == 0 then return vm.as(i32, 0) end
      hash_table.resize(self, capacity)
    elseif capacity > #self.buckets then
      self.buckets, self.entries = extended(self.entries, self.used, capacity)
      if is_map then self.version = self.version + 1 end -- a set's traversal goes on, and a map's does not
    end
    return vm.as(i32, #self.buckets)
  end

  return Table
end

---A struct cursor over `Table` that yields `read(entry)`, an `Item`. It has `fields` besides those that all have.
function hash_table.cursor(name, Table, Item, read, fields)
  fields.table, fields.index, fields.version, fields.item = Table, i32, i32, Item
  local Cursor = vm.struct(name, fields)

  function Cursor:move_next()
    local table = self.table
    if self.version ~= table.version then error("the map changed while it was being iterated") end
    while self.index < table.used do
      local index = self.index
      self.index = index + 1
      if table.entries[index].hash ~= REMOVED then
        self.item = read(table.entries[index])
        return true
      end
    end
    return false
  end
  function Cursor:current() return self.item end
  function Cursor.dispose() end

  vm.inline(read)
  return Cursor
end

function hash_table.is_removed(table, index) return table.entries[index].hash == REMOVED end

function hash_table.key_of(entry) return entry.key end

return hash_table
