-- Comparator(T): a function type. Each combinator's closure captures what the JDK's lambda or class does.
local vm = require "escapement.language"
local doubles = require "escapement.java.doubles"
local objects = require "escapement.java.objects"
local support = require "escapement.java.support"

local sized, typed, func = vm.sized, vm.typed, vm.func

local comparator = {}

local sign_of_difference = sized(20, function(a, b) return (a > b and 1 or 0) - (a < b and 1 or 0) end)

---`order` as a Comparator(T). A function may ignore its last arguments, so one that gives a key would pass for one.
comparator.given = vm.inline(function(T, order)
  if support.overload(vm.typeof(order)) == "function" and vm.arity(order) ~= 2 then
    support.refuse("a comparator takes two elements: to order by a key, pass Comparator(T).comparing(key)")
  end
  return vm.as(comparator.Comparator(T), order)
end)

comparator.Comparator = vm.generic(function(T)
  local Order = func({ T, T }, vm.i32)

  local chained = sized(19, typed({ Order, Order }, Order, function(first, second)
    return function(a, b)
      local sign = first(a, b)
      return sign ~= 0 and sign or second(a, b)
    end
  end))

  Order.comparing = vm.overloads(sized(18, function(f)
    local key_of = support.boxing("Comparator.comparing", T, f)
    local Key = vm.result_type(key_of, T)
    return vm.as(Order, function(a, b) return objects.compare(Key, nil, key_of(a), key_of(b)) end)
  end), sized(23, function(f, order)
    local key_of = support.boxing("Comparator.comparing", T, f)
    local key_order = comparator.given(vm.result_type(key_of, T), order)
    return vm.as(Order, function(a, b) return key_order(key_of(a), key_of(b)) end)
  end))

  local methods = {
    compare = vm.inline(function(order, a, b) return order(a, b) end),
    reversed = sized(54, typed({ Order }, Order, function(order) return function(a, b) return order(b, a) end end)),
    then_comparing = vm.overloads(vm.inline(function(order, f)
      if vm.arity(f) == 1 then return chained(order, Order.comparing(f)) end
      return chained(order, comparator.given(T, f))
    end), sized(12, function(order, f, key_order) return chained(order, Order.comparing(f, key_order)) end)),
  }

  for name, Number in pairs { int = vm.i32, long = vm.i64, double = vm.f64 } do
    local compare = Number == vm.f64 and doubles.compare or sign_of_difference
    local comparing = sized(18, typed({ func({ T }, Number) }, Order, function(key_of)
      return function(a, b) return compare(key_of(a), key_of(b)) end
    end))
    Order["comparing_" .. name] = comparing
    methods["then_comparing_" .. name] = sized(11, function(order, key_of) return chained(order, comparing(key_of)) end)
  end

  Order.natural_order = typed({}, Order, function() return function(a, b) return objects.compare(T, nil, a, b) end end)
  Order.reverse_order = typed({}, Order, function() return function(a, b) return objects.compare(T, nil, b, a) end end)

  vm.extend(Order, methods)
  return Order
end)

return comparator
