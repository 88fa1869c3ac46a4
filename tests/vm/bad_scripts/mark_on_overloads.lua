local vm = require "escapement"
vm.inline(vm.overloads(function() end, function(_) end)) -- error: apply this to each of them
