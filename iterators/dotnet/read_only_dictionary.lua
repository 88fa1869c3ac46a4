-- ReadOnlyDictionary(K, V), after .NET's: a view that reaches its map through an interface, which boxes the cursor.
local vm = require "escapement.language"
local interfaces = require "escapement.dotnet.interfaces"
local type_name = require "escapement.iterators.type_name"

local function wrapper(name, Item)
  local Wrapper = vm.class(name, { items = interfaces.Collection(Item) })
  local Searchable = vm.interface(type_name("Searchable", Item), { contains = vm.func({ Item }, vm.bool) })
  function Wrapper:contains(item) return vm.as(Searchable, self.items):contains(item) end
  function Wrapper:count() return self.items:count() end
  function Wrapper:copy_to(target, at) self.items:copy_to(target, at or 0) end
  vm.optional(1, Wrapper.copy_to)
  function Wrapper:iterator() return self.items:iterator() end
  return Wrapper
end

---@type fun(K: table, V: table): table
return vm.generic(function(K, V)
  local name = type_name("ReadOnlyDictionary", K, V)
  local Readable = vm.interface(type_name("ReadableMap", K, V), {
    count = vm.func({}, vm.i32),
    contains = vm.func({ K }, vm.bool),
    get = vm.func({ K }, V),
    iterator = vm.func({}, interfaces.Enumerator(interfaces.Pair(K, V))),
  })
  local Viewable = vm.interface(type_name("MapWithViews", K, V), {
    keys = vm.func({}, interfaces.Collection(K)), values = vm.func({}, interfaces.Collection(V)),
  })
  local Keys = wrapper(type_name("ReadOnlyKeyCollection", K, V), K)
  local Values = wrapper(type_name("ReadOnlyValueCollection", K, V), V)
  local View = vm.class(name, { map = Readable, key_view = Keys, value_view = Values })

  ---A view of a Dictionary or SortedList, which shows its later changes too.
  function View.of(map) return View { map = assert(map, "there is no map to wrap") } end
  View.new = View.of
  function View:count() return self.map:count() end
  function View:contains(key) return self.map:contains(key) end
  function View:get(key) return self.map:get(key) end
  function View:iterator() return self.map:iterator() end
  View.contains_key = View.contains

  ---Whether the key is there, and its value or else zero.
  function View:try_get_value(key)
    if not self.map:contains(key) then return false, vm.zero(V) end
    return true, self.map:get(key)
  end

  function View:copy_to(target, at)
    vm.as(interfaces.Collection(interfaces.Pair(K, V)), self.map):copy_to(target, at or 0)
  end
  vm.optional(1, View.copy_to)

  function View:keys()
    if self.key_view == nil then self.key_view = Keys { items = vm.as(Viewable, self.map):keys() } end
    return self.key_view
  end

  function View:values()
    if self.value_view == nil then self.value_view = Values { items = vm.as(Viewable, self.map):values() } end
    return self.value_view
  end

  return View
end)
