-- StringBuilder: one array of Latin-1 characters, which grows to twice its length and two more.
local vm = require "escapement.language"
local strings = require "escapement.strings"
local support = require "escapement.java.support"

local i32, sized = vm.i32, vm.sized
local Bytes = vm.array(vm.u8)
local DEFAULT_CAPACITY = 16

local StringBuilder = vm.class("StringBuilder", { chars = Bytes, count = i32, coder = vm.u8, maybe_latin_1 = vm.bool })
local define = support.definer(StringBuilder)

---With nothing, a capacity, or the first text.
StringBuilder.new = vm.inline(function(source)
  local overload = support.overload(vm.typeof(source))
  if overload == "absent" then return StringBuilder { chars = Bytes(DEFAULT_CAPACITY) } end
  if overload == "number" then return StringBuilder { chars = Bytes(source) } end
  return StringBuilder { chars = Bytes(strings.width(source) + DEFAULT_CAPACITY) }:append(source)
end)

define("ensure_capacity", 26, { i32 }, nil, function(self, least)
  if least > #self.chars then
    self.chars = support.copy(self.chars, 0, self.count, math.max(least, 2 * #self.chars + 2))
  end
end)

StringBuilder.append = sized(72, function(self, piece)
  self:ensure_capacity(self.count + strings.width(piece))
  self.count = strings.write(self.chars, self.count, piece)
  return self
end)

define("length", 5, {}, i32, function(self) return self.count end)
define("is_empty", 13, {}, vm.bool, function(self) return self.count == 0 end)
define("char_at", 32, { i32 }, vm.u16, function(self, index)
  if index < 0 or index >= self.count then error("index %d is outside a text of %d characters", index, self.count) end
  return self.chars[index]
end)
define("set_length", 76, { i32 }, nil, function(self, length)
  if length < 0 then error("a text cannot have a length of %d", length) end
  self:ensure_capacity(length)
  for index = self.count, length - 1 do self.chars[index] = 0 end
  self.count = length
end)
define("to_string", 20, {}, vm.string, function(self)
  if vm.release() >= 25 and self.count == 0 then return "" end
  local chars = strings.open(self.count)
  for index = 0, self.count - 1 do chars[index] = self.chars[index] end
  return strings.close(chars)
end)

return { StringBuilder = StringBuilder }
