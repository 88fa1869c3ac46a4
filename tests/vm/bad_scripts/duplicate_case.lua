local vm = require "escapement"
vm.case("twice", { run = function() end })
vm.case("twice", { run = function() end }) -- error: twice
