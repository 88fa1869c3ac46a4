local vm = require "escapement"

vm.generator({}, vm.i32, function() end) -- error: must be an interface, not i32 ... Enumerable(T)
