local vm = require "escapement"
vm.array(vm.int) -- error: vm.array ... must be a type
