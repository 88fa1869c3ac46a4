local vm = require "escapement"
local Hen, Egg -- luacheck: ignore Egg
Hen = vm.class("Hen", {}, Egg) -- error: base of Hen is nil ... cycle
Egg = vm.class("Egg", {}, Hen)
