-- Errors and places name the user's line, however deep in the library the mistake is noticed.
local blame = {}

--- "file:line" of the innermost caller outside the library; nil while the command is compiling.
function blame.caller()
  for level = 2, math.huge do
    local frame = debug.getinfo(level, "Sl")
    if not frame then return nil end
    if frame.currentline > 0 and not frame.source:find("^@escapement/") then
      return (frame.source:match("^@(.*)") or frame.short_src) .. ":" .. frame.currentline
    end
  end
end

function blame.raise(format, ...)
  local place = blame.caller()
  error((place and place .. ": " or "") .. format:format(...), 0)
end

return blame
