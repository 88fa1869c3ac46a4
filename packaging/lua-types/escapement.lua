---@meta escapement
-- Declarations for the Lua language server. The module itself is built into the command and escapement.so.

---A type, and the table of its methods. In VM code, `T { field = v }` makes an object and `A(n)` an array.
---@class escapement.Type
---@field name string
---@field kind "bool"|"integer"|"float"|"any"|"class"|"struct"|"interface"|"array"|"func"|"closure"
---@field element? escapement.Type of an array
---@field [string] any
---@overload fun(fields_or_length?: table|integer): any

---@class escapement.Thread
---@field join fun(self: escapement.Thread): any waits for it to end, and gives its result

---A queue between threads, which take turns.
---@class escapement.Channel
---@field send fun(self: escapement.Channel, item: any) waits while it is full
---@field receive fun(self: escapement.Channel): any waits while it is empty

---An object or struct in a live runtime. Its fields, elements and methods work as they do in VM code.
---@alias escapement.Handle any

---@alias escapement.Size integer|string bytes, or text such as "256k"
---@alias escapement.Model "native"|"jdk21"|"jdk25"|"jdk25-compact"|"net8"|"net9"|"net10"
---@alias escapement.Collector "gen"|"incremental"|"boehm"|"boehm-incremental"|"none"
---@alias escapement.Tier "auto"|"interpret"|"baseline"|"optimize"

---@class escapement.Switches
---@field no_escape_analysis? boolean
---@field no_scalar_replacement? boolean
---@field no_stack_alloc? boolean
---@field no_inline? boolean
---@field no_native? boolean
---@field stack_limit? escapement.Size
---@field nursery? escapement.Size
---@field max_pause? string what "incremental" aims at, such as "500us"
---@field heap? escapement.Size
---@field gc_stress? boolean
---@field gc_verify? boolean

---@class escapement.RuntimeOptions: escapement.Switches
---@field model? escapement.Model
---@field gc? escapement.Collector
---@field tier? escapement.Tier
---@field gc_log? string

---@class escapement.CaseOptions: escapement.Switches
---@field model? escapement.Model|escapement.Model[]
---@field gc? escapement.Collector|escapement.Collector[]
---@field tier? escapement.Tier|escapement.Tier[]
---@field ops? integer operations in a round
---@field rounds? integer
---@field warmup? integer
---@field latency? boolean

---@class escapement.MeasureOptions: escapement.CaseOptions
---@field param? table<string, any>|string as in { size = { 8, 16 } } or "size=8,16"
---@field gc_log? string

---@class escapement.Expect
---@field result? number of the last operation
---@field max_bytes? number per operation
---@field bytes_per_op? number|table<escapement.Model, number> exactly; a table speaks only for the models in it
---@field max_pause_ms? number

---@class escapement.Case
---@field run fun(state: any, p: table): number? one operation, in VM code
---@field setup? fun(p: table): any runs once, in VM code
---@field params? table<string, any> a value or a list for each name; every combination is a row
---@field expect? escapement.Expect|fun(p: table, row: escapement.Row): escapement.Expect?
---@field options? escapement.CaseOptions defaults that flags override

---In milliseconds. With no samples the percentiles are nil.
---@class escapement.Percentiles
---@field count integer
---@field total number
---@field p50? number
---@field p90? number
---@field p95? number
---@field p99? number
---@field p999? number
---@field max number

---@class escapement.Stats
---@field bytes integer allocated on the heap
---@field young integer
---@field full integer
---@field promoted_bytes? integer
---@field pause_ms escapement.Percentiles
---@field paused_percent? number
---@field peak_footprint_bytes integer

---@class escapement.RuntimeStats: escapement.Stats
---@field used_bytes integer
---@field footprint_bytes integer
---@field incremental? boolean whether marking is done in slices

---@class escapement.Site
---@field file string
---@field line integer
---@field function string
---@field user_file string
---@field user_line integer
---@field type string
---@field what "object"|"array"|"box"|"closure"|"cell"|"delegate"
---@field placement "heap"|"stack"|"scalar"|"partial"
---@field bytes_per_op number
---@field object_bytes? integer
---@field reason_code string
---@field reason string
---@field advice? string
---@field path { file: string, line: integer, step: string }[]

---@class escapement.Row: escapement.Stats
---@field case string
---@field params table<string, any>
---@field model escapement.Model
---@field gc escapement.Collector
---@field tier escapement.Tier
---@field nursery? integer
---@field heap integer
---@field max_pause_ms? number under "incremental"
---@field stack_limit? integer
---@field switches string[]
---@field error? string if it trapped; the figures are then nil
---@field misses? string[] of its `expect`
---@field warmup integer
---@field ops integer
---@field result? number
---@field bytes_per_op number
---@field objects_per_op number
---@field ns_per_op number
---@field threads { name: string, bytes: integer, bytes_per_op: number }[] the case's own first
---@field compile_ms number
---@field incremental? boolean under "boehm-incremental": whether that mode was in force throughout
---@field eager? integer the value of ESCAPEMENT_EAGER, if above 1
---@field op_ms? escapement.Percentiles
---@field rounds { ops: integer, bytes: integer, ns: integer, young: integer, full: integer, pause_ms: number }[]
---@field sites escapement.Site[]

---@class escapement.GcEvent
---@field kind string "young", "full", or a pause that completes no collection
---@field cause string
---@field time_ms number
---@field pause_ms number
---@field before_bytes? integer
---@field after_bytes? integer
---@field capacity_bytes? integer
---@field survived_bytes? integer
---@field promoted_bytes? integer

