local vm = require "escapement"
local Late, Later = vm.class("Late"), vm.class("Later")
local open, closed = vm.runtime(), vm.runtime()
open:call(function() Late() end)
closed:call(function() Later() end)
closed:close()
vm.fields(Later, { x = vm.i32 })
vm.fields(Late, { x = vm.i32 }) -- error: vm.fields comes too late ... used Late:
