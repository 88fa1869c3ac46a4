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

objects.same_or_equal = vm.inline(function(T, a, b)
  return vm.as(vm.any, a) == vm.as(vm.any, b) or a ~= nil and b ~= nil and objects.equals_of(T)(a, b)
end)

objects.hash = vm.inline(function(T, item) return item == nil and 0 or bit.tobit(keys.rules(T).hash(item)) end)

-- Any list can be asked to sort itself, so an element without an order has to be a trap and not a compile error.
local natural_order = vm.generic(function(T)
  local declared = getmetatable(T)
  local may_vary = declared.kind == "any" or declared.kind == "interface" or declared.is_extended
  if may_vary or keys.has_method(T, "compare_to") or keys.has_method(T, "compare") then return keys.rules(T).compare end
  local message = tostring(T) .. " has no natural order: give it compare_to(other), or pass a comparator"
  return vm.typed({ T, T }, vm.i32, function(_, _) error(message) end)
end)

---By `order`, or by the natural order if that is nil.
objects.compare = vm.inline(function(T, order, a, b)
  if order == nil then return natural_order(T)(a, b) end
  return order(a, b)
end)

return objects