---@class escapement.Runtime
---@field call fun(self: escapement.Runtime, f: function, ...): ... runs VM code; a trap is a Lua error
---@field each fun(self: escapement.Runtime, source: escapement.Handle, Interface?: escapement.Type): fun(): any
---@field stats fun(self: escapement.Runtime): escapement.RuntimeStats
---@field collect fun(self: escapement.Runtime, kind?: "young"|"full")
---@field on_gc fun(self: escapement.Runtime, f?: fun(event: escapement.GcEvent)) called after the call that paused
---@field close fun(self: escapement.Runtime)

---@alias escapement.Members table<string, escapement.Type>

---@class escapement
---@field version string
---@field bool escapement.Type
---@field u8 escapement.Type
---@field i8 escapement.Type
---@field u16 escapement.Type
---@field string escapement.Type immutable text on the heap
---@field i16 escapement.Type
---@field i32 escapement.Type
---@field i64 escapement.Type
---@field f32 escapement.Type
---@field f64 escapement.Type
---@field any escapement.Type any reference
---@field class fun(name: string, fields?: escapement.Members, Base?: escapement.Type): escapement.Type
---@field struct fun(name: string, fields?: escapement.Members): escapement.Type a value type, stored inline
---@field fields fun(T: escapement.Type, fields: escapement.Members): escapement.Type gives the fields later
---@field interface fun(name: string, methods?: escapement.Members): escapement.Type
---@field methods fun(I: escapement.Type, methods: escapement.Members): escapement.Type virtual or interface ones
---@field array fun(T: escapement.Type): escapement.Type of fixed length, indexed from 0
---@field func fun(params: escapement.Type[], result?: escapement.Type): escapement.Type
---@field typed fun(params: escapement.Type[], result: escapement.Type?, f: function): function f with a signature
---@field statics fun(fields: escapement.Members, initialise?: fun(record: table)): table zero at the start of each case
---@field generic fun(make: function): function memoises a function that makes types
---@field is_reference fun(T: escapement.Type): boolean
---@field array_methods fun(extend: fun(A: escapement.Type)) gives methods to every array type, now and later
---@field explicit fun(T: escapement.Type, name: string, f: function) the typed function that calls through an interface reach
---@field extend fun(target: escapement.Type|string[], methods: table<string, function>) gives extension methods to a type, or to all that have the methods listed
---@field enumerator fun(I: escapement.Type): escapement.Type marks an interface as .NET's IEnumerator<T>
---@field autobox fun(C: escapement.Type): escapement.Type marks a class as one of Java's boxes, such as Integer
---@field inline fun(f: function): function marks it to be inlined always
---@field noinline fun(f: function): function marks it to be inlined never
---@field slow_path fun(f: function): function like noinline, but the native and jdk models may inline it
---@field sized fun(bytes: integer, f: function): function states its original's size in JVM or IL bytes, for inlining
---@field warm fun(f: function): function under the jdk models, none of its paths counts as never taken
---@field release fun(): integer VM code: the model's release, such as 25 or 10, as a constant; 1000 under native
---@field as fun(T: escapement.Type, x: any): any VM code: converts, and boxes a struct
---@field is fun(T: escapement.Type, x: any): boolean VM code
---@field box fun(T: escapement.Type, n: number): any VM code
---@field unbox fun(T: escapement.Type, box: any): number VM code
---@field each fun(source: any): fun(): any VM code: for x in vm.each(source)
---@field using fun(resource: any): fun(): any VM code: for x in vm.using(resource) runs once, and disposes of it on every way out
---@field generator fun(params: escapement.Type[], result: escapement.Type, body: function): function a typed function whose body may yield
---@field yield fun(x: any) VM code: gives out an element of the generator, and waits until the next is wanted
---@field cursor fun(source: any): any VM code: the cursor that vm.each would use
---@field advance fun(cursor: any): boolean VM code: move_next() or has_next()
---@field element fun(cursor: any): any VM code: current() or next()
---@field dispose fun(cursor: any) VM code: dispose(), if there is one
---@field typeof fun(x: any): escapement.Type VM code: the static type
---@field result_type fun(f: function, ...: escapement.Type): escapement.Type VM code: runs nothing
---@field stored_type fun(x: any): escapement.Type VM code: as typeof, but a number has its declared width
---@field stored_result_type fun(f: function, ...: escapement.Type): escapement.Type VM code: likewise for result_type
---@field var fun(T: escapement.Type, value?: any): any VM code: local n = vm.var(T, value) declares a local's type
---@field bind fun(object: any, name: string): function VM code: a method with its receiver
---@field zero fun(T: escapement.Type): any VM code: 0, false or nil
---@field div fun(a: integer, b: integer): integer VM code: rounds towards zero, as C# and Java do
---@field rem fun(a: integer, b: integer): integer VM code: what vm.div leaves, with the sign of a
---@field hash fun(x: any): integer VM code
---@field spawn fun(f: fun(): any): escapement.Thread VM code: `f` runs from the next time that this thread waits
---@field channel fun(T: escapement.Type): escapement.Type|{ new: fun(capacity: integer): escapement.Channel }
---@field opaque fun(x: any): any VM code: hides a value from the optimiser
---@field collect fun(kind: "young"|"full") VM code
---@field case fun(name: string, case: escapement.Case)
---@field measure fun(case: string|escapement.Case, options?: escapement.MeasureOptions): escapement.Row[]
---@field runtime fun(options?: escapement.RuntimeOptions): escapement.Runtime opens a live heap
local vm = {}

return vm
