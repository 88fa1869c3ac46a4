-- Lua's table library and the helpers of its basic functions, as VM code. vm/front/lua/basics.c calls them.
local vm = require "escapement.language"
local front = require "escapement.front"
local primitive = require "escapement.primitive"
local strings = require "escapement.strings"

front.halt = primitive "halt" -- a trap that pcall cannot catch, for what is no error in LuaJIT
local halt, copy_of_body = front.halt, primitive "copy_of_body"

require "escapement.entries"

local BASICS = "ipairs pairs next rawget rawset rawequal setmetatable getmetatable type select unpack pcall xpcall"
for name in BASICS:gmatch "%S+" do front.intrinsics[_G[name]] = name end
for name in ("insert remove concat sort"):gmatch "%S+" do front.intrinsics[table[name]] = "table." .. name end

---The type of a Lua table from keys of `K` to values of `V`, for a declared field or parameter.
---@type fun(K: escapement.Type, V: escapement.Type): escapement.Type
vm.table = vm.generic(function(K, V)
  local key, value = front.expect_type(K, "the key of vm.table"), front.expect_type(V, "the value of vm.table")
  if key.kind == "struct" or value.kind == "struct" then
    front.refuse("a table cannot hold structs, which cannot be nil: use a class, or a vm.array")
  end
  local T = front.declare("table", ("table(%s, %s)"):format(key.name, value.name), { is_declared = true })
  T.key, T.value = K, V
  return T
end)

-- ---- Tables of the script's body ----

local MOST_ENTRIES = 10000

local function refuse_cycle(value, open, done)
  if type(value) ~= "table" or front.declaration(value) or done[value] then return end
  if open[value] then
    front.refuse("a table of the body that holds itself cannot be data in VM code: build it in setup")
  end
  open[value] = true
  for _, held in next, value do refuse_cycle(held, open, done) end
  done[value] = true
end

local holders = setmetatable({}, { __mode = "k" })

-- The statics whose initialiser makes the VM's copy of a table.
function front.holder_of_copy(original)
  if not holders[original] then
    refuse_cycle(original, {}, {})
    holders[original] = vm.statics({ copy = vm.any }, function(holder) holder.copy = copy_of_body(original) end)
  end
  return holders[original]
end

local inherited = { [true] = setmetatable({}, { __mode = "k" }), [false] = setmetatable({}, { __mode = "k" }) }

-- What a key that is text, or one that is not, can find through the __index `class` and its bases; nil if nothing.
-- Metamethods are left out, since a class holds itself under __index.
function front.inherited_from(class, is_text)
  local found, from = inherited[is_text][class] or {}, class
  while type(from) == "table" do
    for key, value in next, from do
      local is_wanted = (type(key) == "string") == is_text and not (is_text and key:find "^__")
      if is_wanted and found[key] == nil then found[key] = value end
    end
    from = getmetatable(from) and rawget(getmetatable(from), "__index")
  end
  inherited[is_text][class] = found
  return from and class or next(found) ~= nil and found or nil
end

