local vm = require "escapement"
local Own
Own = vm.generic(function(T) return vm.class("Own", {}, Own(T)) end) -- error: cycle ... bases
Own(vm.i32)
