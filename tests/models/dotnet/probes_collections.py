"""The collections, Array.Sort and StringBuilder, with every overload. probes.py says how a probe is written."""
from dotnet.probes import KINDS, ORDERED, in_lua

FEW = ["int", "string"]  # where the kind of element makes no difference
MIXED = ["double", "string", "Thing"]
LIST, LONG_LIST, SET, RANKED_SET = "new List<T>(A)", "new List<T>(B)", "new HashSet<T>(A)", "new HashSet<T>(A, SAME)"
MAP, RANKED_MAP = "Filled(new Dictionary<T, int>())", "Filled(new Dictionary<T, int>(SAME))"
SORTED, RANKED_SORTED = "Filled(new SortedList<T, int>())", "Filled(new SortedList<T, int>(ORDER))"
IMMUTABLE = ("ImmutableArray.Create(A)", "net.ImmutableArray(T).of(G.A)")
SORTABLE = [*ORDERED, "Thing", "object"]


def into_array(call):
    return f"var to = new T[7]; {call}; to", f"local to = vm.array(T)(7); {in_lua(call)}; to"


def in_a_loop(csharp, lua):
    return f"foreach (var x in c) {csharp};", f"for x in vm.each(c) do {lua} end;"


GET, SET_TO = ("c[X]", "c:get(G.X)"), ("c[X] = 9;", "c:set(G.X, 9);")
LOOK_UPS = ["c.ContainsKey(X)", "c.TryGetValue(X, out var v)", "c.Remove(X)"]
MAP_CALLS = [GET, SET_TO, "c.Add(X, 9);", "c.ContainsValue(I)", "c.Keys.Contains(X)", "c.Values.Contains(I)", "c.Clear();",
             in_a_loop("c[x.Key] = 9", "c:set(x.key, 9)"), in_a_loop("c.Remove(x.Key)", "c:remove(x.key)"),
             in_a_loop("c.Clear()", "c:clear()"), in_a_loop("c[X] = 9", "c:set(G.X, 9)")]
OTHERS = ["B", "new HashSet<T>(B)", "new HashSet<T>(B, SAME)", "c"]
SET_CALLS = [f"c.{method}({other}){end}" for other in OTHERS for method, end in (
    ("UnionWith", ";"), ("ExceptWith", "; c.Add(X); c.Add(Y)"), ("IntersectWith", "; c.Add(X); c.Add(Y)"),
    ("Overlaps", ""), ("IsSubsetOf", ""), ("IsSupersetOf", ""))]

# A comparison that fixes each element's value as late as it can makes every pivot bad, until the sort turns to a heap.
ADVERSARY = (
    "var value = Enumerable.Repeat(999, 300).ToArray(); int fixes = 0, last = 0; c.Sort((a, b) => { "
    "if (a != b && value[a] == 999 && value[b] == 999) value[a == last ? a : b] = fixes++ / 2; "
    "if (a != b) last = value[a] == 999 ? a : value[b] == 999 ? b : last; return value[a] - value[b]; });",
    "local value, fixes, last = net.repeated(999, 300):to_array(), 0, 0; c:sort(function(a, b) "
    "if a ~= b and value[a] == 999 and value[b] == 999 then "
    "value[a == last and a or b], fixes = vm.div(fixes, 2), fixes + 1 end "
    "if a ~= b then last = value[a] == 999 and a or value[b] == 999 and b or last end return value[a] - value[b] end);")

