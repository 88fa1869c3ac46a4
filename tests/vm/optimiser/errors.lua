-- Errors that first come once the code has been optimised without them.
local check = require "check"

local function positive(x)
  if x <= 0 then error("not positive: " .. x) end
  return x
end

check.every_turn("the first error comes after optimising", function(turn) return turn < check.LATE and turn or -1 end,
  function(turn)
    local ok, value = pcall(function() return positive(check.LATE - turn) and turn end)
    return ok and value or -1
  end)
