-- Lua's string functions, as VM code. vm/front/lua/standard.c has converted their arguments. Positions count from 1.
local vm = require "escapement.language"
local front = require "escapement.front"
local bulk = require "escapement.bulk"
local primitive = require "escapement.primitive"
local strings = require "escapement.strings"

local String, Strings = vm.string, vm.array(vm.string)
local chars_of, open, close, write = strings.chars_of, strings.open, strings.close, strings.write
local min, max = math.min, math.max
local halt = primitive "halt" -- for what is no error in LuaJIT, so that pcall does not catch it

local SPACE, ZERO, MINUS, QUOTE, BACKSLASH, NEW_LINE, DELETE = (' 0-"\\\n\127'):byte(1, -1)
local CAPITAL_A, SMALL_A, LETTERS, CODES = ("A"):byte(), ("a"):byte(), 26, 256
local SPECIAL = "^$*+?.([%-" -- a pattern without these is plain text

-- The methods are extensions, so that they get constant text as it is, and a script's own come first.
local methods = {}
for name in ("len reverse lower upper sub rep byte char format find match gmatch gsub"):gmatch "%S+" do
  front.intrinsics[string[name]] = "string." .. name
  if name ~= "char" and not rawget(String, name) then methods[name] = string[name] end
end
vm.extend(String, methods)
front.intrinsics[print] = "print"

local NOT_ASCII = "Lua counts the bytes of UTF-8, and this string has a character beyond ASCII: use s:char_at, "
  .. "s:substring and s:index_of, which count characters"

function front.require_ascii(text)
  local chars, all = chars_of(vm.as(String, text)), 0
  for i = 0, #chars - 1 do all = bit.bor(all, chars[i]) end
  if all > DELETE then halt(NOT_ASCII) end
end

---------------------------------------------------------------- Parts and changed copies

-- Lua keeps one copy of each string, so a loop over s:sub(i, i) allocates nothing.
local single = vm.statics({ characters = Strings }, function(record)
  record.characters = Strings(CODES)
  for code = 0, CODES - 1 do
    local buffer = open(1)
    buffer[0] = code
    record.characters[code] = close(buffer)
  end
end)

front["string.char"] = vm.inline(function(code) return single.characters[code] end)

