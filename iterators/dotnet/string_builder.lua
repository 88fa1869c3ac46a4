-- StringBuilder, after .NET's: it never copies to grow. When its array is full, a new builder object takes that array
-- over as the `earlier` chunk, and this one goes on in a new array, as long as the text so far.
local vm = require "escapement.language"
local front = require "escapement.front"
local growable = require "escapement.iterators.growable"
local strings = require "escapement.strings"

local i32, Chars = vm.i32, vm.array(vm.char)
local DEFAULT_CAPACITY, LARGEST_CHUNK = 16, 8000
local TO_STRING_BYTES = 128 -- more than .NET inlines

local StringBuilder = vm.class("StringBuilder")
vm.fields(StringBuilder, {
  chars = Chars, used = i32, offset = i32, earlier = StringBuilder, max_capacity = i32, -- the last only for .NET's size
})

local is_integer = vm.generic(function(T) return getmetatable(T).kind == "integer" end)
local is_character = vm.generic(function(T) return T == vm.char or T == vm.u16 end)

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

local function append_part(self, text, from, to)
  local chars, fitting = strings.chars_of(text), math.min(to - from, #self.chars - self.used)
  growable.copy(chars, from, self.chars, self.used, fitting)
  self.used = self.used + fitting
  if from + fitting == to then return end
  expand(self, to - from - fitting)
  self.used = to - from - fitting
  growable.copy(chars, from + fitting, self.chars, 0, self.used)
end

local append_text = vm.inline(function(self, text) append_part(self, text, 0, #text) end)

local function append_copies(self, char, count)
  if count < 0 then error("a character cannot be appended %d times", count) end
  for to_come = count, 1, -1 do append_char(self, vm.as(vm.char, char), to_come) end
  return self
end

local with_room = vm.inline(function(capacity, least)
  if capacity < 0 then error("a StringBuilder cannot have a capacity of %d", capacity) end
  return StringBuilder { chars = Chars(math.max(capacity == 0 and DEFAULT_CAPACITY or capacity, least)) }
end)

local starting_with = vm.inline(function(first, capacity)
  local text = vm.as(vm.string, first)
  return with_room(capacity, text and #text or 0):append(text)
end)

---It takes nothing, a capacity, the first text, or that text and a capacity.
StringBuilder.new = vm.overloads(vm.inline(vm.optional(1, function(from)
  if is_integer(vm.typeof(from)) then return with_room(from, 0) end
  if from == nil then return StringBuilder { chars = Chars(DEFAULT_CAPACITY) } end
  return starting_with(from, DEFAULT_CAPACITY)
end)), starting_with)

local function append(self, piece)
  if is_character(vm.stored_type(piece)) then
    append_char(self, piece, 1)
  elseif vm.typeof(piece) == vm.bool then
    append_text(self, vm.as(vm.string, piece and "True" or "False"))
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

---Appends a string, a character, a boolean or an integer in decimal; so many of a character; or a part of a string.
StringBuilder.append = vm.overloads(append, append_copies, function(self, whole, start, count)
  local text = vm.as(vm.string, whole)
  if count ~= 0 or start < 0 or text == nil then growable.check_stretch(text and #text or 0, start, count) end
  if count > 0 then append_part(self, text, start, start + count) end
  return self
end)

StringBuilder.append_line = vm.optional(1, function(self, text) return self:append(text):append("\n") end)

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

---Pads the text with zeros, or shortens it. If that drops chunks, the one that is left is replaced by one with most of
---their room.
StringBuilder.set_length = vm.slow_path(function(self, length)
  if length < 0 then error("a text cannot have %d characters", length) end
  if length > self:length() then
    append_copies(self, 0, length - self:length())
    return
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

local function text_between(self, from, to)
  if from == to then return vm.as(vm.string, "") end
  local text, chunk = strings.open(to - from), self
  while chunk and chunk.offset + chunk.used > from do
    for index = math.max(0, from - chunk.offset), math.min(chunk.used, to - chunk.offset) - 1 do
      if chunk.chars[index] > 255 then error("character %d is beyond Latin-1", chunk.chars[index]) end
      text[chunk.offset + index - from] = chunk.chars[index]
    end
    chunk = chunk.earlier
  end
  return strings.close(text)
end
vm.inline(text_between)

StringBuilder.to_string = vm.overloads(
  vm.sized(TO_STRING_BYTES, function(self) return text_between(self, 0, self:length()) end),
  vm.sized(TO_STRING_BYTES, function(self, start, count)
    growable.check_stretch(self:length(), start, count)
    return text_between(self, start, start + count)
  end))

return front.role("text_builder", StringBuilder)
