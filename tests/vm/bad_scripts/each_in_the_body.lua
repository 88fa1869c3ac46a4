local vm = require "escapement"
vm.each(1) -- error: VM code
