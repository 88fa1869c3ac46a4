-- Strings, array literals and integer division that are ill typed.
local vm = require "escapement"
local fails = require("check").fails

local Ints, Objects = vm.array(vm.i32), vm.array(vm.any)

fails("number_in_another_base", function()
  return tonumber("ff", 16) -- error: base
end)
fails("beyond_latin_1", function(n)
  return #("€" .. n) -- error: Latin-1 ... vm.u16
end)
fails("indexing_a_string", function(n)
  return tostring(n)[0] -- error: char_at
end)
fails("changing_a_string", function(n)
  tostring(n)[0] = 1 -- error: changed
end)
fails("inside_of_a_string", function(n)
  return #tostring(n).value -- error: no field 'value' ... substring
end)
fails("making_a_string", function(n)
  vm.string(n) -- error: literal ... tostring
end)
fails("iterating_a_string", function(n)
  for _ in vm.each(tostring(n)) do end -- error: vm.each ... string
end)
fails("number_as_an_argument_for_text", function(n)
  return tostring(n):starts_with(n) -- error: must be string ... integer
end)
fails("element_of_another_type", function(n)
  Ints { n, n / 2 } -- error: element 1 of i32[] ... math.floor
end)
fails("named_element", function(n)
  Ints { first = n } -- error: 'first' ... in order
end)
fails("last_element_is_nil", function()
  Objects { "text", nil, } -- error: nil ... vm.zero
end)
fails("dividing_a_float", function(n)
  return vm.div(n / 2, 2) -- error: vm.div ... integers
end)
fails("typed_function_made_in_vm_code", function(n)
  return vm.typed({}, vm.i32, function() return n end) -- error: 'vm.typed' ... script's body
end)
