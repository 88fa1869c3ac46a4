-- report/draw/web/embed.lua OUTPUT [LICENCE SCRIPT...]: writes the page's scripts as the C string esc_timeline_script.
-- Without any, the string is empty.
local text = ""
for i = 2, #arg do
  local part = assert(io.open(arg[i], "rb")):read("*a"):gsub("//# sourceMappingURL=%S*", "")
  assert(not part:lower():find("</script", 1, true), arg[i] .. " would end the page's script element")
  text = text .. (i == 2 and "/*\n%s*/\n" or "%s\n"):format(part)
end
local out = assert(io.open(arg[1], "w"))
local bytes = text:gsub(".", function(char) return char:byte() .. (char == "\n" and ",\n" or ",") end)
out:write('#include "report/draw/timeline.h"\n\nconst unsigned char esc_timeline_script[] = {\n', bytes, "0};\n")
assert(out:close())
