-- equals, hashCode and compareTo of an element. They are chosen when VM code is compiled, so a class may gain these
-- methods after its collection's type is made.
local vm = require "escapement.language"
local keys = require "escapement.iterators.keys"

local objects = {}

---`Objects.equals`, without its test of identity, which would keep a box that a list is only asked about.
objects.equal = vm.inline(function(T, wanted, item)
  if wanted == nil or item == nil then return wanted == nil and item == nil end
  return keys.rules(T).equal(wanted, item)
end)

objects.hash = vm.inline(function(T, item) return item == nil and 0 or bit.tobit(keys.rules(T).hash(item)) end)

-- Any list can be asked to sort itself, so an element without an order has to be a trap and not a compile error.
local natural_order = vm.generic(function(T)
  if keys.has_method(T, "compare_to") then return vm.inline(function(a, b) return a:compare_to(b) end) end
  if keys.has_method(T, "compare") then return vm.inline(function(a, b) return a:compare(b) end) end
  local message = tostring(T) .. " has no natural order: give it compare_to(other), or pass a comparator"
  return function(a, b)
    if a ~= b then error(message) end
    return 0
  end
end)

---By `order`, or by the natural order if that is nil.
objects.compare = vm.inline(function(T, order, a, b)
  if order == nil then return natural_order(T)(a, b) end
  return order(a, b)
end)

return objects
