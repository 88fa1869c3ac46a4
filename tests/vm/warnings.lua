-- Everything here runs, and the marked lines, and no others, get one warning each.
local vm = require "escapement"
local check = require "check"

local Second
local First = vm.statics({ x = vm.i64 }, function(first) first.x = Second.x + 1 end)
Second = vm.statics({ x = vm.i64 }, function(second) second.x = First.x + 10 end) -- warning: each other's statics
check.returns("initialisers_in_a_cycle", 11, function() return First.x end)
