-- C#'s `+` on strings. Unlike an interpolation, it first makes a string of each operand that is not one, and from five
-- operands on it passes them to String.Concat in an array.
local vm = require "escapement.language"
local strings = require "escapement.strings"

local String, Strings = vm.string, vm.array(vm.string)
local MOST_OPERANDS, MOST_WITHOUT_ARRAY = 16, 4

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

-- As a piece for `..`. Among few operands, all of them text, the compiler passes a character as a span of one.
local piece_of = vm.inline(function(T, operand)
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
  local result = count <= MOST_WITHOUT_ARRAY and each("piece_of(vm.stored_type($), $)", " .. ")
    or ("join(Strings { %s })"):format(each("text_of(vm.stored_type($), $)", ", "))
  local text = ("local vm, Strings, text_of, piece_of, join = ...\nreturn function(%s) return %s end")
    :format(each("$", ", "), result)
  return vm.inline(assert(loadstring(text, "@escapement/dotnet/concat.lua (+)"))(vm, Strings, text_of, piece_of, join))
end

local overloads = {}
for count = 2, MOST_OPERANDS do overloads[count - 1] = for_operands(count) end
return vm.overloads(unpack(overloads))
