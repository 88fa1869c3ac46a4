-- The functions of this folder as cases. LuaJIT's own result is the expected one.
local vm = require "escapement"

local folder = debug.getinfo(1, "S").source:match "^@(.-)[^/]*$"
local functions = dofile(folder .. "functions.lua")
functions.shop = dofile(folder .. "shop.lua")

local SIZE = 100
for name, run in pairs(functions) do
  vm.case(name, { setup = function() return SIZE end, run = run, expect = { result = run(SIZE) } })
end
