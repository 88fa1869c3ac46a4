-- The same work with a Lua table, and with its declared equivalent.
local vm = require "escapement"
local dotnet = require "escapement.dotnet"

local function case(name, run) vm.case(name, { setup = function() return 1000 end, run = run }) end

case("list", function(n)
  local list, sum = {}, 0
  for i = 1, n do list[#list + 1] = i * 3 end
  for i = 1, #list do list[i] = list[i] + i end
  for _, x in ipairs(list) do sum = sum * 3 % 1000003 + x end
  return sum
end)

local List = dotnet.List(vm.i64)

case("declared_list", function(n)
  local list, sum = List.new(), 0
  for i = 1, n do list:add(i * 3) end
  for i = 1, list:count() do list:set(i - 1, list:get(i - 1) + i) end
  for x in vm.each(list) do sum = sum * 3 % 1000003 + x end
  return sum
end)

local function sum_of(node)
  local sum = 0
  while node do sum, node = sum + node.value, node.next end
  return sum
end

case("record", function(n)
  local head
  for i = 1, n do head = { value = i, next = head } end
  return sum_of(head)
end)

local Node = vm.class "Node"
vm.fields(Node, { value = vm.i64, next = Node })

case("declared_record", function(n)
  local head
  for i = 1, n do head = Node { value = i, next = head } end
  return sum_of(head)
end)
