-- Lists of the names that a script could have written, for the message about one that it did write.
local names = {}

local MOST_NAMES = 100

---"a, b, c": the names in a table.
---@param module table
---@return string
function names.in_table(module)
  local found = {}
  for name in pairs(module) do
    if type(name) == "string" then found[#found + 1] = name end
  end
  table.sort(found)
  if #found > MOST_NAMES then return table.concat(found, ", ", 1, MOST_NAMES) .. ", ..." end
  return #found > 0 and table.concat(found, ", ") or "none"
end

---The message for a `key` that `module`, which goes by `name`, does not have.
---@param module table
---@param key any
---@param name? string
---@return string
function names.missing(module, key, name)
  return ("%s has no '%s'; it has: %s"):format(name or "the table", tostring(key), names.in_table(module))
end

---The functions of these tables that a script can call, and the names that are `found` already.
---@param tables table[] one that loads its members on demand lists them with `__pairs`
---@param found table<string, boolean>
---@param with_functions boolean whether to list those that a type has for itself, such as `new`, too
---@return string
function names.callable(tables, found, with_functions)
  for _, members in ipairs(tables) do
    local meta = getmetatable(members) or {}
    local has_functions = meta.kind == "class" or meta.kind == "struct"
    for name, f in (meta.__pairs or pairs)(members) do
      if type(f) == "function" and type(name) == "string" and not name:find " " then
        found[name] = with_functions or not has_functions or debug.getlocal(f, 1) == "self" or found[name]
      end
    end
  end
  return names.in_table(found)
end

return names
