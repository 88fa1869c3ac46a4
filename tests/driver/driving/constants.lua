-- A value of the script that has changed since it was compiled is never used as it was.
local vm = require "escapement"

local rt = vm.runtime { no_native = true }
local limit, options, nan = 1, { step = 2, sizes = { 3 } }, 0 / 0
local function from_local() return limit end
local function from_field() return options.step + options.sizes[1] end
local function from_absent() return options.bonus or 0 end
local function from_nan() return nan ~= nan end

local function refused(f, name)
  local ok, message = pcall(rt.call, rt, f)
  assert(not ok and message:find(("'%s' has changed"):format(name), 1, true), message)
end

assert(rt:call(from_local) == 1 and rt:call(from_field) == 5 and rt:call(from_absent) == 0 and rt:call(from_nan))
limit, nan = 2, 0 / 0
refused(from_local, "limit")
refused(function() return from_local() + 1 end, "limit")
assert(rt:call(from_field) == 5 and rt:call(from_nan) and rt:call(function() return limit end) == 2)

options.step, options.bonus = 4, 1
refused(from_field, "options.step")
refused(from_absent, "options.bonus")
limit, options.step = 1, 2
assert(rt:call(from_local) == 1 and rt:call(from_field) == 5)
