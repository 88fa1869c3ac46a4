local vm = require "escapement"
local java = require "escapement.java"
local fails = require("check").fails

local Key = vm.class("Key", { id = vm.i32 })
function Key:hash() return self.id end
function Key:equals(other) return self.id == other.id end

fails("a_key_whose_equals_cannot_be_reached", function(n)
  java.HashSet(vm.any).new():add(Key { id = n }) -- trap: any does not declare them
end)
fails("another_load_factor", function(n)
  java.HashMap(Key, Key).new(n, 0.5) -- trap: load factor can only be 0.75
end)
