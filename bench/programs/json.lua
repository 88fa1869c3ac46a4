-- JSON: builds a random document, prints it to bytes, parses it back, and visits both trees.
local vm = require "escapement"
local i32, Bytes = vm.i32, vm.array(vm.u8)
local Buffer = vm.class("Buffer", { data = Bytes, size = i32, room = i32 })
function Buffer:put(byte)
  if self.size == self.room then
    self.room = self.room * 2 + 4
    local larger = Bytes(self.room)
    for i = 0, self.size - 1 do larger[i] = self.data[i] end
    self.data = larger
  end
  self.data[self.size] = byte
  self.size = self.size + 1
end
function Buffer:number(n)
  if n < 0 then self:put(45); n = -n end
  if n >= 10 then self:number(math.floor(n / 10)) end
  self:put(48 + n % 10)
end
local Value, Visitor = vm.interface("Value"), vm.interface("Visitor")
local Member = vm.class("Member")
vm.fields(Member, { key = Buffer, value = Value, next = Member })
local Null, Number = vm.class("Null", {}), vm.struct("Number", { n = vm.i64 })
local Text = vm.class("Text", { text = Buffer })
local Group = vm.class("Group", { keyed = vm.bool, first = Member, last = Member })
vm.methods(Value, { accept = vm.func({ Visitor }) })
vm.methods(Visitor, { null = vm.func({}), number = vm.func({ vm.i64 }),
  text = vm.func({ Buffer }), group = vm.func({ Group }) })
function Null:accept(v) v:null() end
function Number:accept(v) v:number(self.n) end
function Text:accept(v) v:text(self.text) end
function Group:accept(v) v:group(self) end
function Group:add(key, value)
  local member = Member { key = key, value = value }
  if self.last then self.last.next = member else self.first = member end
  self.last = member
end
local Members = vm.struct("Members", { at = Member, rest = Member })
function Group:iterator() return Members { rest = self.first } end
function Members:move_next()
  self.at = self.rest
  if self.at then self.rest = self.at.next end
  return self.at ~= nil
end
function Members:current() return self.at end
local Printer = vm.class("Printer", { out = Buffer })
function Printer:null() self.out:put(110) end
function Printer:number(n) self.out:number(n) end
function Printer:text(text)
  self.out:put(34)
  for i = 0, text.size - 1 do self.out:put(text.data[i]) end
  self.out:put(34)
end
function Printer:group(group)
  self.out:put(group.keyed and 123 or 91)
  for member in vm.each(group) do
    if group.keyed then self:text(member.key); self.out:put(58) end
    member.value:accept(self)
    if member.next then self.out:put(44) end
  end
  self.out:put(group.keyed and 125 or 93)
end
local Hasher = vm.class("Hasher", { hash = vm.i64 })
function Hasher:number(n) self.hash = (self.hash * 131 + n) % 1000000007 end
function Hasher:null() self:number(7) end
function Hasher:text(text) for i = 0, text.size - 1 do self:number(text.data[i]) end end
function Hasher:group(group)
  for member in vm.each(group) do
    if member.key then self:text(member.key) end
    member.value:accept(self)
  end
end
local Parser = vm.struct("Parser", { input = Buffer, at = i32 })
function Parser:peek() return self.at < self.input.size and self.input.data[self.at] or 0 end
function Parser:take() self.at = self.at + 1; return self.input.data[self.at - 1] end
function Parser:text()
  local text = Buffer {}
  while self:peek() ~= 34 do text:put(self:take()) end
  self:take()
  return text
end
function Parser:value()
  local c = self:take()
  if c == 110 then return vm.as(Value, Null {}) end
  if c == 34 then return vm.as(Value, Text { text = self:text() }) end
  if c == 91 or c == 123 then
    local group = Group { keyed = c == 123 }
    while self:peek() ~= c + 2 do
      local key
      if group.keyed then self:take(); key = self:text(); assert(self:take() == 58) end
      group:add(key, self:value())
      if self:peek() == 44 then self:take() end
    end
    self:take()
    return vm.as(Value, group)
  end
  local n = c == 45 and 0 or c - 48
  while self:peek() >= 48 and self:peek() <= 57 do n = n * 10 + self:take() - 48 end
  return vm.as(Value, Number { n = c == 45 and -n or n })
end
local function document(depth, random)
  local function word()
    local text = Buffer {}
    for _ = 0, random(8) do text:put(97 + random(26)) end
    return text
  end
  local kind = depth > 3 and 4 or random(depth == 0 and 3 or 6)
  if kind == 0 then return vm.as(Value, Null {}) end
  if kind == 1 then return vm.as(Value, Number { n = random(200000) - 100000 }) end
  if kind == 2 then return vm.as(Value, Text { text = word() }) end
  local group = Group { keyed = kind > 3 }
  for _ = 1, 2 + random(5) do group:add(group.keyed and word() or nil, document(depth - 1, random)) end
  return vm.as(Value, group)
end
vm.case("json", {
  run = function()
    local seed = 11
    local tree = document(5, function(n) seed = seed * 48271 % 2147483647; return seed % n end)
    local printer, a, b = Printer { out = Buffer {} }, Hasher {}, Hasher {}
    tree:accept(printer)
    local parser = Parser { input = printer.out }
    tree:accept(a)
    parser:value():accept(b)
    assert(a.hash == b.hash and parser.at == printer.out.size)
    return a.hash + printer.out.size
  end,
  expect = { result = 387646388 },
})
