# Lua module name to source file. The driver embeds them as source, because the front end needs local names.
iterators_lua = {}
subdir('core')
subdir('dotnet')
subdir('java')
