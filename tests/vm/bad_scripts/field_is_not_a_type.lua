local vm = require "escapement"
vm.class("Node", { value = "i32" }) -- error: value ... type
