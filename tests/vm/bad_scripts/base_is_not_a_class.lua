local vm = require "escapement"
vm.class("Square", {}, vm.interface("Shape", {})) -- error: base of Square ... class ... interface
