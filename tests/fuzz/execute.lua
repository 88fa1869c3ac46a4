-- The differential tester's engine, run as a script by the command. It reads requests from standard input: a line of
-- runtime options as a Lua table, and a line with a program's path. For each it prints what every turn returned or
-- trapped with, the bytes allocated, and "done".
local vm = require "escapement"

jit.off() -- the Lua that runs here is too varied for traces to pay

local function outcome(runtime, run, path)
  local ok, result = pcall(runtime.call, runtime, run)
  if ok then return type(result) == "number" and ("%.17g"):format(result) or (tostring(result):gsub("LL$", "")) end
  local has_backtrace = result:find("\n  at ")
  result = result:gsub(path:gsub("%p", "%%%0"), "program.lua")
  return (has_backtrace and "trap: " or "refused: ") .. result:gsub("^[^\n]-execute%.lua:%d+: ", ""):gsub("\n", " | ")
end

local path, run, turns
for line in io.lines() do
  local options = assert(loadstring("return " .. line))()
  local wanted_path = io.read()
  if wanted_path ~= path then path, run, turns = wanted_path, dofile(wanted_path) end
  local runtime = vm.runtime(options)
  local text = ""
  for _ = 1, turns do
    if not text:find("^refused") then text = outcome(runtime, run, path) end
    print(text)
  end
  print(runtime:stats().bytes)
  runtime:close()
  print("done")
  io.flush()
end
os.exit(0)
