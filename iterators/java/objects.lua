-- equals, hashCode and compareTo of an element, which go by the object's own class. They are chosen when VM code is
-- compiled, so a class may gain these methods after its collection's type is made.
local vm = require "escapement.language"
local keys = require "escapement.iterators.keys"

local objects = {}

local strings_equal = vm.sized(56, function(a, b) return a:equals(b) end)

---The function that is an element's `equals`, with nothing round it, so that a call is inlined by that method's size.
objects.equals_of = vm.generic(function(T)
  if T == vm.string then return strings_equal end
  local declared = getmetatable(T)
  local is_final = declared.kind == "class" and not next(declared.subclasses or {})
  return is_final and T.equals or keys.rules(T).equal
end)

---`Objects.equals`, without its test of identity, which would keep a box that a list is only asked about.
objects.equal = vm.inline(function(T, wanted, item)
  if wanted == nil or item == nil then return wanted == nil and item == nil end
  return keys.rules(T).equal(wanted, item)
end)

objects.hash = vm.inline(function(T, item) return item == nil and 0 or bit.tobit(keys.rules(T).hash(item)) end)

---By `order`, or by the natural order if that is nil.
objects.compare = vm.inline(function(T, order, a, b)
  if order == nil then return keys.rules(T).compare(a, b) end
  return order(a, b)
end)

return objects
