local vm = require "escapement"
local Cursor = require("escapement.iterators").Enumerator(vm.i32)
local Counted = vm.interface("Counted", { iterator = vm.func({}, Cursor), count = vm.func({}, vm.i32) })

vm.generator({}, Counted, function() end) -- error: cannot be a Counted ... 'count' ... Enumerable(T)
