-- Buffer(T): an array that grows to 4 elements and then doubles, as a struct, so that only its arrays are objects.
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local type_name = require "escapement.iterators.type_name"

---@type fun(T: table): table
return vm.generic(function(T)
  local Buffer = vm.struct(type_name("Buffer", T), { items = vm.array(T), size = vm.i32 })

  function Buffer.new() return Buffer { items = growable.empty(T).array } end

  function Buffer:add(item)
    if self.size == #self.items then
      self.items = growable.resized(self.items, self.size, growable.doubled(self.items))
    end
    self.items[self.size] = item
    self.size = self.size + 1
  end

  ---The elements of an Enumerable. Only a collection's array has no room to spare.
  Buffer.of = vm.sized(203, function(source)
    local buffer, count = Buffer.new(), interfaces.collection_count(T, source)
    if count < 0 then
      for item in vm.each(source) do buffer:add(item) end
    elseif count > 0 then
      buffer.items, buffer.size = vm.array(T)(count), count
      interfaces.copy_collection(T, source, buffer.items, 0)
    end
    return buffer
  end)

  return Buffer
end)