GROUPS = [
    (["int"], ["Enumerable.Range(0, 300).ToList()"], [ADVERSARY]),
    (KINDS, [LIST], ["c.IndexOf(X)", "c.LastIndexOf(X)", "c.Remove(X)", "c.AsReadOnly().IndexOf(X)"]),
    (FEW, [LIST], [
        "c.IndexOf(X, I)", "c.IndexOf(X, I, N)", "c.LastIndexOf(X, I)", "c.LastIndexOf(X, I, N)", "c.FindIndex(IS_LOW)",
        "c.FindIndex(I, IS_LOW)", "c.FindIndex(I, N, IS_LOW)", "c.Find(IS_LOW)", "c.FindAll(IS_LOW)", "c.Exists(IS_LOW)",
        "c.TrueForAll(IS_LOW)", "c.RemoveAll(IS_LOW)", "c.Insert(I, X);", "c.RemoveAt(I);", "c.RemoveRange(I, N);",
        "c.GetRange(I, N)", "c.Reverse();", "c.Reverse(I, N);", "c.AddRange(c);", "c.AddRange(B); c.Capacity",
        "c.EnsureCapacity(-1)", "c.EnsureCapacity(5)", "c.ToArray()", "c.Contains(X)", ("c[I]", "c:get(G.I)"),
        into_array("c.CopyTo(to)"), into_array("c.CopyTo(to, I)"), into_array("c.CopyTo(I, to, 4, N)"),
        in_a_loop("c.RemoveRange(0, N)", "c:remove_range(0, G.N)"), in_a_loop("c.Remove(X)", "c:remove(G.X)"),
        in_a_loop("c[0] = X", "c:set(0, G.X)"), in_a_loop("c.EnsureCapacity(9)", "c:ensure_capacity(9)")]),
    (SORTABLE, [LIST, LONG_LIST], ["c.Sort();"]),
    (MIXED, [LONG_LIST], ["c.Sort(BY_RANK);", "c.Sort(ORDER);", "c.Sort(I, N, ORDER);", "c.Sort(I, 20, null);"]),
    (["double", "Sku"], ["B"], ["Array.Sort(c);", "Array.Sort(c, ORDER);", "Array.Sort(c, BY_RANK);",
                                "Array.Sort(c, I, 20);", "Array.Sort(c, I, 20, ORDER);"]),
    (KINDS, [SET, RANKED_SET], ["c.Add(X)", "c.Contains(X)", "c.Remove(X); c.Add(Y)"]),
    (["string", "Thing"], [SET, RANKED_SET], SET_CALLS),
    (MIXED, [SET, RANKED_SET, "new HashSet<T>(B)"], [
        "c.RemoveWhere(IS_LOW); c.Add(X)", "c.Remove(X); c.EnsureCapacity(70); c.Add(Y)", "new HashSet<T>(c).Add(X)",
        "c.Remove(X); c.TrimExcess(); c.Add(Y); c.EnsureCapacity(0)", "new HashSet<T>(c, SAME)",
        "new HashSet<T>(c, c.Comparer).Add(X)", into_array("c.CopyTo(to, I)"), in_a_loop("c.Remove(x)", "c:remove(x)"),
        in_a_loop("c.Add(X)", "c:add(G.X)")]),
    (FEW, ["new HashSet<T>()", "new HashSet<T>(5)", "new HashSet<T>(SAME)", "new HashSet<T>(5, SAME)"],
     ["c.UnionWith(A); c.EnsureCapacity(0)"]),
    (KINDS, [MAP], [*LOOK_UPS, "c.TryAdd(X, 9)"]),
    (MIXED, [MAP, RANKED_MAP], [
        *MAP_CALLS, "c.Remove(X, out var v)", "c.GetValueOrDefault(X)", "c.GetValueOrDefault(X, 9)",
        "c.Remove(X); c.EnsureCapacity(20); c.TryAdd(Y, 9)", "c.EnsureCapacity(0)", "new Dictionary<T, int>(c, SAME)",
        "new Dictionary<T, int>(c).ContainsKey(X)", "new Dictionary<T, int>(c, c.Comparer).ContainsKey(X)",
        "new ReadOnlyDictionary<T, int>(c).TryGetValue(X, out var v)", "new ReadOnlyDictionary<T, int>(c).Keys.Contains(X)",
        in_a_loop("c.EnsureCapacity(20)", "c:ensure_capacity(20)")]),
    (MIXED, [RANKED_MAP, "Filled(new Dictionary<T, int>(5, SAME))"], LOOK_UPS),
    (ORDERED, [SORTED], [*LOOK_UPS, "c.IndexOfKey(X)"]),
    (["double", "Sku"], [SORTED, RANKED_SORTED], [
        *MAP_CALLS, "c.RemoveAt(I);", "new SortedList<T, int>(c)", "new SortedList<T, int>(c, c.Comparer)"]),
    (["Thing", "Cell"], [RANKED_SORTED, "Filled(new SortedList<T, int>(5, ORDER))"], LOOK_UPS),
    (ORDERED, [MAP], ["new SortedList<T, int>(c)", "new SortedList<T, int>(c, ORDER)"]),
    (KINDS, ["new Queue<T>(A)", "new Stack<T>(A)", "new LinkedList<T>(A)", IMMUTABLE], ["c.Contains(X)"]),
    (FEW, ["new Queue<T>(A)"], ["c.Dequeue()", "c.TryDequeue(out var v)", "c.Peek()", "c.TryPeek(out var v)",
                                "c.Dequeue(); c.Enqueue(X); c.Enqueue(Y); c.ToArray()", "c.Clear(); c.Enqueue(X);"]),
    (FEW, ["new Stack<T>(A)"], ["c.Pop()", "c.TryPop(out var v)", "c.Peek()", "c.Push(X); c.ToArray()", "new Stack<T>(c)"]),
    (MIXED, ["new LinkedList<T>(A)"], [
        "c.Find(X)", "c.Remove(X)", "c.AddFirst(X)", "c.AddBefore(c.Find(X), Y)", "c.AddAfter(c.Last, X)",
        "c.RemoveFirst();", "c.RemoveLast();", "c.Find(X).Next", "c.Find(X).Previous"]),
    (FEW, [IMMUTABLE], [
        "c.IndexOf(X, I)", "c.IndexOf(X, I, N)", "c.SetItem(I, X)", "c.Add(X)", "c.First()", "c.First(IS_LOW)", "c.Last()",
        "c.Last(IS_LOW)", "c.FirstOrDefault()", "c.FirstOrDefault(IS_LOW)", "c.FirstOrDefault(X)",
        "c.FirstOrDefault(IS_LOW, X)", "c.LastOrDefault(IS_LOW)", "c.LastOrDefault(X)",
        "c.Any()", "c.Any(IS_LOW)", "c.Where((x, i) => i != 1)", "c.Select((x, i) => i)",
        "c.Aggregate((a, x) => x)", "c.Aggregate(N, (a, x) => RANK(x))", "c.Aggregate(N, (a, x) => RANK(x), a => a > 1)",
        "c.ToDictionary(RANK)", "c.ToDictionary(x => x, SAME)", "c.ToDictionary(x => x, RANK, SAME)"]),
    (["string"], ["new StringBuilder()", "new StringBuilder(X)", "new StringBuilder(X, 2)", "new StringBuilder(1)"], [
        "c.Append(Y).Append(I).Append(I < N)", "c.Append(Y, I, N)", "c.Append(Y).Append(77).ToString(I, N)",
        ("c.Append(Y[0]).Append(Y[0], I % 9 - 1)", "c:append(G.Y:char_at(0)):append(G.Y:char_at(0), vm.rem(G.I, 9) - 1)"),
        ("c.Append(Y).Length = I % 9; c.Length", "c:append(G.Y):set_length(vm.rem(G.I, 9)); c:length()"),
        "c.AppendLine(Y).AppendLine()", ("c.Append(Y)[I]", "c:append(G.Y):get(G.I)")]),
]

# C#'s + on strings.
SUMS = ["X Y", "X I", "I X", "X 1000L*I", "X I<N", "X CHAR", "CHAR X", "X Y X", "X I Y", "X CHAR Y", "X CHAR I", "X Y X Y", "CHAR X CHAR I<N",
        "X I Y N", "X CHAR Y CHAR", "X Y X Y X", "X I Y N X", "X CHAR Y I<N X", "X Y I X Y N X Y X"]
CHAR = '"abcd"[I & 3]', '("abcd"):char_at(G.I % 4)'


def sum_of(operands):
    csharp = " + ".join(f"({each})" for each in operands.split()).replace("CHAR", CHAR[0])
    lua = in_lua(", ".join(operands.split()).replace("L*", "*"))
    return csharp, f"net.concat({lua.replace('CHAR', CHAR[1])})"


GROUPS.append((["string"], ["bytes"], [sum_of(operands) for operands in SUMS]))
PROBES = [(kinds, source, operation) for kinds, sources, operations in GROUPS for source in sources for operation in operations]
