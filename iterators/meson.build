# Lua module name to source file. The driver embeds them as source, because the front end needs local names.
iterators_lua = {'escapement.iterators': files('init.lua'), 'escapement.strings': files('core/strings.lua'),
  'escapement.threads': files('core/threads.lua')}
foreach topic : ['adaptors', 'array_cursor', 'array_list', 'caveats',
                 'dictionary', 'growable', 'hash_map', 'immutable_list',
                 'integer', 'keys', 'list', 'protocols', 'read_only_dictionary', 'sorted_list', 'type_name']
  iterators_lua += {'escapement.iterators.' + topic: files(topic + '.lua')}
endforeach
subdir('java')
subdir('dotnet')
