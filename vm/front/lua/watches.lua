-- A local or a table of the script is a constant to VM code, but a script that drives a live runtime can go on to
-- change it. So each runtime remembers what its functions read, and refuses to run one whose constant is out of date.
local front = require "escapement.front"

local function value_now(holder, key)
  if type(holder) == "function" then return (select(2, debug.getupvalue(holder, key))) end
  return rawget(holder, key)
end

---Notes that `reader` has read the field `key` of a table, or the upvalue with that number of a function.
---@param watches table
---@param reader lightuserdata
---@param holder table|function
---@param key any
---@param name string
function front.watch(watches, reader, holder, key, name)
  if key == nil or key ~= key then return end
  watches[holder] = watches[holder] or {}
  local value = value_now(holder, key)
  local watch = watches[holder][key]
  if not watch or watch.value ~= value and value == value then
    watch = { holder = holder, key = key, value = value, name = name, readers = {} }
    watches[holder][key], watches[#watches + 1] = watch, watch
  end
  watch.readers[reader] = true
end

---By each function that read a value which has changed since, the name of that value.
---@param watches table
---@return table<lightuserdata, string>?
function front.outdated(watches)
  local found
  for _, watch in ipairs(watches) do
    local value = value_now(watch.holder, watch.key)
    if value ~= watch.value and (value == value or watch.value == watch.value) then
      found = found or {}
      for reader in pairs(watch.readers) do found[reader] = watch.name end
    end
  end
  return found
end

---The holder, the key and the present value of each thing that one of `readers` has read, in one flat list.
---@param watches table
---@param readers table<lightuserdata, true>
---@return table? list
---@return integer count of those things
function front.watched_by(watches, readers)
  local list, at = {}, 0
  for _, watch in ipairs(watches) do
    for reader in pairs(watch.readers) do
      if readers[reader] then
        list[at + 1], list[at + 2], list[at + 3] = watch.holder, watch.key, value_now(watch.holder, watch.key)
        at = at + 3
        break
      end
    end
  end
  return at > 0 and list or nil, at / 3
end
