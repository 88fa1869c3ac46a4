-- The oracle: a stock `luajit` runs this, and nothing of Escapement is loaded. It reads requests from standard input:
-- a line with a program's length, and the program. For each it prints what every turn returned or trapped with, or
-- else one line that starts with "invalid", and then "done". With the argument --emit it prints the translation.
package.path, package.cpath = arg[0]:gsub("execute%.lua$", "?.lua"), ""
jit.off() -- the interpreter is the simpler witness
collectgarbage("setpause", 800)

require "declared"
local emit = require "emit"
local generators = require "generators"
local iteration = require "iteration"
local numbers = require "numbers"
local objects = require "objects"
local parse = require "parse"
local strings = require "strings"
local threads = require "threads"
local trap = require "trap"

local MAX_STEPS = 1e5 -- blocks entered and jumps made in a turn; shrinking can leave a program without an end
local steps = 0

local plain = {
  copy = objects.copy, refill = objects.refill, concat = strings.concat, length = strings.length,
  suspend = generators.suspend, guard = generators.guard,
  cursor = iteration.cursor, advance = iteration.advance, element = iteration.element, leave = iteration.leave,
}
for name, operation in pairs(numbers) do plain[name] = operation end
function plain.step()
  steps = steps + 1
  if steps > MAX_STEPS then error("the program does not end") end
end
function plain.swapped(operation, right, left) return operation(left, right) end
function plain.ne(a, b) return not plain.eq(a, b) end
function plain.eq(a, b)
  if type(a) == "cdata" or type(a) == "number" then return numbers.eq(a, b) end
  return objects.identical(a, b)
end

local function decimal(integer) return (tostring(integer):gsub("LL$", "")) end

local modules = { escapement = objects.vm, ["escapement.iterators"] = iteration.library }
local globals = {
  plain = plain, math = numbers.math, bit = numbers.bit, tostring = strings.tostring, tonumber = strings.tonumber,
  require = function(name) return modules[name] end,
  error = function(message, n) trap((message:gsub("%%d", decimal(n)))) end,
}

local function translate(source)
  assert(loadstring(source, "=program"))
  return emit(parse(source))
end

local function outcome(run)
  steps = 0
  local ok, result = pcall(run)
  if ok then return decimal(result) end
  if type(result) == "table" then return "trap: " .. result.trap end
  if result:find("^translation:%d+: attempt to index .*a nil value") then return "trap: null" end
  error(result, 0)
end

local function outcomes(source)
  threads.reset()
  steps = 0
  local run, turns = setfenv(assert(loadstring(translate(source .. "return run, TURNS"), "=translation")), globals)()
  local lines = {}
  for turn = 1, tonumber(turns) do lines[turn] = outcome(run) end
  return table.concat(lines, "\n")
end

if arg[1] == "--emit" then return print(translate(io.read("*a"))) end
for length in io.lines() do
  local ok, text = pcall(outcomes, io.read(tonumber(length)))
  print(ok and text or "invalid: " .. tostring(text):gsub("\n", " "))
  print("done")
  io.flush()
end
