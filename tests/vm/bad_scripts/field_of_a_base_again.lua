local vm = require "escapement"
local Base = vm.class "Base"
vm.class("Derived", { id = vm.i32 }, Base)
vm.fields(Base, { id = vm.i64 }) -- error: Base and Derived ... 'id' ... rename
