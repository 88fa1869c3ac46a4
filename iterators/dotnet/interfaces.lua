-- .NET's interfaces and delegate types, and the tests by which its library finds out what a sequence really is.
local vm = require "escapement.language"
local front = require "escapement.front"
local array_cursors = require "escapement.iterators.array_cursor"
local growable = require "escapement.iterators.growable"
local keys = require "escapement.iterators.keys"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"

local i32, bool, func = vm.i32, vm.bool, vm.func
local Enumerable, Enumerator = protocols.Enumerable, protocols.Enumerator

-- The protocols are among .NET's interfaces too.
local interfaces = { Enumerable = protocols.Enumerable, Enumerator = protocols.Enumerator, Pair = protocols.Pair }

interfaces.Func = vm.generic(function(Result, ...) return func({ ... }, Result) end)
interfaces.Predicate = vm.generic(function(T) return func({ T }, bool) end)
interfaces.Action = vm.generic(function(T) return func { T } end)

interfaces.Disposable = vm.interface("Disposable", { dispose = func {} })

interfaces.Comparer = vm.generic(function(T)
  return vm.interface(type_name("Comparer", T), { compare = func({ T, T }, i32) })
end)

interfaces.EqualityComparer = vm.generic(function(T)
  return vm.interface(type_name("EqualityComparer", T), { equals = func({ T, T }, bool), hash = func({ T }, i32) })
end)

---IReadOnlyList<T> and IList<T>.
interfaces.ReadOnlyList = vm.generic(function(T)
  return front.role("indexed", vm.interface(type_name("ReadOnlyList", T), {
    count = func({}, i32), get = func({ i32 }, T), iterator = func({}, Enumerator(T)),
  }))
end)

---ICollection<T>, for what is not a list: it can be copied without a cursor on the heap.
interfaces.Collection = vm.generic(function(T)
  return vm.interface(type_name("Collection", T), {
    count = func({}, i32), copy_to = func { vm.array(T), i32 }, iterator = func({}, Enumerator(T)),
  })
end)

interfaces.Grouping = vm.generic(function(K, T)
  return vm.interface(type_name("Grouping", K, T), { key = func({}, K), iterator = func({}, Enumerator(T)) })
end)

local ReadOnlyList, Collection = interfaces.ReadOnlyList, interfaces.Collection

vm.array_methods(function(Array)
  Array.count = Array.count or function(array) return vm.as(i32, #array) end
  Array.get = Array.get or function(array, index) return array[index] end
end)

---Never run: its result's type is the type of the elements.
function interfaces.element_of(source)
  local cursor = vm.cursor(source)
  return vm.element(cursor)
end

function interfaces.sequence_of(T, source) return (assert(vm.as(Enumerable(T), source), "a query's source is nil")) end
vm.inline(interfaces.sequence_of)

---`source` as an Enumerable, and the type of its elements.
function interfaces.sequence(source)
  local T = vm.stored_result_type(interfaces.element_of, vm.typeof(source))
  return interfaces.sequence_of(T, source), T
end
vm.inline(interfaces.sequence)

---`f` as a delegate that takes a `T`, and the type of its result.
function interfaces.selector(T, f)
  local Result = vm.stored_result_type(f, T)
  return vm.as(interfaces.Func(Result, T), f), Result
end
vm.inline(interfaces.selector)

---Whether an optional argument of this type was passed. Unlike a test for nil, this is decided at compile time.
interfaces.is_given = vm.generic(function(Argument) return getmetatable(Argument).kind ~= "constant" end)

---Whether a constructor's argument of this type is a collection to copy, and not a capacity or nothing.
interfaces.is_source = vm.generic(function(Argument)
  local kind = getmetatable(Argument).kind
  return kind ~= "constant" and kind ~= "integer" and kind ~= "float"
end)

local is_comparer = vm.generic(function(Argument)
  return not keys.has_method(Argument, "iterator")
    and (keys.has_method(Argument, "equals") or keys.has_method(Argument, "compare"))
end)

---The `new` of a collection that takes a comparer, alone or after a capacity or a source. `make` is given both, or nil.
function interfaces.constructors(make)
  return vm.overloads(vm.inline(vm.optional(1, function(only)
    if is_comparer(vm.typeof(only)) then return make(nil, only) end
    return make(only, nil)
  end)), vm.inline(make))
end

---Whether an argument of this type is a function.
interfaces.is_function = vm.generic(function(Argument)
  local kind = getmetatable(Argument).kind
  return kind == "closure" or kind == "func"
end)

---The number of elements if `source` is an ICollection<T>, or else -1.
function interfaces.collection_count(T, source)
  if vm.is(ReadOnlyList(T), source) then return vm.as(ReadOnlyList(T), source):count() end
  if vm.is(Collection(T), source) then return vm.as(Collection(T), source):count() end
  return -1
end

---Copies an ICollection<T> into `target`, from the index `at` on.
interfaces.copy_collection = vm.slow_path(function(T, source, target, at)
  if not vm.is(ReadOnlyList(T), source) then return vm.as(Collection(T), source):copy_to(target, at) end
  local list = vm.as(ReadOnlyList(T), source)
  for index = 0, list:count() - 1 do target[at + index] = list:get(index) end
end)

---`copy_to` for a collection whose own cursor is a struct.
function interfaces.copy_by_cursor(collection, target, at)
  local index = at or 0
  growable.check_stretch(#target, index, collection:count())
  for item in vm.each(collection) do
    target[index] = item
    index = index + 1
  end
end
vm.optional(1, interfaces.copy_by_cursor)

---The one Enumerator(T) that all empty collections hand out.
function interfaces.empty_cursor(T) return vm.as(Enumerator(T), array_cursors(vm.array(T)).shared.empty) end
vm.inline(interfaces.empty_cursor)

---Makes a collection of `T` spare the cursor, when it is empty and is reached through an interface.
function interfaces.share_empty_cursor(Class, T)
  vm.explicit(Class, "iterator", vm.sized(30, vm.typed({ Class }, Enumerator(T), function(self)
    if self:count() == 0 then return interfaces.empty_cursor(T) end
    return self:iterator()
  end)))
end

return interfaces
