-- Spliterators, which push a source's elements into a stream, and the sinks that take them.
-- `Sink` and `Spliterator` without a type are what the JDK's erased code sees. Streams here are never parallel.
local vm = require "escapement.language"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"
local support = require "escapement.java.support"

local bool, i32, i64, func = vm.bool, vm.i32, vm.i64, vm.func

local spliterators = { SIZED = 1, DISTINCT = 2, SORTED = 4 }

local AnySink = vm.class("Sink", {})
vm.methods(AnySink, { begin = func({ i64 }), finish = func({}), is_cancelled = func({}, bool) })
local define_default = support.definer(AnySink)
define_default("begin", 1, { i64 }, nil, function(_, _) end)
define_default("finish", 1, {}, nil, function(_) end)
define_default("is_cancelled", 2, {}, bool, function(_) return false end)

local AnySpliterator = vm.class("Spliterator", {})
vm.methods(AnySpliterator, {
  flags = func({}, i32), exact_size = func({}, i64), push_rest = func({ AnySink }), push_next = func({ AnySink }, bool),
})
spliterators.AnySink, spliterators.AnySpliterator = AnySink, AnySpliterator

spliterators.Sink = vm.generic(function(T)
  local Sink = vm.class(type_name("Sink", T), {}, AnySink)
  return vm.methods(Sink, { accept = func({ T }) })
end)

---Hands `item` to a function or to a sink. In Java both are a Consumer, so no wrapper stands between them.
local give = vm.inline(function(target, item)
  if support.overload(vm.typeof(target)) == "function" then target(item) else target:accept(item) end
end)
spliterators.give = give

spliterators.Spliterator = vm.generic(function(T)
  local Spliterator = vm.class(type_name("Spliterator", T), {}, AnySpliterator)
  Spliterator.Element = T
  return vm.methods(Spliterator, { for_each = func({ func({ T }) }) })
end)

---A spliterator class. `how.rest(self, target)` gives all that is left, and `how.next(self, sink)` the next, if any.
function spliterators.class(name, T, fields, flags, how)
  local Class, Sink = vm.class(type_name(name, T), fields, spliterators.Spliterator(T)), spliterators.Sink(T)
  local define, rest, advance = support.definer(Class), vm.inline(how.rest), vm.inline(how.next)
  define("flags", 4, {}, i32, type(flags) == "function" and flags or function(_) return flags end)
  define("exact_size", 25, {}, i64, how.size)
  define("for_each", 127, { func({ T }) }, nil, function(self, action) rest(self, action) end)
  define("push_rest", 127, { AnySink }, nil, function(self, sink) rest(self, vm.as(Sink, sink)) end)
  define("push_next", 79, { AnySink }, bool, function(self, sink) return advance(self, vm.as(Sink, sink)) end)
  return Class
end

---One that counts from the field `index` up to `fence`, and gives `element_at(self, index)`.
function spliterators.indexed(name, T, fields, flags, element_at)
  fields.index, fields.fence = i32, i32
  vm.inline(element_at)
  return spliterators.class(name, T, fields, flags, {
    size = function(self) return self.fence - self.index end,
    rest = function(self, target)
      local first, fence = self.index, self.fence
      self.index = fence
      for index = first, fence - 1 do give(target, element_at(self, index)) end
    end,
    next = function(self, sink)
      local index = self.index
      if index >= self.fence then return false end
      self.index = index + 1
      sink:accept(element_at(self, index))
      return true
    end,
  })
end

---One that follows the nodes of `source` from `current`, by `source:after(node)`, and gives `element_of(node)`.
function spliterators.linked(name, T, fields, flags, element_of)
  local advance = vm.inline(function(self, target)
    local node = self.current
    if node == nil then return false end
    self.current = self.source:after(node)
    give(target, element_of(node))
    if self.source.version ~= self.version then error(support.CHANGED) end
    return true
  end)
  fields.version = i32
  return spliterators.class(name, T, fields, flags, {
    size = function(self) return self.source:size() end,
    rest = function(self, target)
      while advance(self, target) do end -- luacheck: ignore 563
    end,
    next = advance,
  })
end

---Over the whole of an array, as `Arrays.stream` is.
spliterators.OfArray = vm.generic(function(T)
  local fields = { items = vm.array(T), characteristics = i32, estimate = i64 }
  return spliterators.indexed("ArraySpliterator", T, fields, spliterators.SIZED, function(self, index)
    return self.items[index]
  end)
end)

---A record whose `instance` is the one spliterator of `T` without elements.
spliterators.empty = vm.generic(function(T)
  local Empty = spliterators.class("EmptySpliterator", T, {}, spliterators.SIZED, {
    size = function(_) return 0 end, rest = function() end, next = function() return false end,
  })
  return support.singleton(Empty, Empty)
end)

---What a collection of type `Source` has if it has none of its own. It asks for an iterator at its first element.
spliterators.OfIterator = vm.generic(function(Source, flags)
  local T = Source.Element
  local fields = {
    source = Source, cursor = protocols.Iterator(T), characteristics = i32, estimate = i64, batch = i32,
  }
  local cursor_of = vm.inline(function(self)
    if self.cursor == nil then self.cursor = self.source:iterator() end
    return self.cursor
  end)
  return spliterators.class("IteratorSpliterator", T, fields, flags, {
    size = function(self)
      cursor_of(self)
      return self.source:size()
    end,
    rest = function(self, target)
      local cursor = cursor_of(self)
      while cursor:has_next() do give(target, cursor:next()) end
    end,
    next = function(self, sink)
      local cursor = cursor_of(self)
      if not cursor:has_next() then return false end
      sink:accept(cursor:next())
      return true
    end,
  })
end)

return spliterators
