-- How maps hash, match and order keys of each type. Maps ask from VM code, which is compiled after the script's body
-- has ended, so a key type may gain its methods after the map type is made.
local vm = require "escapement.language"

local function same(a, b) return a == b end
local function smaller(a, b) return a < b end
local function built_in_hash(key) return vm.hash(key) end

local function itself(key) return key end

local function never_nan(key)
  if key ~= key then error("a key cannot be NaN") end
  return key
end

local scalars = {
  integer = { normal = itself, hash = built_in_hash, equal = same, before = smaller },
  float = { normal = never_nan, hash = built_in_hash, equal = same, before = smaller },
  bool = { normal = itself, hash = built_in_hash, equal = same, before = function(a, b) return b and not a end },
}

local function has_method(T, name)
  local declared = getmetatable(T)
  for _, method in ipairs(declared.methods or {}) do
    if method.name == name then return true end
  end
  return T[name] ~= nil or declared.base ~= nil and has_method(declared.base, name)
end

local rules_of

local function with_field(rules, name, Field)
  local field = rules_of(Field)
  return {
    hash = function(key) return rules.hash(key) * 31 + field.hash(field.normal(key[name])) end,
    equal = function(a, b) return rules.equal(a, b) and field.equal(a[name], b[name]) end,
  }
end

local function field_by_field(Struct)
  local rules = { hash = function() return 0 end, equal = function() return true end }
  for _, field in ipairs(getmetatable(Struct).fields or {}) do rules = with_field(rules, field.name, field.type) end
  return rules
end

rules_of = vm.generic(function(K)
  local kind = getmetatable(K).kind -- K.kind could be a method
  if scalars[kind] then return scalars[kind] end
  local default = kind == "struct" and field_by_field(K) or { hash = built_in_hash, equal = same }
  return {
    normal = itself,
    hash = has_method(K, "hash") and function(key) return key:hash() end or default.hash,
    equal = has_method(K, "equals") and function(a, b) return a:equals(b) end or default.equal,
    before = function(a, b) return a:compare(b) < 0 end,
  }
end)

local keys = { rules = rules_of, has_method = has_method }

---`key` as the map stores it, so that it matches what was stored.
function keys.normal(K, key) return rules_of(K).normal(vm.as(K, key)) end

---From 0 to 2^31 - 2, and depends on all 64 bits of the key's own hash.
function keys.hash(K, key) return rules_of(K).hash(key) % 0x7fffffff end
function keys.equal(K, a, b) return rules_of(K).equal(a, b) end
function keys.before(K, a, b) return rules_of(K).before(a, b) end

---Traps, naming the key if it is a number.
keys.absent = vm.generic(function(K)
  if K.kind == "integer" then return function(key) error("the map has no key %d", key) end end
  return function() error("the map has no such key") end
end)

return keys
