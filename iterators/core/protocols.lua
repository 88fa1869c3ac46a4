-- The two iteration protocols as interfaces, and the element of a map.
local vm = require "escapement.language"
local type_name = require "escapement.iterators.type_name"

local protocols = {}

---A .NET-style cursor: `move_next()`, `current()` and `dispose()`.
---@type fun(T: table): table
protocols.Enumerator = vm.generic(function(T)
  local Enumerator = vm.interface(type_name("Enumerator", T), {
    move_next = vm.func({}, vm.bool), current = vm.func({}, T), dispose = vm.func({}),
  })
  vm.enumerator(Enumerator)
  return Enumerator
end)

---Anything whose `iterator()` gives an `Enumerator(T)`. A struct cursor is boxed on the way.
---@type fun(T: table): table
protocols.Enumerable = vm.generic(function(T)
  return vm.interface(type_name("Enumerable", T), { iterator = vm.func({}, protocols.Enumerator(T)) })
end)

---A Java-style cursor: `has_next()` and `next()`.
---@type fun(T: table): table
protocols.Iterator = vm.generic(function(T)
  return vm.interface(type_name("Iterator", T), { has_next = vm.func({}, vm.bool), next = vm.func({}, T) })
end)

---Anything whose `iterator()` gives an `Iterator(T)`.
---@type fun(T: table): table
protocols.Iterable = vm.generic(function(T)
  return vm.interface(type_name("Iterable", T), { iterator = vm.func({}, protocols.Iterator(T)) })
end)

---The struct that maps yield, with the fields `key` and `value`.
---@type fun(K: table, V: table): table
protocols.Pair = vm.generic(function(K, V) return vm.struct(type_name("Pair", K, V), { key = K, value = V }) end)

---A function, for VM code, that returns the one shared `Iterator(T)` with no elements.
---@type fun(T: table): fun(): any
protocols.empty_iterator = vm.generic(function(T)
  local Empty = vm.class(type_name("EmptyIterator", T))
  function Empty.has_next() return false end
  function Empty.next() error("next() on an iterator with no elements left") end
  local shared = vm.statics({ empty = protocols.Iterator(T) }, function(record) record.empty = Empty() end)
  return function() return shared.empty end
end)

return protocols
