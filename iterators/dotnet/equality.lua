-- .NET's default comparers: how its collections and queries hash, match and order values.
-- A struct without `hash` or `equals` falls back on System.ValueType's, which take boxes.
local vm = require "escapement.language"
local bulk = require "escapement.bulk"
local keys = require "escapement.iterators.keys"

local any = vm.any
local WIDTHS = { bool = 1, u8 = 1, i8 = 1, i16 = 2, u16 = 2, char = 2, i32 = 4, i64 = 8, u64 = 8 }

local function fields_of(Struct) return getmetatable(Struct).fields or {} end
local function is_struct(T) return getmetatable(T).kind == "struct" end

-- The size and alignment of a value that can be compared as memory: it has only integers, no padding and no methods
-- to compare it by.
local function plain_size(T)
  if not is_struct(T) then return WIDTHS[tostring(T)], WIDTHS[tostring(T)] end
  if rawget(T, "equals") or rawget(T, "hash") then return nil end
  local bytes, align = 0, 1
  for _, field in ipairs(fields_of(T)) do
    local field_bytes, field_align = plain_size(field.type)
    if not field_bytes then return nil end
    bytes, align = bytes + field_bytes, math.max(align, field_align)
  end
  return bytes % align == 0 and bytes or nil, align
end

local lacks = vm.generic(function(T, method) return is_struct(T) and rawget(T, method) == nil end)
local is_integer = vm.generic(function(T) return getmetatable(T).kind == "integer" end)
local is_plain = vm.generic(function(T) return plain_size(T) ~= nil end)

local function boxed(T, value)
  if vm.is_reference(T) then return value end
  return vm.box(T, value)
end

local equality = {}

-- VM code that combines `step(name, Field)` for every field. A loop could not, as each field has a type of its own.
local function over_fields(Struct, last, step)
  local fields, combined = fields_of(Struct), last
  for index = #fields, 1, -1 do combined = step(fields[index].name, fields[index].type, combined) end
  return combined
end

local xor_of_fields = vm.generic(function(Struct)
  return over_fields(Struct, function() return 0 end, function(name, Field, rest)
    return function(value) return bit.bxor(keys.hash(Field, value[name]), rest(value)) end
  end)
end)

-- .NET 8 only XORs the words of a plain struct, so keys such as (1, 2) and (2, 1) collide, and cost more boxes.
local hash_of_box = vm.slow_path(function(Struct, box)
  local value = vm.unbox(Struct, box)
  if vm.release() == 8 and is_plain(Struct) then return xor_of_fields(Struct)(value) end
  return keys.hash(Struct, value)
end)

local boxes_match

local fields_match = vm.slow_path(function(Field, _, a, b)
  if vm.is_reference(Field) then return equality.equal(Field, a, b) end
  if lacks(Field, "equals") then return boxes_match(Field, a, b) end
  return keys.equal(Field, vm.unbox(Field, a), vm.unbox(Field, b))
end)

-- Any other struct is compared by reflection, which lists its fields and boxes each one that it gets to.
local equal_by_reflection = vm.generic(function(Struct)
  local count = #fields_of(Struct)
  local all_match = over_fields(Struct, function() return true end, function(name, Field, rest)
    return function(listed, a, b)
      return fields_match(Field, listed, boxed(Field, a[name]), boxed(Field, b[name])) and rest(listed, a, b)
    end
  end)
  return function(a, b) return all_match(vm.array(any)(count), a, b) end
end)

boxes_match = vm.slow_path(function(Struct, a, b)
  if is_plain(Struct) then return keys.equal(Struct, vm.unbox(Struct, a), vm.unbox(Struct, b)) end
  return equal_by_reflection(Struct)(vm.unbox(Struct, a), vm.unbox(Struct, b))
end)

-- Such a struct is compared in the same way when it is in a box already.
keys.derive("@value equal", function(T)
  if not lacks(T, "equals") or is_plain(T) then return nil end
  return function(self, other) return vm.is(T, other) and equal_by_reflection(T)(self, vm.as(T, other)) end
end)

local equal_if_boxed = vm.generic(function(T)
  local kind = getmetatable(T).kind
  if kind ~= "any" and kind ~= "interface" then return false end
  return keys.dispatcher("@value equal", vm.bool, any, keys.rules(T).equal)
end)

---From 0 to 2^31 - 1.
function equality.hash(T, value)
  if lacks(T, "hash") then return hash_of_box(T, vm.box(T, value)) end
  return keys.hash(T, value)
end

function equality.equal(T, a, b)
  if lacks(T, "equals") then return boxes_match(T, vm.box(T, a), vm.box(T, b)) end
  if equal_if_boxed(T) and a ~= nil and b ~= nil then return equal_if_boxed(T)(a, b) end
  return keys.equal(T, a, b)
end

---Negative, zero or positive. Nil comes first, and then NaN.
function equality.compare(T, a, b)
  keys.expect_order(T)
  return keys.compare(T, a, b)
end

-- The same three by an EqualityComparer(T) or a Comparer(T), for which nil is the default one.

function equality.hash_by(T, comparer, value)
  if comparer == nil then return equality.hash(T, value) end
  if vm.is_reference(T) and value == nil then return 0 end
  return bit.band(comparer:hash(value), 0x7fffffff)
end

function equality.equal_by(T, comparer, a, b)
  if comparer == nil then return equality.equal(T, a, b) end
  return comparer:equals(a, b)
end

function equality.compare_by(T, comparer, a, b)
  if comparer == nil then return keys.compare(T, a, b) end
  return comparer:compare(a, b)
end

local fits_a_register = vm.generic(function(T)
  local bytes = lacks(T, "equals") and plain_size(T)
  return bytes == 1 or bytes == 2 or bytes == 4 or bytes == 8
end)

---As `equal`, for a search of an array, which compares small plain structs as memory.
function equality.equal_in_array(T, a, b)
  if fits_a_register(T) then return keys.equal(T, a, b) end
  return equality.equal(T, a, b)
end

---The index of `wanted` among the first `count` of `items`, or -1.
function equality.index_of(T, items, count, wanted)
  local value = vm.as(T, wanted)
  if is_integer(T) then return vm.as(vm.i32, bulk.search(items, 0, count, value)) end
  for index = 0, count - 1 do
    if equality.equal_in_array(T, items[index], value) then return vm.as(vm.i32, index) end
  end
  return vm.as(vm.i32, -1)
end

---The same among `count` of `items`, from the index `first` on by steps of 1 or -1.
function equality.search(T, items, first, count, step, wanted)
  local value = vm.as(T, wanted)
  if is_integer(T) and step == 1 then return vm.as(vm.i32, bulk.search(items, first, count, value)) end
  for passed = 0, count - 1 do
    local index = first + passed * step
    if equality.equal_in_array(T, items[index], value) then return vm.as(vm.i32, index) end
  end
  return vm.as(vm.i32, -1)
end

-- .NET's compiler knows the default comparers, so these are no calls there.
for _, name in ipairs { "hash", "equal", "compare" } do
  vm.inline(equality[name])
  vm.inline(equality[name .. "_by"])
end

return equality
