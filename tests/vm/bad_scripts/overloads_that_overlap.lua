local vm = require "escapement"
local one, two = function(a) return a end, function(a, b) return a + b end
vm.overloads(one, vm.optional(1, two)) -- error: two of these overloads take 1
