-- Queue(T) and Stack(T), after .NET's. Each is an array and a struct cursor, and they differ in where `slot` finds the
-- element that is so many from the front. Neither is an ICollection<T>, so a copy of one is made by iterating it.
local vm = require "escapement.language"
local Buffer = require "escapement.dotnet.buffer"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local type_name = require "escapement.iterators.type_name"

local i32 = vm.i32

local function class(name, T, fields, slot)
  fields.items, fields.size, fields.version = vm.array(T), i32, i32
  local Class = vm.class(type_name(name, T), fields)
  local Cursor = vm.struct(type_name(name .. "Cursor", T), { owner = Class, index = i32, version = i32, item = T })
  local is_empty = ("the %s is empty"):format(name:lower())
  local changed = ("the %s changed while it was being iterated"):format(name:lower())
  local bad_capacity = ("a %s cannot have a capacity of %%d"):format(name:lower())
  vm.inline(slot)

  ---@param from? integer|table elements to make room for, or a collection to copy
  function Class.new(from)
    if interfaces.is_source(vm.typeof(from)) then
      local buffer = Buffer(T).of(vm.as(interfaces.Enumerable(T), from))
      return Class { items = buffer.items, size = buffer.size }
    end
    if not from then return Class { items = growable.empty(T).array } end
    if from < 0 then error(bad_capacity, from) end
    return Class { items = vm.array(T)(from) }
  end
  vm.inline(vm.optional(1, Class.new)) -- it stands for three constructors

  function Class:count() return self.size end

  function Class:peek()
    if self.size == 0 then error(is_empty) end
    return self.items[slot(self, 0)]
  end

  function Class:try_peek()
    if self.size == 0 then return false, vm.zero(T) end
    return true, self:peek()
  end

  function Class:contains(wanted)
    for item in vm.each(self) do
      if equality.equal_in_array(T, item, vm.as(T, wanted)) then return true end
    end
    return false
  end

  function Class:clear()
    for index = 0, self.size - 1 do self.items[slot(self, index)] = vm.zero(T) end
    self.size, self.version = 0, self.version + 1
  end

  function Class:to_array()
    local array = growable.array(T, self.size)
    interfaces.copy_by_cursor(self, array, 0)
    return array
  end

  function Class:iterator() return Cursor { owner = self, version = self.version } end
  interfaces.share_empty_cursor(Class, T)

  function Cursor:move_next()
    local owner, index = self.owner, self.index
    if self.version ~= owner.version then error(changed) end
    if index >= owner.size then return false end
    self.item, self.index = owner.items[slot(owner, index)], index + 1
    return true
  end
  function Cursor:current() return self.item end
  function Cursor.dispose() end

  local function take(self)
    local item = self:peek()
    self.items[slot(self, 0)] = vm.zero(T)
    self.size, self.version = self.size - 1, self.version + 1
    return item
  end
  return Class, vm.inline(take)
end

local queues = {}

queues.Queue = vm.generic(function(T)
  local function slot(queue, index)
    local unwrapped = queue.head + index
    return unwrapped < #queue.items and unwrapped or unwrapped - #queue.items
  end
  local Queue, take = class("Queue", T, { head = i32, tail = i32 }, slot) -- `tail` is only for .NET's size

  local grow = vm.slow_path(function(queue)
    local items = vm.array(T)(queue.size + math.max(4, queue.size))
    growable.copy(queue.items, queue.head, items, 0, queue.size - queue.head)
    growable.copy(queue.items, 0, items, queue.size - queue.head, queue.head)
    queue.items, queue.head = items, 0
  end)

  function Queue:enqueue(item)
    if self.size == #self.items then grow(self) end
    self.items[slot(self, self.size)] = item
    self.size, self.version = self.size + 1, self.version + 1
  end

  function Queue:dequeue()
    local item = take(self)
    self.head = slot(self, 1)
    return item
  end

  function Queue:try_dequeue()
    if self.size == 0 then return false, vm.zero(T) end
    return true, self:dequeue()
  end

  return Queue
end)

queues.Stack = vm.generic(function(T)
  local Stack, take = class("Stack", T, {}, function(stack, index) return stack.size - 1 - index end)

  local grow = vm.slow_path(function(stack)
    stack.items = growable.resized(stack.items, stack.size, stack.size == 0 and 4 or 2 * stack.size)
  end)

  function Stack:push(item)
    if self.size == #self.items then grow(self) end
    self.items[self.size] = item
    self.size, self.version = self.size + 1, self.version + 1
  end

  function Stack:pop() return take(self) end

  function Stack:try_pop()
    if self.size == 0 then return false, vm.zero(T) end
    return true, take(self)
  end

  return Stack
end)

return queues
