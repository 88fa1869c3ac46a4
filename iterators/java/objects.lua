-- equals, hashCode and compareTo of an element. They are chosen when VM code is compiled, so a class may gain these
-- methods after its collection's type is made.
local vm = require "escapement.language"
local keys = require "escapement.iterators.keys"
local support = require "escapement.java.support"

local any, parts = vm.any, support.parts
local objects = {}

---------------------------------------------------------------- equality

local Hashed = vm.interface("Hashed", { hash = vm.func({}, vm.i64) })

-- For a static type without these methods, whose objects may be of classes that have them. Java would call those. Here
-- each `equals` takes its own class, so only the classes in `known` can be reached, and any other is a trap.
local function by_class(T, known)
  local message = ("an element has hash() and equals(other), but %s does not declare them: use an interface or a base "
    .. "class that does"):format(tostring(T))
  local function check(item)
    if vm.is(Hashed, item) then error(message) end
  end
  local rules = {
    hash = function(item) check(item); return vm.hash(item) end,
    equal = function(a, b) check(a); return a == b end,
  }
  for _, Class in ipairs(known) do
    local others = rules
    rules = {
      hash = function(item)
        if vm.is(Class, item) then return vm.as(Class, item):hash() end
        return others.hash(item)
      end,
      equal = function(a, b)
        if vm.is(Class, a) then return vm.is(Class, b) and vm.as(Class, a):equals(vm.as(Class, b)) end
        return others.equal(a, b)
      end,
    }
  end
  return rules
end

local LISTS = {
  hash = function(list)
    local hash = vm.var(vm.i32, 1)
    for index = 0, list:size() - 1 do hash = 31 * hash + objects.hash(vm.typeof(list).Element, list:get(index)) end
    return hash
  end,
  equal = function(a, b)
    if a:size() ~= b:size() then return false end
    for index = 0, a:size() - 1 do
      if not objects.equal(vm.typeof(a).Element, a:get(index), b:get(index)) then return false end
    end
    return true
  end,
}

local SETS = {
  hash = function(set)
    local hash = vm.var(vm.i32, 0)
    for item in vm.each(set) do hash = hash + objects.hash(vm.typeof(set).Element, item) end
    return hash
  end,
  equal = function(a, b) return a:size() == b:size() and a:contains_all(b) end,
}

objects.rules = vm.generic(function(T)
  if T == any then
    local boxes = parts.boxes
    return by_class(T, { boxes.Boolean, boxes.Double, boxes.Long, boxes.Integer, vm.string })
  end
  if keys.has_method(T, "equals") or keys.has_method(T, "hash") then return keys.rules(T) end
  if T.Element and keys.has_method(T, "sub_list") then return LISTS end
  if T.is_set then return SETS end
  local declared = getmetatable(T)
  return (declared.kind == "interface" or next(declared.subclasses or {})) and by_class(T, {}) or keys.rules(T)
end)

local strings_equal = vm.sized(56, function(a, b) return a:equals(b) end)

---The function that is an element's `equals`, with nothing round it, so that a call is inlined by that method's size.
objects.equals_of = vm.generic(function(T)
  if T == vm.string then return strings_equal end
  local declared = getmetatable(T)
  local is_final = declared.kind == "class" and not next(declared.subclasses or {})
  return is_final and T.equals or objects.rules(T).equal
end)

---`Objects.equals`, without its test of identity, which would keep a box that a list is only asked about.
objects.equal = vm.inline(function(T, wanted, item)
  if wanted == nil or item == nil then return wanted == nil and item == nil end
  return objects.rules(T).equal(wanted, item)
end)

objects.hash = vm.inline(function(T, item) return item == nil and 0 or bit.tobit(objects.rules(T).hash(item)) end)

---------------------------------------------------------------- order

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
