local vm = require "escapement"
local it = require "escapement.iterators"
vm.class("Order", { id = it.Long }) -- error: escapement.iterators has no 'Long' ... ArrayList, Dictionary
