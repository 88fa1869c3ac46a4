-- Warnings about what a script wrote to no effect. Each goes to stderr once, with the script's line.
-- A case is compiled before its rows are forked, so their processes inherit the record of what has been said.
local warnings = {}

local MOST_NAMES = 60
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

---"a, b, c": the names in a table.
---@return string
function warnings.names_in(module)
  local names = {}
  for name in pairs(module) do
    if type(name) == "string" then names[#names + 1] = name end
  end
  table.sort(names)
  if #names > MOST_NAMES then return table.concat(names, ", ", 1, MOST_NAMES) .. ", ..." end
  return #names > 0 and table.concat(names, ", ") or "none"
end

---The message for a `key` that `module`, which goes by `name`, does not have.
---@return string
function warnings.missing(module, key, name)
  return ("%s has no '%s'; it has: %s"):format(name or "the table", tostring(key), warnings.names_in(module))
end

---Warns if `f`, which goes by `name`, would drop any of these arguments.
---@return integer count how many of them it takes
function warnings.surplus(name, f, ...)
  local info, count = debug.getinfo(f, "u"), select("#", ...)
  if info.isvararg or count <= info.nparams then return count end
  while count > info.nparams and select(count, ...) == nil do count = count - 1 end
  if count > info.nparams then
    local params = {}
    for i = 1, info.nparams do params[i] = debug.getlocal(f, i) end
    warnings.warn(("%s takes %d argument%s (%s), and ignores the rest"):format(
      name, #params, #params == 1 and "" or "s", table.concat(params, ", ")))
  end
  return info.nparams
end

return warnings
