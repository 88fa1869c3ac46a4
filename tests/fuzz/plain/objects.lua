-- The types of docs/language.md, on Lua tables. A type has `zero()`, and `convert(x)` for a value that is given it.
--
-- An object or struct is a proxy whose metatable is its type, so that every store converts. A struct never changes
-- place: storing one refills the struct that is there. A value of an interface or of vm.any is a view of its target,
-- and boxing is making a view of a copy.
local numbers = require "numbers"
local trap = require "trap"

local getmetatable, setmetatable, next = getmetatable, setmetatable, next
local struct_types = setmetatable({}, { __mode = "k" })
local objects, vm = {}, {}
objects.vm = vm

local function nothing() end
local function same(x) return x end

local function target_of(x)
  if type(x) == "table" and rawget(x, "view_of") then return x.view_of end
  return x
end

function objects.copy(x)
  if not struct_types[getmetatable(x)] then return x end
  local values = {}
  for name, value in next, x._values do values[name] = objects.copy(value) end
  return setmetatable({ _values = values }, getmetatable(x))
end

-- What a variable or field that held `old` holds once `new` is assigned to it.
function objects.refill(old, new)
  if not struct_types[getmetatable(old)] then return new end
  local values = old._values
  for name in next, getmetatable(old).fields do values[name] = objects.refill(values[name], new._values[name]) end
  return old
end

function objects.identical(a, b) return rawequal(target_of(a), target_of(b)) end

for name, c_type in pairs { u8 = "uint8_t", i8 = "int8_t", u16 = "uint16_t", i16 = "int16_t", i32 = "int32_t",
  i64 = "int64_t", f32 = "float", f64 = "double" } do
  local convert = numbers.narrowing(c_type)
  local zero = convert(0)
  vm[name] = { convert = convert, zero = function() return zero end }
end
vm.bool = { convert = same, zero = function() return false end }

local function construct(T, given)
  local values = {}
  for name, Field in next, T.fields do
    if given and given[name] ~= nil then values[name] = Field.convert(given[name]) else values[name] = Field.zero() end
  end
  return setmetatable({ _values = values }, T)
end

local function extends(T, Base)
  while T and T ~= Base do T = type(T) == "table" and rawget(T, "base") end
  return T == Base
end

-- The script's methods are stored in the type's `methods`, where they cannot collide with the keys used here.
local function record_type(fields, is_value)
  local T = { fields = fields or {}, methods = {}, virtual = {}, declared = {} }
  struct_types[T] = is_value
  function T.zero() return is_value and construct(T) or nil end
  function T.convert(x)
    if x == nil then return is_value and trap("null") or nil end
    x = target_of(x)
    return extends(getmetatable(x), T) and objects.copy(x) or trap("cast")
  end
  function T.__index(object, key)
    if T.fields[key] then return object._values[key] end
    if T.virtual[key] then return T.virtual[key] end
    return T.methods[key]
  end
  function T.__newindex(object, key, value)
    object._values[key] = objects.refill(object._values[key], T.fields[key].convert(value))
  end
  local function method(_, key) return T.declared[key] and T.declared[key](T.methods[key]) or T.methods[key] end
  return setmetatable(T, { __call = construct, __index = method, __newindex = T.methods })
end

function vm.class(_, fields, Base)
  local T = record_type(fields, false)
  if not Base then return T end
  for name, Field in next, Base.fields do T.fields[name] = Field end
  rawset(T, "base", Base)
  setmetatable(T.methods, { __index = Base.methods })
  setmetatable(T.virtual, { __index = Base.virtual })
  setmetatable(T.declared, { __index = Base.declared })
  return T
end

function vm.struct(_, fields) return record_type(fields, true) end
function vm.fields(T, fields) T.fields = fields end

-- The initialiser runs at the last moment that the language allows: the record's first use.
function vm.statics(fields, initialise)
  local record = construct(record_type(fields, false))
  local function ready()
    local pending = initialise
    initialise = nil
    if pending then pending(record) end
    return record
  end
  return setmetatable({}, {
    __index = function(_, key) return ready()[key] end,
    __newindex = function(_, key, value) ready()[key] = value end,
  })
end

local function array_iterator(array)
  local index = -1LL
  return {
    move_next = function() index = index + 1; return index < #array end,
    current = function() return objects.copy(array[index]) end,
    dispose = nothing,
  }
end

-- An array is a userdata, since LuaJIT does not ask a table's metatable for its length.
function vm.array(Element)
  local prototype = newproxy(true)
  local meta = getmetatable(prototype)
  local function slot(array, index)
    local items = debug.getfenv(array)
    if index < 0 or index >= items.length then trap("index") end
    return items, tonumber(index)
  end
  local methods = { iterator = array_iterator }
  function meta.__len(array) return debug.getfenv(array).length end
  function meta.__index(array, index)
    if type(index) == "string" then return methods[index] end
    local items, at = slot(array, index)
    return items[at]
  end
  function meta.__newindex(array, index, value)
    local items, at = slot(array, index)
    items[at] = objects.refill(items[at], Element.convert(value))
  end
  local function filled(length, element_at)
    local items = { length = length }
    for at = 0, tonumber(length) - 1 do items[at] = element_at(at) end
    return debug.setfenv(newproxy(prototype), items)
  end
  function methods.clone(array) return filled(#array, function(at) return objects.copy(array[at]) end) end
  local function new(_, given)
    if type(given) ~= "table" then return filled(given, Element.zero) end
    return filled(table.maxn(given) + 0LL, function(at) return Element.convert(given[at + 1]) end)
  end
  return setmetatable({ zero = nothing, convert = target_of }, { __call = new })
end

local function converted(types, from, value, ...)
  if types[from] then return types[from].convert(value), converted(types, from + 1, ...) end
end

function vm.func(parameters, Result)
  local T = { parameters = parameters, zero = nothing }
  function T.returned(value)
    if Result then return Result.convert(value) end
  end
  function T.convert(f)
    return f and function(...) return T.returned(f(converted(parameters, 1, ...))) end
  end
  return T
end

-- A virtual call converts its arguments and its result. So does a base call, which asks the type for the method.
function vm.methods(Class, signatures)
  for name, signature in pairs(signatures) do
    Class.declared[name] = function(body)
      return function(object, ...) return signature.returned(body(object, converted(signature.parameters, 1, ...))) end
    end
    Class.virtual[name] = function(object, ...) return getmetatable(object)[name](object, ...) end
  end
end

function vm.interface(_, signatures)
  local methods = {}
  for name, signature in pairs(signatures) do
    methods[name] = function(view, ...)
      return signature.returned(view.view_of[name](view.view_of, converted(signature.parameters, 1, ...)))
    end
  end
  local T = { __index = methods, zero = nothing }
  function T.convert(x)
    return x and setmetatable({ view_of = target_of(objects.copy(x)) }, T)
  end
  return T
end
vm.any = vm.interface("any", {})

function vm.as(T, x) return T.convert(x) end
function vm.is(T, x) return extends(getmetatable(target_of(x)), T) end
function vm.div(a, b) return b == 0 and trap("division") or a / b end
function vm.rem(a, b) return a - vm.div(a, b) * b end
function vm.zero(T) return T.zero() end
function vm.box(T, n) return { number = T.convert(n) } end
function vm.unbox(_, box) return target_of(box).number end
vm.opaque, vm.inline, vm.noinline, vm.collect = same, same, same, nothing

return objects
