-- Lua that VM code cannot use.
local fails = require("check").fails
local total, settings = 0, { size = 1 }

fails("pcall", function(n)
  pcall(error, n) -- error: pcall
end)
fails("metatable", function()
  setmetatable(settings, settings) -- error: setmetatable
end)
fails("coroutine", function()
  coroutine.yield() -- error: coroutine
end)
fails("assigning_a_script_local", function(n)
  total = total + n -- error: total ... vm.statics
end)
fails("assigning_a_table_field", function(n)
  settings.size = n -- error: settings ... vm.statics
end)
fails("assigning_a_global", function(n)
  counter = n -- luacheck: ignore -- error: counter ... vm.statics
end)
fails("misspelt_global", function(n)
  return lenght(n) -- luacheck: ignore -- error: lenght
end)
