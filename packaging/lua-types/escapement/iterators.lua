---@meta escapement.iterators
-- Declarations for the Lua language server. Everything that these types offer is VM code.

---Indexed from 0.
---@class escapement.List: escapement.Type
---@field new fun(capacity?: integer): escapement.List
---@field add fun(self: escapement.List, x: any)
---@field get fun(self: escapement.List, index: integer): any
---@field set fun(self: escapement.List, index: integer, x: any)
---@field count fun(self: escapement.List): integer
---@field pop fun(self: escapement.List): any
---@field remove_at fun(self: escapement.List, index: integer): any
---@field clear fun(self: escapement.List)
---@field iterator fun(self: escapement.List): any

---@class escapement.Map: escapement.Type
---@field new fun(capacity?: integer): escapement.Map
---@field set fun(self: escapement.Map, key: any, value: any)
---@field get fun(self: escapement.Map, key: any): any traps if absent
---@field contains fun(self: escapement.Map, key: any): boolean
---@field remove fun(self: escapement.Map, key: any): boolean false if absent
---@field count fun(self: escapement.Map): integer
---@field iterator fun(self: escapement.Map): any

---Lazy and re-iterable, over anything that vm.each accepts.
---@class escapement.Adaptors
---@field range fun(first: integer, count: integer): any
---@field map fun(source: any, f: function): any
---@field filter fun(source: any, keep: function): any
---@field take fun(source: any, n: integer): any
---@field skip fun(source: any, n: integer): any
---@field zip fun(a: any, b: any, f: function): any
---@field flat_map fun(source: any, f: function): any

---@class escapement.iterators
---@field Enumerable fun(T: escapement.Type): escapement.Type
---@field Enumerator fun(T: escapement.Type): escapement.Type move_next, current and dispose
---@field Pair fun(K: escapement.Type, V: escapement.Type): escapement.Type a struct of key and value
---@field List fun(T: escapement.Type): escapement.List with a struct cursor
---@field Dictionary fun(K: escapement.Type, V: escapement.Type): escapement.Map with a struct cursor
---@field SortedList fun(K: escapement.Type, V: escapement.Type): escapement.Map with a boxed cursor
---@field ReadOnlyDictionary fun(K: escapement.Type, V: escapement.Type): escapement.Type made by .of(dictionary)
---@field Iterable fun(T: escapement.Type): escapement.Type
---@field Iterator fun(T: escapement.Type): escapement.Type has_next and next
---@field ArrayList fun(T: escapement.Type): escapement.List with a class cursor
---@field ImmutableList fun(T: escapement.Type): escapement.Type made by .of(array)
---@field HashMap fun(K: escapement.Type, V: escapement.Type): escapement.Map with a class cursor
---@field Integer escapement.Type made by .of(n); has .value
---@field empty_iterator fun(T: escapement.Type): fun(): any
---@field boxed escapement.Adaptors an object for each stage and cursor
---@field unboxed escapement.Adaptors nested structs, which allocate nothing
local it = {}

return it
