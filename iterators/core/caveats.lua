-- What a row has to say when it uses something that the modelled runtime lacks. Its bytes are then still counted, but
-- no real program would have them. The front end asks about each type that the program makes.
local front = require "escapement.front"
require "escapement.iterators.roles"

local function holds_numbers(declared)
  for _, argument in ipairs(declared.arguments or {}) do
    local kind = front.declaration(argument) and argument.kind
    if kind == "integer" or kind == "float" or kind == "bool" then return true end
  end
  return false
end

local caveats = {}

caveats["Java"] = function(declared, has_role, is_the_scripts)
  if has_role "adaptor" then
    return "it.boxed and it.unboxed are not Java's streams, and allocate less: use stream() from escapement.java"
  elseif has_role "dotnet" then
    return "this uses .NET's collections, which Java lacks: use those of escapement.java"
  elseif has_role "unboxing" and declared.kind == "class" and holds_numbers(declared) then
    return "Java's collections box every number, and this one does not: use one of escapement.java, with Integer, Long "
      .. "or Double"
  end
  local made = front.declaration(declared.element) or declared
  if made.kind == "struct" and is_the_scripts then
    return ("Java has no structs, so %s would be an object there: declare it with vm.class"):format(made.name)
  end
end

caveats["C#"] = function(declared, has_role)
  if has_role "adaptor" and declared.kind == "class" then
    return "it.boxed is not LINQ, and makes other objects: use the operators of escapement.dotnet"
  elseif has_role "java" and not (front.declaration(declared.element) or declared).suits_any_runtime then
    return "this uses Java's collections, which .NET lacks: use those of escapement.dotnet"
  end
end

---The note for a `T` that a function in `file` with these `roles` makes, under a model of that language; or nil.
function front.caveat(T, file, language, roles)
  local function has_role(name) return bit.band(roles, front.role_bits[name]) ~= 0 end
  return caveats[language](front.declaration(T), has_role, file:find("escapement/", 1, true) ~= 1)
end
