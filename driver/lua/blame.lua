-- Errors and places name the user's line, however deep in the library the mistake is noticed.
local blame = {}

--- "file:line" of the innermost caller outside the library, if any.
blame.caller = require("escapement.warnings").place

function blame.raise(format, ...)
  local place = blame.caller()
  error((place and place .. ": " or "") .. format:format(...), 0)
end

return blame
