-- driver/lua/embed.lua OUTPUT MODULE... FILE...: writes Lua files as the C table that embedded.h declares.
-- The bytecode is not stripped, because the front end needs its lines and local names.
local function literal(bytes)
  return '"' .. bytes:gsub('[%c"\\?\128-\255]', function(char)
    return char == "\n" and '\\n"\n"' or ("\\%03o"):format(char:byte())
  end) .. '"'
end

local out = assert(io.open(arg[1], "w"))
out:write('#include "driver/lua/embedded.h"\n\nconst esc_source esc_embedded_sources[] = {\n')
local count = (#arg - 1) / 2
for i = 2, count + 1 do
  local module, path = arg[i], arg[i + count]
  local chunk = "@" .. module:gsub("%.", "/") .. (path:find("/init%.lua$") and "/init.lua" or ".lua")
  local text = assert(io.open(path, "rb")):read("*a")
  local bytecode = string.dump(assert(loadstring(text, chunk)))
  out:write(('{"%s", "%s",\n%s,\n%s, %d},\n'):format(module, chunk, literal(text), literal(bytecode), #bytecode))
end
out:write("{0}};\n")
assert(out:close())
