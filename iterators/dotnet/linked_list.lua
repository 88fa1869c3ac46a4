-- LinkedList(T), after .NET's: a ring of nodes, each of which knows its list, so that a stray one is noticed.
local vm = require "escapement.language"
local equality = require "escapement.dotnet.equality"
local interfaces = require "escapement.dotnet.interfaces"
local type_name = require "escapement.iterators.type_name"

local i32 = vm.i32

-- Puts `node` before `successor`, which is nil only in an empty list.
local function link(list, node, successor)
  if successor == nil then
    node.after, node.before, list.head = node, node, node
  else
    node.after, node.before = successor, successor.before
    node.before.after, successor.before = node, node
  end
  node.list, list.size, list.version = list, list.size + 1, list.version + 1
  return node
end

local function unlink(list, node)
  node.before.after, node.after.before = node.after, node.before
  if list.head == node then list.head = list.size > 1 and node.after or nil end
  node.list, node.after, node.before = nil, nil, nil
  list.size, list.version = list.size - 1, list.version + 1
end

local function member(list, node)
  if node == nil or node.list ~= list then error("the node is not in this list") end
  return node
end

local types = vm.generic(function(T)
  local List, Node = vm.class(type_name("LinkedList", T)), vm.class(type_name("LinkedListNode", T))
  vm.fields(List, { head = Node, size = i32, version = i32, serialised = vm.any }) -- the last only for .NET's size
  vm.fields(Node, { list = List, after = Node, before = Node, item = T })
  local Cursor = vm.struct(type_name("LinkedListCursor", T), {
    list = List, node = Node, index = i32, version = i32, item = T,
  })

  function Node.new(item) return Node { item = item } end
  function Node:value() return self.item end
  function Node:set_value(item) self.item = item end
  function Node:next() return self.list ~= nil and self.after ~= self.list.head and self.after or nil end
  function Node:previous() return self.list ~= nil and self ~= self.list.head and self.before or nil end

  -- The `add` methods take a value, or a node that is in no list.
  local function as_node(added)
    if vm.typeof(added) ~= Node then return Node { item = added } end
    if added.list ~= nil then error("the node is in a list already") end
    return added
  end
  vm.inline(as_node)

  ---@param source? table a collection to copy
  function List.new(source)
    local list = List()
    if interfaces.is_given(vm.typeof(source)) then
      for item in vm.each(vm.as(interfaces.Enumerable(T), source)) do list:add_last(item) end
    end
    return list
  end
  vm.optional(1, List.new)

  function List:count() return self.size end
  function List:first() return self.head end
  function List:last() return self.head and self.head.before end

  function List:add_last(added) return link(self, as_node(added), self.head) end
  function List:add_after(node, added) return link(self, as_node(added), member(self, node).after) end

  function List:add_first(added)
    self.head = self:add_last(added)
    return self.head
  end

  function List:add_before(node, added)
    local new = link(self, as_node(added), member(self, node))
    if node == self.head then self.head = new end
    return new
  end

  function List:find(wanted)
    local node = self.head
    while node and not equality.equal(T, node.item, vm.as(T, wanted)) do node = node:next() end
    return node
  end
  function List:contains(item) return self:find(item) ~= nil end

  ---Removes a node, or the first that has a value. Returns whether there was one.
  function List:remove(removed)
    local node
    if vm.typeof(removed) == Node then node = member(self, removed) else node = self:find(removed) end
    if node then unlink(self, node) end
    return node ~= nil
  end

  function List:remove_first() unlink(self, assert(self.head, "the list is empty")) end
  function List:remove_last() unlink(self, assert(self.head, "the list is empty").before) end

  function List:clear()
    while self.head do unlink(self, self.head) end
  end

  function List:iterator() return Cursor { list = self, node = self.head, version = self.version } end
  List.copy_to = interfaces.copy_by_cursor
  interfaces.share_empty_cursor(List, T)

  function Cursor:move_next()
    if self.version ~= self.list.version then error("the list changed while it was being iterated") end
    if self.index >= self.list.size then return false end
    self.item, self.node, self.index = self.node.item, self.node.after, self.index + 1
    return true
  end
  function Cursor:current() return self.item end
  function Cursor.dispose() end

  return { List = List, Node = Node }
end)

return {
  LinkedList = function(T) return types(T).List end,
  LinkedListNode = function(T) return types(T).Node end,
}
