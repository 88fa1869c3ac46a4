local vm = require "escapement"
local function declare(types)
  types.Hen = vm.class("Hen", {
    eggs = vm.i32,
  }, types.Egg)
  types.Chick = vm.class("Chick", {}, types.Hen)
  types.Egg = vm.class("Egg", {}, types.Chick) -- error: base of Hen was nil ... cycle
end
declare {}
