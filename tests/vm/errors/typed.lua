-- Mistakes with declared types and method groups.
local vm = require "escapement"
local fails = require("check").fails

local Node = vm.class("Node", { value = vm.i32 })
function Node:total() return self.value end
local double = vm.typed({ vm.i32 }, vm.i32, function(count) return 2 * count end)

fails("argument_of_another_type", function()
  return double(Node()) -- error: parameter 'count' of double ... i32 ... a Node
end)
fails("missing_argument", function()
  return double() -- error: parameter 'count' of double ... nil
end)
local half = vm.typed({ vm.i32 }, vm.i32, function(count)
  return count / 2 -- error: the result of half ... math.floor
end)
fails("result_of_another_type", function(n)
  return half(n) -- from
end)
local positive = vm.typed({ vm.i32 }, vm.i32, function(count)
  if count > 0 then return count end
end) -- error: the result of positive ... nil
fails("path_without_a_result", function(n)
  return positive(n) -- from
end)
fails("store_of_another_type", function(n)
  local count = vm.var(vm.i32, n)
  count = count / 2 -- error: 'count' must be i32 ... math.floor
  return count
end)
fails("var_is_assigned", function(n)
  n = vm.var(vm.i32, n) -- error: vm.var declares a local ... vm.as
  return n
end)
fails("var_is_an_operand", function(n)
  local sum = vm.var(vm.i32, n) + 1 -- error: vm.var declares a local
  return sum
end)
fails("var_without_a_type", function(n)
  local count = vm.var(n) -- error: argument 1 of vm.var must be a type
  return count
end)
fails("bind_of_a_misspelt_method", function()
  return vm.bind(Node(), "totl")() -- error: Node ... totl ... total
end)
fails("bind_of_a_field", function()
  return vm.bind(Node(), "value")() -- error: Node has no method 'value'; it has: total
end)
fails("bind_without_a_name", function()
  return vm.bind(Node(), Node.total)() -- error: name in quotes
end)
local function endless(n)
  return vm.spawn(function() return endless(n) end):join() + 1 -- error: needs a number ... recurses ... vm.typed
end
fails("result_that_depends_on_itself", function(n) return endless(n) end)
