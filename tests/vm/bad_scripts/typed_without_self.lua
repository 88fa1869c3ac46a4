local vm = require "escapement"
local Node = vm.class("Node", { value = vm.i32 })
Node.add = vm.typed({ vm.i32 }, nil, function(self, n) self.value = n end) -- error: lists 1 ... has 2 ... self
