local vm = require "escapement"
vm.array(vm.int) -- error: there is no vm.int
