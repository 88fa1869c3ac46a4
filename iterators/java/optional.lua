-- Optional(T), and OptionalInt, OptionalLong and OptionalDouble, which a stream of numbers gives. Each type has one
-- shared empty instance.
local vm = require "escapement.language"
local objects = require "escapement.java.objects"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, func, sized, typed = vm.any, vm.bool, vm.i32, vm.func, vm.sized, vm.typed

local optional = {}

local function complete(Class, T, has_value)
  local define, none = support.definer(Class), support.singleton(Class, Class)
  vm.inline(has_value)
  Class.empty = sized(6, function() return none.instance end)
  define("is_present", 13, {}, bool, function(self) return has_value(self) end)
  define("is_empty", 13, {}, bool, function(self) return not has_value(self) end)
  define("get", 22, {}, T, function(self)
    if self:is_empty() then error("the Optional is empty") end
    return self.value
  end)
  Class.or_else_throw = Class.get
  define("or_else", 16, { T }, T, function(self, other)
    if has_value(self) then return self.value end
    return other
  end)
  define("or_else_get", 21, { func({}, T) }, T, function(self, supply)
    if has_value(self) then return self.value end
    return supply()
  end)
  define("if_present", 18, { func({ T }) }, nil, function(self, action)
    if has_value(self) then action(self.value) end
  end)
  define("if_present_or_else", 27, { func({ T }), func({}) }, nil, function(self, action, otherwise)
    if has_value(self) then action(self.value) else otherwise() end
  end)
  return Class
end

-- Java erases T, so a nil that any Optional has met is in the profile of all. This test is shared in the same way.
local of_nullable = sized(19, typed({ any, func({}, any), func({ any }, any) }, any, function(value, empty, wrap)
  if value == nil then return empty() end
  return wrap(value)
end))

local Optional

-- An Optional of any type, as `equals` sees the other.
local AnyOptional = vm.interface("Optional", { erased_value = func({}, any) })

-- `map` from T to U. The function has its declared type here, so that all calls share a profile, as in the JDK.
local mapping = vm.generic(function(T, U)
  return sized(30, typed({ Optional(T), func({ T }, U) }, Optional(U), function(self, change)
    if self.value == nil then return Optional(U).empty() end
    return Optional(U).of_nullable(change(self.value))
  end))
end)

Optional = vm.generic(function(T)
  local Class = vm.class(type_name("Optional", T), { value = T })
  local define = support.definer(Class)
  Class.of = sized(12, typed({ T }, Class, function(value)
    if value == nil then error("nil reference: Optional.of needs a value, so use of_nullable") end
    return Class { value = value }
  end))
  local wrap = vm.inline(function(value) return Class { value = vm.as(T, value) } end)
  Class.of_nullable = vm.inline(typed({ T }, Class, function(value)
    return vm.as(Class, of_nullable(value, Class.empty, wrap))
  end))
  define("filter", 35, { func({ T }, bool) }, Class, function(self, keep)
    if self.value == nil or keep(self.value) then return self end
    return Class.empty()
  end)
  Class.map = vm.inline(function(self, change)
    return mapping(T, support.kept_as("Optional", vm.result_type(change, T)))(self, change)
  end)
  Class.flat_map = sized(38, function(self, change)
    if self.value == nil then return vm.result_type(change, T).empty() end
    return assert(change(self.value), "nil reference: the function of flat_map has to give an Optional")
  end)
  function Class:erased_value() return self.value end
  define("hash", 8, {}, i32, function(self) return objects.hash(T, self.value) end)
  define("equals", 39, { any }, bool, function(self, other)
    if vm.is(Class, other) then return objects.equal(T, self.value, vm.as(Class, other).value) end
    if not vm.is(AnyOptional, other) then return false end
    return objects.equal(any, vm.as(any, self.value), vm.as(AnyOptional, other):erased_value())
  end)
  return complete(Class, T, function(self) return self.value ~= nil end)
end)
optional.Optional = Optional

local of_numbers = {}
for name, T in pairs { Int = vm.i32, Long = vm.i64, Double = vm.f64 } do
  of_numbers[T] = function()
    local Class = vm.class("Optional" .. name, { value = T, is_set = bool })
    Class.of = sized(9, typed({ T }, Class, function(value) return Class { value = value, is_set = true } end))
    complete(Class, T, function(self) return self.is_set end)
    -- An empty one holds 0, whose hash is 0.
    support.definer(Class)("hash", 19, {}, i32, function(self)
      if T == vm.f64 then return support.parts.doubles.hash(self.value) end
      return T == i32 and self.value or bit.bxor(self.value + 0LL, bit.rshift(self.value + 0LL, 32))
    end)
    support.definer(Class)("equals", 68, { any }, bool, function(self, object)
      if not vm.is(Class, object) then return false end
      local other = vm.as(Class, object)
      if self.is_set ~= other.is_set then return false end
      if T == vm.f64 then return support.parts.doubles.compare(self.value, other.value) == 0 end
      return self.value == other.value
    end)
    Class["get_as_" .. name:lower()] = Class.get
    return Class
  end
end

---The Optional that a stream of `T` gives.
optional.of = vm.generic(function(T) return of_numbers[T] and of_numbers[T]() or Optional(T) end)

local NUMBERS = { OptionalInt = vm.i32, OptionalLong = vm.i64, OptionalDouble = vm.f64 }
return setmetatable(optional, { __index = function(_, name) return NUMBERS[name] and optional.of(NUMBERS[name]) end })
