-- escapement.primitive: gives the library a function that vm/front/lua/primitives.c implements, by its name there.
require "escapement.language"
local front = require "escapement.front"

return function(name)
  local function primitive() front.refuse("%s works only in VM code", name) end
  front.intrinsics[primitive] = name
  return primitive
end
