-- Comparator(T): a function type. Each combinator's closure captures what the JDK's lambda or class does.
local vm = require "escapement.language"
local objects = require "escapement.java.objects"
local support = require "escapement.java.support"

local sized, typed, func = vm.sized, vm.typed, vm.func

local sign_of_difference = sized(20, function(a, b) return a < b and -1 or a > b and 1 or 0 end)

local Comparator = vm.generic(function(T)
  local Order = func({ T, T }, vm.i32)

  local chained = sized(19, typed({ Order, Order }, Order, function(first, second)
    return function(a, b)
      local sign = first(a, b)
      return sign ~= 0 and sign or second(a, b)
    end
  end))
  local methods = {
    compare = vm.inline(function(order, a, b) return order(a, b) end),
    reversed = sized(54, typed({ Order }, Order, function(order) return function(a, b) return order(b, a) end end)),
    then_comparing = chained,
  }

  for name, Number in pairs { int = vm.i32, long = vm.i64, double = vm.f64 } do
    local comparing = sized(18, typed({ func({ T }, Number) }, Order, function(key_of)
      return function(a, b) return sign_of_difference(key_of(a), key_of(b)) end
    end))
    Order["comparing_" .. name] = comparing
    methods["then_comparing_" .. name] = sized(11, function(order, key_of) return chained(order, comparing(key_of)) end)
  end

  Order.comparing = sized(18, function(f)
    local Key = support.references("Comparator.comparing", vm.result_type(f, T))
    local key_of = vm.as(support.Function(T, Key), f)
    return vm.as(Order, function(a, b) return objects.compare(Key, nil, key_of(a), key_of(b)) end)
  end)
  Order.natural_order = typed({}, Order, function() return function(a, b) return objects.compare(T, nil, a, b) end end)
  Order.reverse_order = typed({}, Order, function() return function(a, b) return objects.compare(T, nil, b, a) end end)

  vm.extend(Order, methods)
  return Order
end)

return { Comparator = Comparator }
