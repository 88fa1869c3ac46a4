-- Names a generic type the way a script spells it, "Dictionary(i32, f64)", and so checks its arguments.
local expect_type = require("escapement.front").expect_type

return function(generic, ...)
  local names = {}
  for position = 1, select("#", ...) do
    names[position] = expect_type(select(position, ...), ("argument %d of %s"):format(position, generic)).name
  end
  return ("%s(%s)"):format(generic, table.concat(names, ", "))
end
