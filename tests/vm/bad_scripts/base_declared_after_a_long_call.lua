local vm = require "escapement"
local class, Shape = vm.class, nil
class("Square", { -- error: base of Square is nil ... declare Shape before
  side = vm.i32, -- in pixels
}, Shape)
