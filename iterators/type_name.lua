-- Names a generic type the way a script spells it, "Dictionary(i32, f64)", and so checks its arguments.
return function(generic, ...)
  local names = {}
  for position = 1, select("#", ...) do
    local T = select(position, ...)
    if type(T) ~= "table" or not T.kind then
      error(("argument %d of %s must be a type such as vm.i32, not %s"):format(position, generic, tostring(T)), 0)
    end
    names[position] = T.name
  end
  return ("%s(%s)"):format(generic, table.concat(names, ", "))
end
