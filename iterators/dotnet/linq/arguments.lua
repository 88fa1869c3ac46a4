-- How an operator tells its overloads apart where their number of arguments does not. Each test takes a type, and so is
-- decided at compile time.
local vm = require "escapement.language"
local interfaces = require "escapement.dotnet.interfaces"
local keys = require "escapement.iterators.keys"

local arguments = {}

---Takes the `vm.stored_type` of an argument, in which text is a string and a built-in such as `tonumber` a constant.
arguments.is_function = vm.generic(function(Argument)
  return interfaces.is_function(Argument) or getmetatable(Argument).kind == "constant" and tostring(Argument) ~= "nil"
end)

arguments.is_given = vm.generic(function(Argument) return tostring(Argument) ~= "nil" end)

---An EqualityComparer(K), or nil for the default one.
arguments.equality = vm.inline(function(K, comparer) return vm.as(interfaces.EqualityComparer(K), comparer) end)

---A Comparer(K), or nil for the default one.
arguments.order = vm.inline(function(K, comparer)
  if not arguments.is_given(vm.typeof(comparer)) then keys.expect_order(K) end
  return vm.as(interfaces.Comparer(K), comparer)
end)

return arguments
