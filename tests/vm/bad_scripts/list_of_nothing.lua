local vm = require "escapement"
local it = require "escapement.iterators"
it.Dictionary(vm.i32) -- error: Dictionary takes 2 arguments (K, V), and is given 1
