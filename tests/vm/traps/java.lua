local vm = require "escapement"
local java = require "escapement.java"
local fails = require("check").fails

local Key = vm.class("Key", { id = vm.i32 })
function Key:hash() return self.id end
function Key:equals(other) return self.id == other.id end

fails("a_sub_list_of_a_changed_list", function(n)
  local list = java.CopyOnWriteArrayList(Key).new()
  local part = list:sub_list(0, 0)
  list:add(Key { id = n })
  part:size() -- trap: the list changed behind its sub-list
end)
fails("another_load_factor", function(n)
  java.HashMap(Key, Key).new(n, 0.5) -- trap: load factor can only be 0.75
end)
