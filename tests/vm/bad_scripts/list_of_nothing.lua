local vm = require "escapement"
local it = require "escapement.iterators"
it.Dictionary(vm.i32) -- error: argument 2 of Dictionary must be a type
