local vm = require "escapement"
-- luacheck: ignore Egg
local Hen, Egg
Hen = vm.class("Hen", {}, Egg) -- error: base of Hen is nil ... cycle
Egg = vm.class("Egg", {}, Hen)
