-- How collections hash, match and order values of each type. They ask from VM code, which is compiled after the
-- script's body has ended, so a type may gain its methods after its collection's type is made.
local vm = require "escapement.language"
local front = require "escapement.front"

local any, i64 = vm.any, vm.i64
local HASH_MODULUS = 0x7fffffff
local FIELD_MULTIPLIER = 1327217885 -- the modulus over the golden ratio, so that no two small tuples collide

local keys = {}

local function same(a, b) return a == b end
local function built_in_hash(key) return vm.hash(key) end

local function ordered(rules)
  local before = rules.before
  rules.compare = vm.inline(function(a, b) return before(a, b) and -1 or before(b, a) and 1 or 0 end)
  return rules
end

local scalars = {
  integer = ordered { hash = built_in_hash, equal = same, before = function(a, b) return a < b end },
  bool = ordered { hash = built_in_hash, equal = same, before = function(a, b) return b and not a end },
  -- As in .NET, every NaN is one value, which comes first, and the two zeros are one.
  float = ordered {
    hash = vm.inline(function(key) return key == key and vm.hash(key) or 0 end),
    equal = vm.inline(function(a, b) return a == b or a ~= a and b ~= b end),
    before = vm.inline(function(a, b) return a < b or a ~= a and b == b end),
  },
}

local function kind_of(T) return getmetatable(T).kind end -- T.kind could be a method

local function is_virtual(T, name)
  local declared = getmetatable(T)
  for _, method in ipairs(declared.methods or {}) do
    if method.name == name then return true end
  end
  return declared.base ~= nil and is_virtual(declared.base, name)
end

function keys.has_method(T, name) return T[name] ~= nil or is_virtual(T, name) end

---------------------------------------------------------------- The three methods

local function sign_if_float(order)
  if vm.typeof(order) == vm.f64 then return order < 0 and -1 or order > 0 and 1 or 0 end
  return order
end
vm.inline(sign_if_float)

local calls = {
  hash = function(a) return a:hash() end,
  equals = function(a, b) return a:equals(b) end,
  compare = vm.inline(function(a, b) return sign_if_float(a:compare(b)) end),
  compare_to = vm.inline(function(a, b) return sign_if_float(a:compare_to(b)) end),
}

-- `unmatched` is the answer for objects that have no such method, or whose method cannot take the other's class.
local ROLES = {
  hash = { names = { "hash" }, Result = i64, unmatched = built_in_hash },
  equal = { names = { "equals" }, Result = vm.bool, unmatched = same },
  compare = {
    names = { "compare_to", "compare" }, Result = i64,
    unmatched = function(a, b)
      if a ~= b then error("two objects have no order: give their class compare(other), or pass a comparer") end
      return 0
    end,
  },
}

-- The function that calls `T`'s method for a role, if `has(T, name)` finds one.
local function call_for(role, T, has)
  for _, name in ipairs(ROLES[role].names) do
    if has(T, name) then return calls[name] end
  end
end

---------------------------------------------------------------- By the object's own class
-- A method is chosen by the static type, unless it is called through an interface. So the methods here are reached by a
-- cast, which a class passes if its method compiles for the interface's parameters.

---Gives a method to each type for which `make(T)` returns one, and to its subclasses. `name` starts with "@".
function keys.derive(name, make) front[name] = vm.generic(make) end

local Offering = vm.generic(function(name, Result, ...)
  return vm.interface(name, { [name] = vm.func({ ... }, Result) })
end)

---VM code for two references: the derived method `name` of `a`, if it can take `b` as an `Other`, and else `otherwise`.
function keys.dispatcher(name, Result, Other, otherwise)
  local Able = Offering(name, Result, Other)
  return vm.inline(function(a, b)
    local object = vm.as(any, a)
    if not (vm.is(Able, object) and vm.is(Other, b)) then return otherwise(a, b) end
    local able = vm.as(Able, object)
    return able[name](able, vm.as(Other, b))
  end)
end

local function is_struct(T) return kind_of(T) == "struct" end

-- The last resort. An object that gets here although it has the method has one that did not compile.
local function unmatched_or_broken(role)
  local name, unmatched = "@has " .. role, ROLES[role].unmatched
  keys.derive(name, function(T) return call_for(role, T, rawget) and function() end end)
  local Declaring = Offering(name, nil)
  local message = ("an object's '%s' does not compile: call it directly to see why"):format(ROLES[role].names[1])
  return function(a, b)
    if vm.is(Declaring, vm.as(any, a)) then error(message) end
    if role == "hash" then return unmatched(a) end
    return unmatched(a, b)
  end
end

local by_class = {}

-- Each class needs a function of its own: one that it shared with its base would count as inherited.
keys.derive("@hash", function(T)
  if is_struct(T) then return keys.rules(T).hash end
  return rawget(T, "hash") and function(self) return self:hash() end
end)
local Hashed, hash_without_method = Offering("@hash", i64), unmatched_or_broken "hash"

function by_class.hash()
  return vm.inline(function(key)
    local object = vm.as(any, key)
    if not vm.is(Hashed, object) then return hash_without_method(object, nil) end
    local hashed = vm.as(Hashed, object)
    return hashed["@hash"](hashed)
  end)
end

