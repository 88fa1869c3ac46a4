-- ReadOnlyCollection(T), after .NET's: a view that reaches its list through an interface, which boxes the cursor.
local vm = require "escapement.language"
local front = require "escapement.front"
local equality = require "escapement.dotnet.equality"
local interfaces = require "escapement.dotnet.interfaces"
local type_name = require "escapement.iterators.type_name"

---@type fun(T: table): table
return vm.generic(function(T)
  local View = vm.class(type_name("ReadOnlyCollection", T), { list = interfaces.ReadOnlyList(T) })

  ---A view of a list or an array, which shows its later changes too.
  function View.new(list) return View { list = assert(list, "there is no list to wrap") } end
  function View:count() return self.list:count() end
  function View:get(index) return self.list:get(index) end
  function View:contains(item) return self:index_of(item) >= 0 end

  function View:index_of(item)
    for index = 0, self:count() - 1 do
      if equality.equal_in_array(T, self:get(index), vm.as(T, item)) then return vm.as(vm.i32, index) end
    end
    return vm.as(vm.i32, -1)
  end

  function View:iterator()
    if self.list:count() == 0 then return interfaces.empty_cursor(T) end
    return self.list:iterator()
  end

  return front.role("indexed", View)
end)
