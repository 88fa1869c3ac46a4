local vm = require "escapement"
local Base = vm.class("Base", {}, nil, nil)
vm.class("Derived", {}, Base, Base) -- error: vm.class takes 1 to 3 arguments (name, fields, Base), and is given 4