-- `equals(other)` and `compare(other)` are written for some class of `other`: the static type, the class that has the
-- method, or one of its bases. Each is tried in turn.
for _, role in ipairs { "equal", "compare" } do
  local plain, checked, Result = "@" .. role, "@checked " .. role, ROLES[role].Result
  local unmatched = ROLES[role].unmatched

  local function as_a_base(Class)
    if not Class then return keys.dispatcher(plain, Result, any, unmatched) end
    return keys.dispatcher(plain, Result, Class, as_a_base(getmetatable(Class).base))
  end

  keys.derive(plain, function(T)
    local call = call_for(role, T, rawget)
    return call and function(self, other) return call(self, other) end
  end)
  keys.derive(checked, function(T)
    if is_struct(T) then
      return function(self, other)
        if vm.is(T, other) then return keys.rules(T)[role](self, vm.as(T, other)) end
        return unmatched(nil, other)
      end
    end
    local call = call_for(role, T, rawget)
    local otherwise = call and as_a_base(getmetatable(T).base)
    return call and function(self, other)
      if vm.is(T, other) then return call(self, vm.as(T, other)) end
      return otherwise(self, other)
    end
  end)

  local by_own_class = keys.dispatcher(checked, Result, any, unmatched_or_broken(role))
  by_class[role] = function(K) return keys.dispatcher(plain, Result, K, by_own_class) end
end

local with_boxes_of = {}

function with_boxes_of.hash(Number, rule, others)
  return function(key)
    if vm.is(Number, key) then return rule(vm.unbox(Number, key)) end
    return others(key)
  end
end

function with_boxes_of.equal(Number, rule, others)
  return function(a, b)
    if vm.is(Number, a) and vm.is(Number, b) then return rule(vm.unbox(Number, a), vm.unbox(Number, b)) end
    return others(a, b)
  end
end
with_boxes_of.compare = with_boxes_of.equal

local function rule_for_any(role)
  local rule = by_class[role](any)
  for _, T in ipairs(front.builtins.types) do
    if scalars[kind_of(T)] then rule = vm.inline(with_boxes_of[role](T, scalars[kind_of(T)][role], rule)) end
  end
  return rule
end

-- No class satisfies this. The test is there because code that has it is compiled again if a subclass turns up.
local Unmet = vm.interface("Unmet", { ["no such method"] = vm.func {} })

local function rule_for_class(role, Class, exact)
  -- VM code would take the declaration itself for the class.
  local declared, dynamic = setmetatable({}, { __index = getmetatable(Class) }), by_class[role](Class)
  if role == "hash" then
    return vm.inline(function(key)
      if declared.is_extended or vm.is(Unmet, key) then return dynamic(key) end
      return exact(key)
    end)
  end
  return vm.inline(function(a, b)
    if declared.is_extended or vm.is(Unmet, a) then return dynamic(a, b) end
    return exact(a, b)
  end)
end

---------------------------------------------------------------- By the static type

local function with_field(rules, name, Field)
  return {
    hash = function(key) return rules.hash(key) * FIELD_MULTIPLIER + keys.hash(Field, key[name]) end,
    equal = function(a, b) return rules.equal(a, b) and keys.equal(Field, a[name], b[name]) end,
  }
end

local function field_by_field(Struct)
  local rules = { hash = function() return 0 end, equal = function() return true end }
  for _, field in ipairs(getmetatable(Struct).fields or {}) do rules = with_field(rules, field.name, field.type) end
  local message = ("%s has no order: give it compare(other), or pass a comparer"):format(tostring(Struct))
  rules.compare = vm.typed({ Struct, Struct }, i64, function(_, _) error(message) end)
  return rules
end

local function rule_for(role, K)
  local kind, own = kind_of(K), call_for(role, K, keys.has_method)
  if K == any then return rule_for_any(role) end
  if own and call_for(role, K, is_virtual) == own then return own end
  if kind == "interface" then return by_class[role](K) end
  if kind == "class" then return rule_for_class(role, K, own or ROLES[role].unmatched) end
  return own or kind == "struct" and field_by_field(K)[role] or ROLES[role].unmatched
end

---The functions `hash(a)`, `equal(a, b)`, `compare(a, b)` and `before(a, b)`, for values of `K` that are not nil.
keys.rules = vm.generic(function(K)
  if scalars[kind_of(K)] then return scalars[kind_of(K)] end
  local compare = rule_for("compare", K)
  return {
    hash = rule_for("hash", K), equal = rule_for("equal", K), compare = compare,
    before = function(a, b) return compare(a, b) < 0 end,
  }
end)

---Refuses a type whose values cannot have an order of their own.
keys.expect_order = vm.generic(function(K)
  local kind = kind_of(K)
  local may_vary = kind == "any" or kind == "interface" or getmetatable(K).is_extended
  if scalars[kind] or may_vary or call_for("compare", K, keys.has_method) then return true end
  front.refuse("%s has no order: write function %s:compare(other), or pass a comparer", tostring(K), tostring(K))
end)

---From 0 to 2^31 - 2, and depends on all 64 bits of the key's own hash.
keys.hash = vm.inline(function(K, key)
  if vm.is_reference(K) and key == nil then return 0 end
  return keys.rules(K).hash(key) % HASH_MODULUS
end)

keys.equal = vm.inline(function(K, a, b)
  if vm.is_reference(K) and (a == nil or b == nil) then return a == nil and b == nil end
  return keys.rules(K).equal(a, b)
end)

---Negative, zero or positive. Nil comes first.
keys.compare = vm.inline(function(K, a, b)
  if vm.is_reference(K) and (a == nil or b == nil) then return (a == nil and 0 or 1) - (b == nil and 0 or 1) end
  return keys.rules(K).compare(a, b)
end)

---`key` as a `K`. No map of .NET's takes nil.
keys.never_nil = vm.inline(function(K, key)
  local converted = vm.as(K, key)
  if vm.is_reference(K) and converted == nil then error("a key cannot be nil") end
  return converted
end)

---Traps, naming the key if it is a number.
keys.absent = vm.generic(function(K)
  if K.kind == "integer" then return function(key) error("the map has no key %d", key) end end
  return function(_) error("the map has no such key") end
end)

return keys