front["string.len"] = vm.inline(function(text) return #text + 0 end)

local from_start = vm.inline(function(position, length) return position < 0 and position + length + 1 or position end)

front["string.sub"] = vm.inline(function(text, first, last)
  local from, to = max(from_start(first, #text), 1) - 1, min(from_start(last, #text), #text)
  if to - from == 1 then return single.characters[chars_of(text)[from]] end
  return strings.part(text, from, max(from, to))
end)

front["string.byte"] = vm.inline(function(text, position)
  local at = from_start(position, #text) - 1
  if at < 0 or at >= #text then return nil end
  return chars_of(text)[at] + 0
end)

front.byte_in_range = vm.inline(function(text, first, last, skipped)
  local at = max(from_start(first, #text), 1) + skipped
  if at > min(from_start(last, #text), #text) then return nil end
  return chars_of(text)[at - 1] + 0
end)

front["string.rep"] = function(text, count, separator)
  local length = (#text + #separator) * count - #separator
  if count <= 0 or length == 0 then return "" end
  local buffer = open(length)
  local done = write(buffer, 0, text)
  if count > 1 then done = write(buffer, done, separator) end
  while done < length do
    bulk.copy(buffer, 0, buffer, done, min(done, length - done))
    done = done * 2
  end
  return close(buffer)
end

front["string.reverse"] = function(text)
  local chars, buffer = chars_of(text), open(#text)
  for i = 0, #chars - 1 do buffer[i] = chars[#chars - 1 - i] end
  return close(buffer)
end

local function changing_letters(from, to)
  local function change(char) return char >= from and char < from + LETTERS and char - from + to or char + 0 end
  return function(text) return strings.recased(text, change) end
end
front["string.lower"] = changing_letters(CAPITAL_A, SMALL_A)
front["string.upper"] = changing_letters(SMALL_A, CAPITAL_A)

---------------------------------------------------------------- Finding

local NO_PATTERNS = "VM code has no patterns: write s:find(text, 1, true) for plain text, or a loop over s:byte(i)"

-- A constant pattern whose special characters are all escaped is plain text too.
front.text_of_pattern = vm.generic(function(pattern)
  local special = "[" .. SPECIAL:gsub(".", "%%%0") .. "]"
  if not pattern:find(special) then return pattern end
  local unescaped = pattern:gsub("%%%p", "")
  if unescaped:find(special) or unescaped:find "[)%z]" then
    error(("%q is a pattern, and %s"):format(pattern, NO_PATTERNS), 0)
  end
  return (pattern:gsub("%%(%p)", "%1"))
end)

function front.require_plain(text, is_plain)
  if is_plain then return end
  for i = 0, #text - 1 do
    if SPECIAL:contains(text:char_at(i)) then halt(NO_PATTERNS) end
  end
end

front["string.find"] = vm.inline(function(text, wanted, start)
  local from = min(max(from_start(start, #text), 1) - 1, #text)
  local at = bulk.search_run(chars_of(text), from, #text - from, chars_of(wanted), 0, #wanted)
  if at < 0 then return nil, nil end
  return at + 1, at + #wanted
end)

---------------------------------------------------------------- Formats

-- What the code for a format calls.
local helpers = { width = strings.width, write = write, open = open, close = close, max = max, vm = vm,
  measure = strings.measure, write_number = strings.write_number, require_ascii = front.require_ascii }

function helpers.pad(buffer, at, count)
  for i = at, at + count - 1 do buffer[i] = SPACE end
  return at + count
end

-- The digits of `n` go at the end of `width` characters, which are zeros but for the sign.
function helpers.write_with_zeros(buffer, at, n, width)
  local digits = at + width - strings.width(n)
  write(buffer, digits, n)
  for i = at, n < 0 and digits or digits - 1 do buffer[i] = ZERO end
  if n < 0 then buffer[at] = MINUS end
  return at + width
end

function helpers.whole(number) return number < 0 and math.ceil(number) or math.floor(number) end

function helpers.shortened(text, most) return strings.part(text, 0, min(#text, most)) end

local function is_control(char) return char < SPACE and char ~= NEW_LINE or char == DELETE end

-- A code takes three digits only if a digit follows it.
local function quoted_width(chars, i)
  local char = chars[i] + 0
  if not is_control(char) then return (char == QUOTE or char == BACKSLASH or char == NEW_LINE) and 2 or 1 end
  return i + 1 < #chars and chars[i + 1] >= ZERO and chars[i + 1] <= ZERO + 9 and 4 or 1 + strings.width(char)
end

function helpers.quoted(text)
  local chars, length, at = chars_of(text), 2, 1
  for i = 0, #chars - 1 do length = length + quoted_width(chars, i) end
  local buffer = open(length)
  buffer[0], buffer[length - 1] = QUOTE, QUOTE
  for i = 0, #chars - 1 do
    local width = quoted_width(chars, i)
    buffer[at] = BACKSLASH
    buffer[at + width - 1] = chars[i]
    if is_control(chars[i]) then helpers.write_with_zeros(buffer, at + 1, chars[i] + 0, width - 1) end
    at = at + width
  end
  return close(buffer)
end

-- The letters of esc_kind_letter.
local NUMBER_KINDS = "icfIF"
local KIND_NAMES = { s = "a string", b = "a boolean", B = "a boolean", n = "nil", o = "an object" }

local function as_integer(name, kind)
  return (kind:lower() == "f" and "whole(%s + 0)" or "vm.as(vm.i64, %s + 0)"):format(name)
end

-- For one directive: the value that it shows, and then code for that value's width and for writing it, with $ for it.
local function plan(directive, name, kind, checks_ascii)
  local flags, least, precision, conversion = directive:match "^%%([-+ #0]*)(%d?%d?)(%.?%d?%d?)([diuxXoeEfFgGcsq])$"
  if not flags or precision:find "^%d" then
    error(("string.format cannot take '%s' in VM code: it has %%d %%i %%u %%x %%X %%o %%e %%f %%g %%c %%s and %%q, "
      .. "with widths and precisions of up to two digits"):format(directive), 0)
  end
  local takes = conversion == "s" and "icfIFsbBno" or conversion == "q" and NUMBER_KINDS .. "s" or NUMBER_KINDS
  if kind == "" then error(("string.format has no value for its '%s': add one"):format(directive), 0) end
  if not takes:find(kind) then
    error(("string.format cannot show %s with '%s': give it %s"):format(KIND_NAMES[kind], directive,
      conversion == "q" and "a string" or "a number"), 0)
  end

  local function by_c(value, suffix)
    local unique = ("-+ #0"):gsub(".", function(flag) return flags:find(flag, 1, true) and flag or "" end)
    local format = ("%q"):format("%" .. unique .. least .. precision .. suffix)
    return value, "measure(" .. format .. ", $)", "write_number(" .. format .. ", $, buffer, at)"
  end
  local function padded(value)
    if least == "" then return value, "width($)", "write(buffer, at, $)" end
    local padding = "max(" .. least .. " - width($), 0)"
    local writing = flags:find "%-" and "pad(buffer, write(buffer, at, $), %s)"
      or "write(buffer, pad(buffer, at, %s), $)"
    return value, "max(width($), " .. least .. ")", writing:format(padding)
  end

  if conversion:find "[eEfFgG]" then return by_c("vm.as(vm.f64, " .. name .. " * 1)", (conversion:gsub("F", "f"))) end
  if conversion == "q" then
    return ("quoted(vm.as(vm.string, %s))"):format(kind == "s" and name or "tostring(" .. name .. ")"), "#$",
      "write(buffer, at, $)"
  end
  if conversion == "c" then return padded("vm.as(vm.char, " .. as_integer(name, kind) .. " % 256)") end
  if conversion == "s" then
    local value = kind == "i" and name .. " + 0" or "vm.as(vm.string, tostring(" .. name .. "))"
    if kind == "f" and directive == "%s" then
      precision = ".14"
      return by_c(name, "g")
    end
    if checks_ascii and kind:find "[so]" and directive ~= "%s" then value = "checked(" .. value .. ")" end
    if precision ~= "" then value = ("shortened(tostring(%s), 0%s)"):format(value, precision:sub(2)) end
    return padded(value)
  end
  local value = as_integer(name, kind)
  if not conversion:find "[di]" or precision ~= "" or flags:find "[+ #]" then return by_c(value, "ll" .. conversion) end
  if flags:find "%-" or not flags:find "0" or least == "" then return padded(value) end
  local width = "max(width($), " .. least .. ")"
  return value, width, "write_with_zeros(buffer, at, $, " .. width .. ")"
end

function helpers.checked(text)
  front.require_ascii(text)
  return text
end

local MOST_VALUES = 60 -- each takes two of a function's 200 locals
local helper_names, helper_list = {}, {}
for name, helper in pairs(helpers) do table.insert(helper_names, name) table.insert(helper_list, helper) end

-- The function for a format, and for values of these kinds. It measures all first, so only the result is allocated.
front.formatter = vm.generic(function(format, kinds, checks_ascii)
  if #kinds > MOST_VALUES then error(("string.format is limited to %d values: split it"):format(MOST_VALUES), 0) end
  local params, values, widths, writes, literal, at = {}, {}, { "0" }, {}, "", 1
  for i = 1, #kinds do params[i] = "value" .. i end
  local function end_literal()
    if literal == "" then return end
    table.insert(widths, ("width(%q)"):format(literal))
    table.insert(writes, ("at = write(buffer, at, %q)"):format(literal))
    literal = ""
  end
  while at <= #format do
    local part = format:match("^[^%%]+", at) or format:match("^%%[-+ #%d.]*.?", at)
    at = at + #part
    if part == "%%" or not part:find "^%%" then
      literal = literal .. (part == "%%" and "%" or part)
    else
      end_literal()
      local i = #values + 1
      local value, width, writing = plan(part, "value" .. i, kinds:sub(i, i), checks_ascii)
      values[i] = ("local shown%d = %s"):format(i, value)
      table.insert(widths, (width:gsub("%$", "shown" .. i)))
      table.insert(writes, "at = " .. writing:gsub("%$", "shown" .. i))
    end
  end
  end_literal()
  local text = ("local %s = ...\nreturn function(%s) %s local buffer, at = open(%s), 0 %s return close(buffer) end")
    :format(table.concat(helper_names, ", "), table.concat(params, ", "), table.concat(values, " "),
      table.concat(widths, " + "), table.concat(writes, " "))
  return assert(loadstring(text, "@escapement/lua_strings.lua (string.format)"))(unpack(helper_list))
end)
