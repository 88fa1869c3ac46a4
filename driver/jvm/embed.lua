-- driver/jvm/embed.lua OUTPUT FILE...: writes files, of any bytes, as the C table that workspace.h declares.
local out = assert(io.open(arg[1], "w"))
out:write('#include "driver/jvm/workspace.h"\n\nconst esc_embedded_file esc_java_files[] = {\n')
for i = 2, #arg do
  local bytes = assert(io.open(arg[i], "rb")):read("*a")
  local literal = bytes:gsub('[%z%c"\\?\128-\255]', function(char)
    return char == "\n" and '\\n"\n"' or ("\\%03o"):format(char:byte())
  end)
  out:write(('{"%s", %d,\n"%s"},\n'):format(arg[i]:match("[^/]*$"), #bytes, literal))
end
out:write("{0}};\n")
assert(out:close())
