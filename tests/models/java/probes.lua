-- What the probes of probes.py refer to, and how one is measured. Probes.java is its twin.
-- probes.py puts the probes after this text, so its locals are theirs too.
-- luacheck: ignore 211
local vm = require "escapement"
local java = require "escapement.java"

local Item = vm.class("Item")
vm.fields(Item, { id = vm.i32, twin = Item })
function Item:hash() return self.id * 40503 end
function Item:equals(other) return self.id == other.id end
function Item:compare_to(other) return self.id - other.id end

local function item(id)
  local made = Item { id = id }
  made.twin = made
  return made
end

local Items, Collection, List, Map = vm.array(Item), java.Collection(Item), java.List(Item), java.Map(Item, Item)
local ArrayList, LinkedList, ArrayDeque = java.ArrayList(Item), java.LinkedList(Item), java.ArrayDeque(Item)
local CopyOnWriteArrayList, PriorityQueue = java.CopyOnWriteArrayList(Item), java.PriorityQueue(Item)
local HashSet, LinkedHashSet, TreeSet = java.HashSet(Item), java.LinkedHashSet(Item), java.TreeSet(Item)
local HashMap, LinkedHashMap = java.HashMap(Item, Item), java.LinkedHashMap(Item, Item)
local TreeMap = java.TreeMap(Item, Item)
local Integer, Long, Double, StringBuilder = java.Integer, java.Long, java.Double, java.StringBuilder

local G = vm.statics({
  X = Item, TWO = Items, FEW = List, NO_ITEMS = List, BY_ID = java.Comparator(Item), digest = vm.i64,
}, function(record)
  record.X, record.TWO, record.NO_ITEMS = item(3), Items { item(8), item(5) }, java.empty_list(Item)
  record.FEW = ArrayList.new(java.list_of(Items { item(4), record.X, item(9) }))
  record.BY_ID = java.Comparator(Item).comparing_int(function(each) return each.id % 10 end)
end)

local form_of = vm.generic(function(T)
  if T.kind ~= "class" and T.kind ~= "interface" then return T.kind end
  if T == Item or T == vm.string then return T.name end
  for _, method in ipairs { "entry_set", "iterator", "get_key", "or_else" } do
    if T[method] then return T.name:find "^Optional%a" and T.name or method end
  end
  return "box"
end)

local function note(value)
  local form = form_of(vm.typeof(value))
  if form == "integer" then
    G.digest = vm.rem(G.digest * 31 + value + 1, 9973)
  elseif form == "float" then note(math.floor(value * 1000))
  elseif form == "bool" then note(value and 1 or 0)
  elseif value == nil then note(-1)
  elseif vm.typeof(value) == vm.string then note(#value)
  elseif form == "Item" then note(value.id)
  elseif form == "box" then note(value.value)
  elseif form == "or_else" then note(value:or_else(nil))
  elseif form == "OptionalDouble" then note(value:or_else(0))
  elseif form == "OptionalInt" or form == "OptionalLong" then note(value:or_else(-1))
  elseif form == "entry_set" then note(value:entry_set())
  elseif form == "get_key" then
    note(value:get_key())
    note(value:get_value())
  else
    for each in vm.each(value) do note(each) end
  end
end

local function IS_ODD(each) return each.id % 2 == 1 end
local function IS_RARE(each) return each.id % 11 == 9 end
local function IS_COMMON(each) return each.id % 11 ~= 9 end
local function SAME(each) return each end
local function TWIN(each) return each.twin end
local function FEW_OF() return G.FEW:stream() end
local function ODD_FEW_OF() return G.FEW:stream():filter(IS_ODD) end
local function VALUE_OF(entry) return entry:get_value() end
local function GREATER(a, b) return a.id < b.id and b or a end
local function NOTE_BOTH(key, value) note(key.id + 2 * value.id) end
local function GIVE_X() return G.X end
local function ID(each) return each.id end
local function ID_AS_DOUBLE(each) return each.id / 10 end
local function NAME(each) return "item " .. each.id end
local function INTEGER(each) return Integer.of(each.id * 9) end
local function LONG(each) return Long.of(each.id * 1000000007) end
local function CROWDED(each) return Long.of(each.id * 1024) end
local function DOUBLE(each) return Double.of(each.id / 4) end
local function OBJECT(each) return IS_ODD(each) and vm.as(vm.any, NAME(each)) or vm.as(vm.any, INTEGER(each)) end
local function ODD(n) return n % 2 == 1 end
local function TRIPLE(n) return 3 * n end
local function PLUS(a, b) return a + b end
local FIRST, NOTE, ID_AS_LONG, TWIN_OF = SAME, note, ID, TWIN

local function added(to, items)
  for each in vm.each(items) do to:add(each) end
  return to
end

local function filled(map, items)
  for each in vm.each(items) do map:put(each, each.twin) end
  return map
end

local function merged(map, items)
  for each in vm.each(items) do map:merge(each.twin, each, GREATER) end
  return map
end

local function appended(text, items)
  for each in vm.each(items) do text:append(each.id):append(", ") end
  return text
end

local function items_of(n)
  local items = Items(n)
  for k = 0, n - 1 do items[k] = item((k * k * 7 + k * 2 + 1) % (n + 4)) end
  for k = 0, n - 1 do items[k].twin = items[vm.div(k, 2)] end
  return items
end

local function take_digest(c)
  note(c)
  local digest = G.digest
  G.digest = 0
  return digest
end

local runtime = vm.runtime { model = os.getenv "MODEL", tier = "interpret" }

---Prints "bytes:digest" for each size. The first run only compiles, and runs initialisers.
local function probe(sizes, source, operation)
  for run = 0, #sizes do
    local n = sizes[math.max(run, 1)]
    local items = runtime:call(items_of, n)
    local c = runtime:call(source, items, n)
    local before = runtime:stats().bytes
    runtime:call(operation, c, items, n)
    local bytes, digest = runtime:stats().bytes - before, runtime:call(take_digest, c)
    if run > 0 then io.write(bytes, ":", digest, " ") end
  end
  print()
end
