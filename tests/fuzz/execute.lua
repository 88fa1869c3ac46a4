-- The differential tester's worker, run as a script by the command. It reads requests from standard input: a line of
-- runtime options as a Lua table, a line with the program's length, and the program. For each it prints what every
-- turn returned or trapped with, the bytes allocated, and "done".
local vm = require "escapement"

local function outcome(runtime, ...)
  local _, result = pcall(runtime.call, runtime, ...)
  return (tostring(result):gsub("\n", " | "))
end

for line in io.lines() do
  local options = assert(loadstring("return " .. line))()
  local source = io.read(tonumber(io.read()))
  local chunk, syntax_error = loadstring(source .. "return run, TURNS", "@program.lua")
  if chunk then
    local run, turns = chunk()
    local runtime = vm.runtime(options)
    for _ = 1, turns do print(outcome(runtime, run)) end
    print(runtime:stats().bytes)
    runtime:close()
  else
    print(syntax_error)
  end
  print("done")
  io.flush()
end
os.exit(0)
