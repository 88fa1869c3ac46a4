iterators_lua += {'escapement.iterators': files('init.lua'), 'escapement.strings': files('strings.lua'),
  'escapement.threads': files('threads.lua'), 'escapement.bulk': files('bulk.lua')}
foreach topic : ['adaptors', 'array_cursor', 'caveats', 'growable', 'keys', 'protocols', 'roles', 'type_name']
  iterators_lua += {'escapement.iterators.' + topic: files(topic + '.lua')}
endforeach
