-- The oracle for ordinary Lua: LuaJIT runs the source as it is. A request is a line with a length, and then that many
-- bytes of source. The answer is what every turn returned, and "done".
local MOST_INSTRUCTIONS = 1e6

-- Only shrinking makes a program that is endless, that has no number to give, or that ends in an error of Lua's own.
local function outcome(run)
  local is_endless = false
  debug.sethook(function()
    is_endless = true
    error("endless")
  end, "", MOST_INSTRUCTIONS)
  local ok, result = pcall(run)
  debug.sethook()
  if is_endless then return "invalid: endless" end
  if ok and type(result) == "number" then return ("%.17g"):format(result) end
  if not ok and (type(result) == "table" or result:find "boom$") then return "trap: uncaught" end
  return "invalid: " .. tostring(result)
end

for length in io.lines() do
  local chunk, problem = loadstring(io.read(tonumber(length)) .. " return run, TURNS", "=program.lua")
  local is_loaded, run, turns = pcall(chunk or error, problem)
  if is_loaded and turns then
    for _ = 1, turns do print(outcome(run)) end
  else
    print("invalid: " .. tostring(run))
  end
  print("done")
  io.flush()
end
