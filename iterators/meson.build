# Lua module name to source file. The driver embeds them.
iterators_lua = {}
subdir('core')
subdir('dotnet')
subdir('java')
