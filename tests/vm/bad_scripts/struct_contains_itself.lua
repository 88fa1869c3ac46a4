local vm = require "escapement"
local Tree = vm.struct("Tree")
vm.fields(Tree, { left = Tree }) -- error: Tree ... itself ... class
