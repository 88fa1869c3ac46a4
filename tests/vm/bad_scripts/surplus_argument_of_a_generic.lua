local vm = require "escapement"
local it = require "escapement.iterators"
assert(it.List(vm.i32, nil) == it.List(vm.i32))
it.List(vm.i32, 100) -- error: List takes 1 argument (T), and is given 2
