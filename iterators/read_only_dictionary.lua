-- ReadOnlyDictionary(K, V), after .NET's: a view that reaches its map through an interface, which boxes the cursor.
local vm = require "escapement.language"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"

---@type fun(K: table, V: table): table
return vm.generic(function(K, V)
  local name = type_name("ReadOnlyDictionary", K, V)
  local Readable = vm.interface(type_name("ReadableMap", K, V), {
    count = vm.func({}, vm.i32),
    contains = vm.func({ K }, vm.bool),
    get = vm.func({ K }, V),
    iterator = vm.func({}, protocols.Enumerator(protocols.Pair(K, V))),
  })
  local View = vm.class(name, { map = Readable })

  ---A view of a Dictionary or SortedList, which shows its later changes too.
  function View.of(map) return View { map = map } end
  function View:count() return self.map:count() end
  function View:contains(key) return self.map:contains(key) end
  function View:get(key) return self.map:get(key) end
  function View:iterator() return self.map:iterator() end

  return View
end)