-- Key, value, key, ... in an order that is the same in every run, so that counts repeat.
function front.entries_in_order(original)
  local keys, entries = {}, {}
  for key in next, original do keys[#keys + 1] = key end
  if #keys > MOST_ENTRIES then
    front.refuse("a table of the body is limited to %d entries in VM code: fill a table in setup", MOST_ENTRIES)
  end
  table.sort(keys, function(a, b)
    if type(a) ~= type(b) then return type(a) < type(b) end
    return (type(a) == "number" or type(a) == "string") and a < b
  end)
  for i, key in ipairs(keys) do entries[2 * i - 1], entries[2 * i] = key, rawget(original, key) end
  return entries
end

-- ---- Helpers of the basic functions ----

front.pairs_mark, front.next = {}, next

function front.ipairs_step(list, position)
  local value = rawget(list, position + 1)
  if value ~= nil then return position + 1, value end
end

function front.own_or_inherited(own, index, key)
  if own ~= nil then return own end
  return index[key]
end

function front.own_or_computed(own, index, object, key)
  if own ~= nil then return own end
  return (index(object, key))
end

-- In the library, == never calls __eq.
function front.raw_equal(a, b) return a == b end

function front.equal_by(metamethod, a, b)
  if a == b then return true end
  return a ~= nil and b ~= nil and not not metamethod(a, b)
end

function front.element_up_to(list, position, last)
  if position <= last then return rawget(list, position) end
end

-- What math.max or math.min is given in place of all that unpack would give it.
function front.extreme_of(choose, list, first, last)
  local best = choose(rawget(list, first))
  for position = first + 1, last or #list do best = choose(best, rawget(list, position)) end
  return best
end

function front.text_of_optional(value)
  if value == nil then return "nil" end
  return tostring(vm.as(vm.typeof(value), value))
end

front.extend_message = vm.noinline(function(text, piece, filling) return text .. piece .. filling end)

front.place_error = vm.noinline(function(position, thrown)
  if not vm.is(vm.string, thrown) then return thrown end
  return vm.as(vm.any, position .. vm.as(vm.string, thrown))
end)

function front.trap_with(thrown)
  if vm.is(vm.string, thrown) then error(vm.as(vm.string, thrown)) end
  error(thrown)
end

function front.type_of_error(thrown)
  if thrown == nil then return "nil" end
  return vm.is(vm.string, thrown) and "string" or "table"
end

-- ---- The table library ----

front.append = vm.inline(function(list, value) list[#list + 1] = value end)

front["table.insert"] = function(list, position, value)
  local count = #list
  if position < 1 then halt("table.insert is given a position below 1") end
  for at = count, position, -1 do list[at + 1] = rawget(list, at) end
  list[position] = value
end

front["table.remove"] = function(list, given)
  local count = #list
  local position = given or count
  if position < 1 or position > count then return end
  local removed = rawget(list, position)
  for at = position, count - 1 do list[at] = rawget(list, at + 1) end
  list[count] = nil
  return removed
end

local Strings = vm.array(vm.string)

front["table.concat"] = function(list, separator, from, to)
  local first = from or 1
  local pieces = Strings(math.max((to or #list) - first + 1, 0))
  for i = 0, #pieces - 1 do
    local piece = rawget(list, first + i)
    if type(piece) ~= "string" and type(piece) ~= "number" then
      error("invalid value (at index %d) in table for 'concat'", first + i)
    end
    pieces[i] = tostring(piece)
  end
  local between = vm.as(vm.string, tostring(separator or ""))
  local length, at = math.max(#pieces - 1, 0) * #between, 0
  for piece in vm.each(pieces) do length = length + #piece end
  local buffer = strings.open(length)
  for i = 0, #pieces - 1 do
    if i > 0 then at = strings.write(buffer, at, between) end
    at = strings.write(buffer, at, pieces[i])
  end
  return strings.close(buffer)
end

local function ascending(a, b) return a < b end

local function swap(list, i, k) list[i], list[k] = rawget(list, k), rawget(list, i) end

-- Elements that compare equal end up where LuaJIT leaves them, so this makes the same comparisons in the same order:
-- the pivot is the median of the ends and the middle, and the smaller side is sorted first.
local function sort_range(list, low, high, before)
  while low < high do
    if before(rawget(list, high), rawget(list, low)) then swap(list, low, high) end
    if high - low == 1 then return end
    local middle = vm.div(low + high, 2)
    if before(rawget(list, middle), rawget(list, low)) then
      swap(list, middle, low)
    elseif before(rawget(list, high), rawget(list, middle)) then
      swap(list, middle, high)
    end
    if high - low == 2 then return end

    local pivot, up, down = rawget(list, middle), low, high - 1
    swap(list, middle, high - 1)
    while true do
      up, down = up + 1, down - 1
      while before(rawget(list, up), pivot) do
        if up >= high then error("invalid order function for sorting") end
        up = up + 1
      end
      while before(pivot, rawget(list, down)) do
        if down <= low then error("invalid order function for sorting") end
        down = down - 1
      end
      if down < up then break end
      swap(list, up, down)
    end
    swap(list, high - 1, up)

    if up - low < high - up then
      sort_range(list, low, up - 1, before)
      low = up + 1
    else
      sort_range(list, up + 1, high, before)
      high = up - 1
    end
  end
end

front["table.sort"] = function(list, before) sort_range(list, 1, #list, before) end
function front.sort_ascending(list) sort_range(list, 1, #list, ascending) end
