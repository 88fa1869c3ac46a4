-- What a row has to say when it uses something that the modelled runtime lacks. Its bytes are then still counted, but
-- no real program would have them. The front end asks about each type that the program makes.
local front = require "escapement.front"

local function is_in(file, ...)
  for _, part in ipairs { ... } do
    if file:gsub("^escapement/iterators/", "escapement/"):find("escapement/" .. part, 1, true) == 1 then return true end
  end
  return false
end

local function is_dotnet(file) return is_in(file, "dotnet/") end
local function is_older_java(file) return is_in(file, "java/plain.") end

local function holds_numbers(declared)
  for _, argument in ipairs(declared.arguments or {}) do
    local kind = front.declaration(argument) and argument.kind
    if kind == "integer" or kind == "float" or kind == "bool" then return true end
  end
  return false
end

local caveats = {}

caveats["Java"] = function(declared, file)
  if is_in(file, "adaptors.") then
    return "it.boxed and it.unboxed are not Java's streams, and allocate less: use stream() from escapement.java"
  elseif is_dotnet(file) then
    return "this uses .NET's collections, which Java lacks: use those of escapement.java"
  elseif is_older_java(file) and declared.kind == "class" and holds_numbers(declared) then
    return "Java's collections box every number, and this one does not: use one of escapement.java, with Integer, Long "
      .. "or Double"
  end
  local made = front.declaration(declared.element) or declared
  if made.kind == "struct" and file:find("escapement/", 1, true) ~= 1 then
    return ("Java has no structs, so %s would be an object there: declare it with vm.class"):format(made.name)
  end
end

caveats["C#"] = function(declared, file)
  if is_in(file, "adaptors.") and declared.kind == "class" then
    return "it.boxed is not LINQ, and makes other objects: use the operators of escapement.dotnet"
  elseif is_in(file, "java/") and not (declared.element and declared.element.name or declared.name):find("^Integer$") then
    return "this uses Java's collections, which .NET lacks: use those of escapement.dotnet"
  end
end

---The note for a `T` that code in `file` makes, under a model of that language, or nil.
function front.caveat(T, file, language) return caveats[language](front.declaration(T), file) end
