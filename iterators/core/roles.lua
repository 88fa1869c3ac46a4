-- What the library tells the engine about itself, so that the engine need know none of its names. vm/ir/role.h says
-- what each role means. A single function or type is given its role where it is written, with front.role.
local front = require "escapement.front"

-- Every function in one of these modules, or in a module below it, has the role.
local OF_MODULES = {
  strings = "text",
  ["iterators/adaptors"] = "adaptor",
  dotnet = "dotnet", ["dotnet/linq"] = "query", ["dotnet/equality"] = "key_matching",
  ["dotnet/linked_list"] = "linked", ["dotnet/string_builder"] = "text_builder",
  java = "java", ["java/stream"] = "stream", ["java/spliterators"] = "feeder", ["java/optional"] = "optional",
  ["java/linked_list"] = "linked", ["java/string_builder"] = "text_builder", ["java/boxes"] = "boxing",
  ["java/plain"] = "unboxing",
}

-- The library uses these names in one sense throughout, and takes a script's own methods to do so too.
local OF_METHODS = {
  new = "constructs", iterator = "opens", get = "indexes", set = "indexes", clone = "clones", add_all = "adds_all",
  compute_if_absent = "computes", sort = "sorts", lower = "changes_case", upper = "changes_case",
  split = "slices", substring = "slices", trim = "slices",
}

---The roles of the function called `name` in `file`, as bits.
function front.roles_by_name(file, name)
  local bits, module = front.role_bits[OF_METHODS[name:match "[^.: ]*$"]] or 0, file:match "^escapement/([^.]*)"
  while module do
    bits, module = bit.bor(bits, front.role_bits[OF_MODULES[module]] or 0), module:match "^(.*)/"
  end
  return bits
end

-- The originals' names, by language, where they differ from ours by more than the case of letters.
front.builtins.spellings = {}
for name, original in pairs {
  Enumerable = "IEnumerable", Enumerator = "IEnumerator", ReadOnlyList = "IReadOnlyList", Comparer = "IComparer",
  Disposable = "IDisposable", Pair = "KeyValuePair", iterator = "GetEnumerator",
} do
  table.insert(front.builtins.spellings, { name = name, ["C#"] = original })
end
