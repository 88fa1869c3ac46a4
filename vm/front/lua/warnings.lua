-- Warnings about code that runs as its original does, but perhaps not as its author thinks. Each goes to stderr once.
-- A case is compiled before its rows are forked, so their processes inherit the record of what has been said.
local warnings = {}

local said = {}

---Every warning so far, as "file:line: message".
---@type string[]
warnings.given = {}

---Calls `f` on behalf of a line of VM code, which has no frame on Lua's stack.
---@param place string "file:line"
function warnings.call_at(place, f, ...) -- luacheck: ignore 212
  return (f(...))
end

---"file:line" of the innermost code outside the library, if any.
---@return string?
function warnings.place()
  for level = 2, math.huge do
    local frame = debug.getinfo(level, "Slf")
    if not frame then return nil end
    if frame.func == warnings.call_at then
      local _, place = debug.getlocal(level, 1)
      if not place:find "^escapement/" then return place end
    elseif frame.currentline > 0 and not frame.source:find "^@escapement/" then
      return (frame.source:match "^@(.*)" or frame.short_src) .. ":" .. frame.currentline
    end
  end
end

---@param message string
function warnings.warn(message)
  local place = warnings.place()
  local prefix = place and place .. ": " or ""
  if said[prefix .. message] then return end
  said[prefix .. message] = true
  table.insert(warnings.given, prefix .. message)
  io.stderr:write(("escapement: %swarning: %s\n"):format(prefix, message))
end

return warnings
