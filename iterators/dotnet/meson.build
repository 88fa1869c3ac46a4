iterators_lua += {'escapement.dotnet': files('init.lua')}
foreach topic : ['buffer', 'concat', 'dictionary', 'equality', 'hash_set', 'hash_table', 'immutable_array',
                 'interfaces', 'linked_list', 'list', 'queues', 'read_only_collection', 'read_only_dictionary',
                 'map_views', 'sorted_list', 'sorting', 'string_builder']
  iterators_lua += {'escapement.dotnet.' + topic: files(topic + '.lua')}
endforeach
foreach topic : ['arguments', 'builder', 'ends', 'generated', 'grouping', 'joining', 'merged', 'numbers', 'ordering',
                 'projections', 'reshaping', 'shortcuts', 'stage', 'stages', 'streaming', 'windows']
  iterators_lua += {'escapement.dotnet.linq.' + topic: files('linq' / topic + '.lua')}
endforeach
