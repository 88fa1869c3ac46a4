-- What the cases of edges.py refer to, and how one is run. Edges.java is its twin.
-- edges.py puts the cases after this text, so its locals are theirs too.
-- luacheck: ignore 211
local vm = require "escapement"
local java = require "escapement.java"

local Object, String, Integer, Long, Double = vm.any, vm.string, java.Integer, java.Long, java.Double
local Boolean, Collectors, StringBuilder = java.Boolean, java.Collectors, java.StringBuilder

local Key = vm.class("Key", { id = vm.i32 })
function Key:hash() return self.id % 2 end
function Key:equals(other) return self.id == other.id end

local Named = vm.class("Named", {}, Key)

local Tagged = vm.class("Tagged", { tag = vm.i32 }, Key)
function Tagged:hash() return 7 * self.tag end
function Tagged:equals(other) return self.tag == other.tag end

local function pair(map, key, value)
  map:put(key, value)
  return map
end

local function added(to, items)
  for item in vm.each(items) do to:add(item) end
  return to
end

local function filled(map, items)
  for k = 0, #items - 1 do map:put(items[k], items[vm.div(k, 2)]) end
  return map
end

local Hashed = vm.interface("Hashed", { hash = vm.func({}, vm.i32) })
local function hash(item) return item == nil and 0 or vm.as(Hashed, vm.as(Object, item)):hash() end
local function is_odd(item) return bit.bxor(bit.rshift(hash(item), 20), hash(item)) % 2 ~= 0 end
local function parity(item) return Integer.of(is_odd(item) and 1 or 0) end
local function name(item) return item ~= nil and "" .. vm.rem(hash(item), 10) or nil end

local G = vm.statics { digest = vm.i64 }

local form_of = vm.generic(function(T)
  if T.kind ~= "class" and T.kind ~= "interface" then return T.kind end
  return T.entry_set and "map" or T.iterator and "array" or "element"
end)

local function note(value)
  local form = form_of(vm.typeof(value))
  if form == "integer" then
    G.digest = (G.digest * 31 + vm.rem(value, 1000003) + 1) % 9973
  elseif form == "float" then note(Double.of(value):hash())
  elseif form == "bool" then note(value and 1 or 0)
  elseif form == "map" then note(value:entry_set())
  elseif form == "array" then
    for each in vm.each(value) do
      if vm.is_reference(vm.typeof(each)) then note(hash(each)) else note(each) end
    end
  else note(hash(value)) end
end

local Removing = vm.interface("Removing", { remove = vm.func {} })

local function remove_odd(all)
  local cursor, count = all:iterator(), 0
  while cursor:has_next() do
    local item = cursor:next()
    note(item)
    if is_odd(item) then vm.as(Removing, cursor):remove() end
    count = count + 1
  end
  return count
end

local function churn(map, seed)
  local state = seed
  for turn = 0, 899 do
    state = state * 48271 % 2147483647
    local number, choice = vm.div(state, 8) % (20 + seed % 200), turn < 600 and state % 8 or state % 3 + 5
    local key = Long.of(number % 3 == 0 and number * 0x100000000 + number or number * 64)
    if choice < 3 then map:put(key, key)
    elseif choice < 5 then map:merge(key, key, Long.sum)
    else map:remove(key) end
    if turn % 300 == 299 then map:key_set():remove_if(function(each) return each.value % 7 == 0 end) end
    if turn % 50 == 0 then note(map) end
  end
end

local runtime = vm.runtime { model = "jdk25", tier = "interpret" }
local Ints = vm.array(vm.i32)

local function new_ints(length) return Ints(length) end
local function set_int(ints, index, value) ints[index] = value end

local function trials_from(lists)
  local trials = {}
  for number, list in ipairs(lists) do
    trials[number] = runtime:call(new_ints, #list)
    for index, value in ipairs(list) do runtime:call(set_int, trials[number], index - 1, value) end
  end
  return trials
end

local function picked(pool, trial, from, to)
  local items = vm.array(vm.result_type(pool, vm.i32))(to - from)
  for index = from, to - 1 do items[index - from] = pool(trial[index]) end
  return items
end

---Prints the digest of each trial, or "!" if it traps. `sources` and `operations` choose theirs by its number.
local function edges(trials, pool, source_count, sources, operation_count, operations)
  local function run(source, operation, trial)
    local A, B = picked(pool, trial, 5, 5 + trial[4]), picked(pool, trial, 5 + trial[4], #trial)
    G.digest = 0
    local c = sources(source, A, B)
    operations(operation, c, A, B, pool(trial[2]), pool(trial[3]), trial[0], trial[1])
    note(c)
    return G.digest
  end
  for source = 1, source_count do
    for operation = 1, operation_count do
      for _, trial in ipairs(trials) do
        local succeeded, result = pcall(runtime.call, runtime, run, source, operation, trial)
        if not succeeded and not tostring(result):find "\n%s+at " then error(result, 0) end
        io.write(succeeded and result or "!", " ")
      end
      print()
    end
  end
end
