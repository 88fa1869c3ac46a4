-- StringBuilder, after .NET's: it never copies to grow. When its array is full, a new builder object takes that array
-- over as the `earlier` chunk, and this one goes on in a new array, as long as the text so far.
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"
local strings = require "escapement.strings"

local i32, Chars = vm.i32, vm.array(vm.u16)
local DEFAULT_CAPACITY, LARGEST_CHUNK = 16, 8000

local StringBuilder = vm.class("StringBuilder")
vm.fields(StringBuilder, {
  chars = Chars, used = i32, offset = i32, earlier = StringBuilder, max_capacity = i32, -- the last only for .NET's size
})

local is_integer = vm.generic(function(T) return getmetatable(T).kind == "integer" end)

function StringBuilder:length() return vm.as(i32, self.offset + self.used) end

local expand = vm.slow_path(function(self, needed)
  local chars = Chars(math.max(needed, math.min(self:length(), LARGEST_CHUNK)))
  self.earlier = StringBuilder { chars = self.chars, used = self.used, offset = self.offset, earlier = self.earlier }
  self.chars, self.offset, self.used = chars, self:length(), 0
end)

local function append_char(self, char, to_come)
  if self.used == #self.chars then expand(self, to_come) end
  self.chars[self.used], self.used = char, self.used + 1
end

local function append_text(self, text)
  for index = 0, #text - 1 do append_char(self, text:char_at(index), #text - index) end
end

---@param from? integer|string a capacity, or the first text
function StringBuilder.new(from)
  if not from then return StringBuilder { chars = Chars(DEFAULT_CAPACITY) } end
  if is_integer(vm.typeof(from)) then
    if from < 0 then error("a StringBuilder cannot have a capacity of %d", from) end
    return StringBuilder { chars = Chars(from == 0 and DEFAULT_CAPACITY or from) }
  end
  local text = vm.as(vm.string, from)
  return StringBuilder { chars = Chars(math.max(DEFAULT_CAPACITY, #text)) }:append(text)
end
vm.inline(StringBuilder.new) -- it stands for three constructors

---Appends a string, an integer in decimal, or a `u16` as a character.
function StringBuilder:append(piece)
  if vm.stored_type(piece) == vm.u16 then
    append_char(self, piece, 1)
  elseif not is_integer(vm.typeof(piece)) then
    local text = vm.as(vm.string, piece)
    if text then append_text(self, text) end
  elseif self.used + strings.width(piece) <= #self.chars then
    self.used = strings.write(self.chars, self.used, piece)
  else
    append_text(self, tostring(piece)) -- a number that does not fit in the chunk goes by way of a string
  end
  return self
end

function StringBuilder:append_line(text) return self:append(text):append("\n") end

-- The chunk that has the character at `index`.
local function chunk_at(self, index)
  local chunk = self
  while chunk.offset > index do chunk = chunk.earlier end
  return chunk
end

function StringBuilder:get(index)
  if index < 0 or index >= self:length() then
    error("index %d is outside a text of %d characters", index, self:length())
  end
  local chunk = chunk_at(self, index)
  return chunk.chars[index - chunk.offset]
end

---Shortens the text. If that drops chunks, the one that is left is replaced by one with most of their room.
StringBuilder.set_length = vm.slow_path(function(self, length)
  if length < 0 or length > self:length() then
    error("a text of %d cannot be cut to %d characters", self:length(), length)
  end
  local chunk = chunk_at(self, length)
  if chunk ~= self then
    local capacity = math.min(self.offset + #self.chars, math.max(vm.div(self:length() * 6, 5), #self.chars))
    local room = capacity - chunk.offset
    self.chars = room > #chunk.chars and growable.resized(chunk.chars, chunk.used, room) or chunk.chars
    self.earlier, self.offset = chunk.earlier, chunk.offset
  end
  self.used = length - self.offset
end)

function StringBuilder:clear()
  self:set_length(0)
  return self
end

function StringBuilder:to_string()
  if self:length() == 0 then return vm.as(vm.string, "") end
  local text, chunk = strings.open(self:length()), self
  while chunk do
    for index = 0, chunk.used - 1 do
      if chunk.chars[index] > 255 then error("character %d is beyond Latin-1", chunk.chars[index]) end
      text[chunk.offset + index] = chunk.chars[index]
    end
    chunk = chunk.earlier
  end
  return strings.close(text)
end

return StringBuilder
