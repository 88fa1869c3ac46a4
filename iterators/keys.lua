-- How maps hash, match and order keys of each type. Maps ask from VM code, which is compiled after the script's body
-- has ended, so a key type may gain its methods after the map type is made.
local vm = require "escapement.language"

local function same(a, b) return a == b end
local function smaller(a, b) return a < b end
local function built_in_hash(key) return vm.hash(key) end

local function checked_float(key)
  if key ~= key then error("a key cannot be NaN") end
  return key == 0 and 0 or key -- the two zeros are equal, so they must hash alike
end

local scalars = {
  integer = { hash = built_in_hash, equal = same, before = smaller },
  bool = { hash = built_in_hash, equal = same, before = function(a, b) return b and not a end },
  float = {
    hash = function(key) return vm.hash(checked_float(key)) end,
    equal = same,
    before = function(a, b) return checked_float(a) < checked_float(b) end,
  },
}

local rules_of

local function with_field(rules, name, Field)
  local field = rules_of(Field)
  return {
    hash = function(key) return rules.hash(key) * 31 + field.hash(key[name]) end,
    equal = function(a, b) return rules.equal(a, b) and field.equal(a[name], b[name]) end,
  }
end

local function field_by_field(Struct)
  local names = {}
  for name in pairs(Struct.fields) do names[#names + 1] = name end
  table.sort(names)
  local rules = { hash = function() return 0 end, equal = function() return true end }
  for _, name in ipairs(names) do rules = with_field(rules, name, Struct.fields[name]) end
  return rules
end

rules_of = vm.generic(function(K)
  if scalars[K.kind] then return scalars[K.kind] end
  local default = K.kind == "struct" and field_by_field(K) or { hash = built_in_hash, equal = same }
  return {
    hash = K.hash and function(key) return key:hash() end or default.hash,
    equal = K.equals and function(a, b) return a:equals(b) end or default.equal,
    before = function(a, b) return a:compare(b) < 0 end,
  }
end)

local keys = {}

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
