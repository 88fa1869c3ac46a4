iterators_lua += {'escapement.iterators': files('init.lua')}
foreach topic : ['bulk', 'entries', 'tables', 'lua_math', 'lua_strings', 'primitive', 'strings', 'threads']
  iterators_lua += {'escapement.' + topic: files(topic + '.lua')}
endforeach
foreach topic : ['adaptors', 'array_cursor', 'caveats', 'growable', 'keys', 'protocols', 'roles', 'type_name']
  iterators_lua += {'escapement.iterators.' + topic: files(topic + '.lua')}
endforeach
