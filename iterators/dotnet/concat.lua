-- C#'s `+` on strings. Unlike an interpolation, it first makes a string of each operand that is not one, and from five
-- operands on it passes them to String.Concat in an array.
local vm = require "escapement.language"
local strings = require "escapement.strings"

local String, Strings = vm.string, vm.array(vm.string)
local MOST_OPERANDS, MOST_WITHOUT_ARRAY = 16, 4
local AS_TEXT = "text_of(vm.stored_type($), $)"

local is_integer = vm.generic(function(T) return getmetatable(T).kind == "integer" end)
local is_char = vm.generic(function(T) return T == vm.char or T == vm.u16 end)

local function or_empty(text) return text or vm.as(String, "") end
vm.inline(or_empty)

local one_character = vm.slow_path(function(char)
  local text = strings.open(1)
  strings.write(text, 0, vm.as(vm.char, char))
  return strings.close(text)
end)

local text_of = vm.inline(function(T, operand)
  if is_char(T) then return one_character(operand) end
  if T == vm.bool then return vm.as(String, operand and "True" or "False") end
  if is_integer(T) then return tostring(operand) end
  return or_empty(vm.as(String, operand))
end)

-- If its few operands are all text, the compiler passes a character as a span, and makes no string of it.
local are_text = vm.generic(function(...)
  for _, T in ipairs { ... } do
    if T ~= String and not is_char(T) then return false end
  end
  return true
end)

local as_span = vm.inline(function(T, operand)
  if is_char(T) then return vm.as(vm.char, operand) end
  return text_of(T, operand)
end)

local join = vm.noinline(function(parts)
  local length, at = 0, 0
  for part in vm.each(parts) do length = length + #part end
  if length == 0 then return vm.as(String, "") end
  local text = strings.open(length)
  for part in vm.each(parts) do at = strings.write(text, at, part) end
  return strings.close(text)
end)

-- VM code has no varargs, so each number of operands has a function of its own.
local function for_operands(count)
  local function each(template, separator)
    local parts = {}
    for i = 1, count do parts[i] = template:gsub("%$", "operand" .. i) end
    return table.concat(parts, separator)
  end
  local body = ("return join(Strings { %s })"):format(each(AS_TEXT, ", "))
  if count <= MOST_WITHOUT_ARRAY then
    body = ("if are_text(%s) then return %s end return %s")
      :format(each("vm.stored_type($)", ", "), each("as_span(vm.stored_type($), $)", " .. "), each(AS_TEXT, " .. "))
  end
  local text = ("local vm, Strings, text_of, are_text, as_span, join = ... return function(%s) %s end")
    :format(each("$", ", "), body)
  local make = assert(loadstring(text, "@escapement/dotnet/concat.lua (+)"))
  return vm.inline(make(vm, Strings, text_of, are_text, as_span, join))
end

local overloads = {}
for count = 2, MOST_OPERANDS do overloads[count - 1] = for_operands(count) end
return vm.overloads(unpack(overloads))
