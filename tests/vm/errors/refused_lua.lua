-- Lua that VM code cannot use.
local fails = require("check").fails
local total, settings = 0, { size = 1 }

fails("table", function(n)
  local list = { n } -- error: table ... vm.
  return list[1]
end)
fails("varargs", function(...) -- error: ...
  return (...)
end)
fails("pcall", function(n)
  pcall(error, n) -- error: pcall
end)
fails("metatable", function()
  setmetatable(settings, settings) -- error: setmetatable
end)
fails("coroutine", function()
  coroutine.yield() -- error: coroutine
end)
fails("ipairs", function()
  for _, x in ipairs(settings) do assert(x) end -- error: ipairs ... vm.each
end)
fails("pairs", function()
  for _, x in pairs(settings) do assert(x) end -- error: pairs ... vm.each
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
fails("table_indexed_at_run_time", function(n)
  return settings[n] -- error: table ... vm.array
end)
