-- StringBuilder: one array of Latin-1 characters, which grows to twice its length and two more.
local vm = require "escapement.language"
local bulk = require "escapement.bulk"
local front = require "escapement.front"
local growable = require "escapement.iterators.growable"
local strings = require "escapement.strings"
local support = require "escapement.java.support"

local i32, sized = vm.i32, vm.sized
local Bytes = vm.array(vm.u8)
local DEFAULT_CAPACITY = 16

local StringBuilder = vm.class("StringBuilder", { chars = Bytes, count = i32, coder = vm.u8, maybe_latin_1 = vm.bool })
local define = support.definer(StringBuilder)

---With nothing, a capacity, or the first text.
StringBuilder.new = vm.optional(1, vm.inline(function(source)
  local overload = support.overload(vm.typeof(source))
  if overload == "absent" then return StringBuilder { chars = Bytes(DEFAULT_CAPACITY) } end
  if overload == "number" then return StringBuilder { chars = Bytes(source) } end
  return StringBuilder { chars = Bytes(strings.width(source) + DEFAULT_CAPACITY) }:append(source)
end))

local grown = vm.inline(function(capacity, least) return math.max(least, 2 * capacity + 2) end)

-- JDK 21 asks the builder itself, by a call that is too large to inline where it runs seldom. So the builder escapes.
local new_capacity = sized(59, function(self, least) return grown(#self.chars, least) end)

define("ensure_capacity", 39, { i32 }, nil, function(self, least)
  if least <= #self.chars then return end
  local capacity = vm.release() < 25 and new_capacity(self, least) or grown(#self.chars, least)
  self.chars = support.copy(self.chars, 0, self.count, capacity)
end)
vm.warm(StringBuilder.ensure_capacity) -- the JVM's own start has made builders grow

local KINDS = { bool = true, integer = true, string = true, any = true, constant = true }
local check_printable = vm.generic(function(T)
  return KINDS[getmetatable(T).kind] or front.refuse("a StringBuilder takes text, a character, an integer or a "
    .. "boolean, and not %s: pass a box's value, or turn this into text first", tostring(T))
end)

-- What `String.valueOf` would print, as something that the strings module can write. Java's only u16 is a char.
local printed = vm.inline(function(T, piece)
  check_printable(T)
  if T == vm.bool then return vm.as(vm.string, piece and "true" or "false") end
  if T == vm.u16 then return vm.as(vm.char, piece) end
  if support.overload(T) == "number" then return piece end
  return vm.as(vm.string, piece) or "null"
end)

StringBuilder.append = sized(72, function(self, value)
  local piece = printed(vm.stored_type(value), value)
  self:ensure_capacity(self.count + strings.width(piece))
  self.count = strings.write(self.chars, self.count, piece)
  return self
end)

define("append_char", 8, { vm.char }, StringBuilder, function(self, char)
  self:ensure_capacity(self.count + 1)
  self.count = strings.write(self.chars, self.count, char)
  return self
end)

local check_index = vm.inline(function(index, count)
  if index < 0 or index >= count then error("index %d is outside a text of %d characters", index, count) end
end)

StringBuilder.insert = sized(9, function(self, at, value)
  local piece = printed(vm.stored_type(value), value)
  local width = strings.width(piece)
  check_index(at, self.count + 1)
  self:ensure_capacity(self.count + width)
  bulk.copy(self.chars, at, self.chars, at + width, self.count - at)
  strings.write(self.chars, at, piece)
  self.count = self.count + width
  return self
end)
define("delete_char_at", 8, { i32 }, StringBuilder, function(self, at)
  check_index(at, self.count)
  self.count = self.count - 1
  bulk.copy(self.chars, at + 1, self.chars, at, self.count - at)
  return self
end)
define("reverse", 7, {}, StringBuilder, function(self)
  local chars, last = self.chars, self.count - 1
  for index = 0, vm.div(self.count, 2) - 1 do chars[index], chars[last - index] = chars[last - index], chars[index] end
  return self
end)

define("length", 5, {}, i32, function(self) return self.count end)
define("is_empty", 13, {}, vm.bool, function(self) return self.count == 0 end)
define("char_at", 32, { i32 }, vm.char, function(self, index)
  check_index(index, self.count)
  return self.chars[index]
end)
define("set_length", 76, { i32 }, nil, function(self, length)
  if length < 0 then error("a text cannot have a length of %d", length) end
  self:ensure_capacity(length)
  if length > self.count then bulk.fill(self.chars, self.count, length - self.count) end
  self.count = length
end)
define("to_string", 20, {}, vm.string, function(self)
  if vm.release() >= 25 and self.count == 0 then return "" end
  local chars = strings.open(self.count)
  growable.copy(self.chars, 0, chars, 0, self.count)
  return strings.close(chars)
end)

return { StringBuilder = front.role("text_builder", StringBuilder) }
