-- escapement.dotnet: .NET's collections and LINQ, as VM code that makes the objects that the originals make.
-- A part is loaded when a script first uses it, so that loading this costs next to nothing.
local vm = require "escapement.language"
local interfaces = require "escapement.dotnet.interfaces"
local publish = require("escapement.front").publish

local part = vm.generic(function(name) return require("escapement." .. name) end)

local function maker(module, name) return name and part(module)[name] or part(module) end
local function of_one_type(module, name) return vm.generic(function(T) return maker(module, name)(T) end) end
local function of_two_types(module) return vm.generic(function(K, V) return maker(module)(K, V) end) end

local net = {
  Enumerable = interfaces.Enumerable,
  Enumerator = interfaces.Enumerator,
  ReadOnlyList = interfaces.ReadOnlyList,
  Comparer = interfaces.Comparer,
  EqualityComparer = interfaces.EqualityComparer,
  Disposable = interfaces.Disposable,
  Grouping = interfaces.Grouping,
  Pair = interfaces.Pair,

  List = of_one_type "dotnet.list",
  Dictionary = of_two_types "dotnet.dictionary",
  SortedList = of_two_types "dotnet.sorted_list",
  ReadOnlyDictionary = of_two_types "dotnet.read_only_dictionary",
  HashSet = of_one_type "dotnet.hash_set",
  Queue = of_one_type("dotnet.queues", "Queue"),
  Stack = of_one_type("dotnet.queues", "Stack"),
  LinkedList = of_one_type("dotnet.linked_list", "LinkedList"),
  LinkedListNode = of_one_type("dotnet.linked_list", "LinkedListNode"),
  ReadOnlyCollection = of_one_type "dotnet.read_only_collection",
  ImmutableArray = of_one_type "dotnet.immutable_array",
  StringBuilder = part "dotnet.string_builder",
}

local sort = vm.inline(function(array, index, count, how)
  part("dotnet.sorting").sort_array(array, index, count, how)
end)
net.sort = vm.overloads(
  vm.optional(1, vm.inline(function(array, how) sort(array, 0, #array, how) end)), vm.optional(1, sort))
net.empty = vm.inline(function(T) return part("dotnet.linq.stage").empty(T) end)

net.range = vm.inline(function(first, count)
  return part("dotnet.linq.windows").range(vm.as(vm.i32, first), vm.as(vm.i32, count))
end)

net.repeated = vm.inline(function(item, count)
  return part("dotnet.linq.windows").repeated(vm.stored_type(item), item, vm.as(vm.i32, count))
end)

vm.extend({ "iterator" }, setmetatable({}, {
  __index = function(_, name) return part("dotnet.linq.stages")[name] or part("dotnet.linq.ends")[name] end,
  __pairs = function()
    local operators = {}
    for _, module in ipairs { "dotnet.linq.stages", "dotnet.linq.ends" } do
      for name, operator in pairs(part(module)) do operators[name] = operator end
    end
    return pairs(operators)
  end,
}))

return publish("escapement.dotnet", net, { concat = function() return part "dotnet.concat" end })
