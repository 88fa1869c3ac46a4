local vm = require "escapement"
vm.case("idle", {}) -- error: run
