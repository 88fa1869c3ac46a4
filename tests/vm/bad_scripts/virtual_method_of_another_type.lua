local vm = require "escapement"
local Base = vm.methods(vm.class "Base", { size = vm.func({}, vm.i32) })
vm.methods(vm.class("Derived", {}, Base), { size = vm.func({}, vm.f64) }) -- error: 'size' ... f64 ... i32
