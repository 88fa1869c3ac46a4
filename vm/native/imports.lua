-- vm/native/imports.lua OUTPUT FILE...: writes the header that turns each call of LLVM in the files into a call through
-- a pointer. Nothing is then linked with LLVM, and vm/native/library.c can load it when it is first needed.
local names, seen = {}, {}
for i = 2, #arg do
  local file = assert(io.open(arg[i]))
  for name in file:read("*a"):gmatch "%f[%w_](LLVM%u%w*)%(" do
    if not seen[name] then names[#names + 1], seen[name] = name, true end
  end
  file:close()
end

local out = assert(io.open(arg[1], "w"))
out:write "#define ESC_LLVM_IMPORTS(X)"
for _, name in ipairs(names) do out:write((' \\\n    X(esc_%s, "%s")'):format(name, name)) end
out:write "\n"
for _, name in ipairs(names) do out:write((("extern __typeof__(@) *esc_@;\n#define @ esc_@\n"):gsub("@", name))) end
assert(out:close())
