local vm = require "escapement"
vm.sized(12) -- error: vm.sized takes 2 arguments (bytes, f), and is given 1
