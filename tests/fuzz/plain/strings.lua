-- The strings of docs/values.md are Lua's own, with methods that count from 0. Generated text is ASCII.
local trap = require "trap"
local vm = require("objects").vm

local strings = {}

vm.string = { convert = function(text) return text end, zero = function() end }
local Strings = vm.array(vm.string)

function strings.tostring(x) return type(x) == "string" and x or (tostring(x):gsub("LL$", "")) end
function strings.concat(a, b) return strings.tostring(a) .. strings.tostring(b) end
function strings.length(x) return #x + 0LL end

function strings.tonumber(text)
  local sign, digits = text:match "^(%-?)(%d+)$"
  local size = assert(loadstring("return " .. digits .. "LL"))()
  return sign == "-" and -size or size
end

local methods = getmetatable("").__index

function methods:char_at(index)
  if index < 0 or index >= #self then trap("index") end
  return self:byte(tonumber(index) + 1) + 0LL
end

function methods:index_of(text, from)
  if from > #self then return -1LL end
  return (self:find(text, tonumber(from) + 1, true) or 0) - 1LL
end

function methods:starts_with(text) return self:sub(1, #text) == text end
function methods:substring(from) return self:sub(tonumber(from) + 1) end
function methods:trim() return self:match "^%s*(.-)%s*$" end

function methods:split(separator)
  local parts = {}
  for part in (self .. separator):gmatch("(.-)" .. separator) do parts[#parts + 1] = part end
  return Strings(parts)
end

return strings
