local vm = require "escapement"
local Node = vm.class("Node")
Node() -- error: VM code
