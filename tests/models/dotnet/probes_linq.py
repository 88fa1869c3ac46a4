"""LINQ's operators, with every overload. probes.py says how a probe is written."""
import re

from dotnet.probes import KINDS, NUMBERS, ORDERED, in_lua

ONE, FEW = ["int"], ["int", "string"]  # where the kind of element makes little or no difference
LAZY = "c.Where(x => true)"


def both(csharp, *spellings):
    """A probe whose Lua is spelled otherwise, at each (from, to)."""
    lua = in_lua(csharp)
    for old, new in spellings:
        lua = lua.replace(old, new)
    return csharp, lua


def keyed(groups):
    return both(f"{groups}.Select(g => g.Key)", (".key", ":key()"))


ARITHMETIC = [f"{source}.{name}({selector})" for source in ("c", LAZY) for name in ("Sum", "Average")
              for selector in ("", "x => x")]
EXTREMES = [f"{source}.{name}{call}" for name in ("Min", "Max")
            for source, call in (("c", "()"), (LAZY, "()"), ("c", "(x => x)"), ("c", "By(x => x)"))]
ORDERS = ["c.OrderBy(x => x)", "c.OrderByDescending(x => x)", "c.OrderBy(RANK).ThenByDescending(x => x)",
          "c.OrderByDescending(RANK).ThenBy(x => x)", "c.OrderBy(x => x).First()", "c.OrderByDescending(x => x).Last()"]
PARTS_OF_ORDERS = [f"c.{order}.{part}" for order in ("OrderBy(RANK)", "OrderByDescending(x => x, ORDER).ThenBy(x => x)")
                   for part in ("Take(N)", "Skip(I).Take(N).ToArray()", "Skip(I).First()", "Take(N).Last()", "First()",
                                "Last()", "Last(IS_LOW)", "Skip(20).Take(9).ToList()")]
BY_EQUALITY = ["c.Distinct()", "c.Distinct().ToArray()", "c.Except(B)", "c.Intersect(B)", "c.Contains(X)",
               f"{LAZY}.Contains(X)", "c.ToHashSet()", "c.GroupBy(x => x)", keyed("c.GroupBy(x => x)"),
               "c.ToDictionary(x => x)", "c.Distinct(SAME).Contains(X)",
               both("new HashSet<T>(c, SAME).AsEnumerable().Contains(X)", ("net.", "vm.as(net.Enumerable(T), net."),
                    (":as_enumerable()", ")"))]


WITH_COMPARERS = [
    "c.Distinct(SAME).ToList()", "c.Distinct(SAME).Take(9).ToList()", "c.Except(B, SAME).ToList()",
    "c.Intersect(B, SAME).ToList()", "c.ToHashSet(SAME)", "c.Take(2).ToDictionary(x => x, SAME)",
    "c.Take(2).ToDictionary(x => x, x => x, SAME)", "c.OrderBy(x => x, ORDER).ToList()",
    "c.OrderByDescending(x => x, ORDER).ToArray()", "c.OrderBy(x => N).ThenBy(x => x, ORDER).ToList()",
    "c.OrderBy(x => N).ThenByDescending(x => x, ORDER).ToList()", "c.GroupBy(x => x, SAME).ToList()",
    "c.GroupBy(x => x, x => x, SAME).ToList()", "c.GroupBy(x => x, (k, g) => k, SAME).ToList()",
    "c.GroupBy(x => x, x => x, (k, g) => g.Last(), SAME).ToList()",
]
GROUPS = [f"c.GroupBy({selectors}){end}" for end in (".ToList()", ".ToArray()", ".Take(9).ToList()")
          for selectors in ("x => x, x => X", "x => x, (k, g) => g.Count()", "x => x, x => X, (k, g) => g.First()")]
WITH_INDEXES = [f"c.{stage}.ToList()" for stage in (
    "Where((x, i) => i != N)", "Select((x, i) => i)", "Select((x, i) => x)", "TakeWhile((x, i) => i < N)",
    "SkipWhile((x, i) => i < N)", "SelectMany((x, i) => A.Take(i))", "SelectMany(x => A, (x, y) => y)",
    "SelectMany((x, i) => A.Skip(i), (x, y) => x)")]

SINGLE_VALUES = [
    *(f"{source}.{name}{call}" for name in ("First", "Last", "Single") for source, call in (
        ("c", "()"), ("c", "(IS_LOW)"), ("c", "OrDefault()"), ("c", "OrDefault(IS_LOW)"), ("c", "OrDefault(X)"),
        ("c", "OrDefault(IS_LOW, X)"), ("c.Where(IS_LOW)", "OrDefault(X)"), (LAZY, "(IS_LOW)"))),
    "c.Contains(X, SAME)", "c.Min(ORDER)", "c.Max(ORDER)", "c.MinBy(x => x, ORDER)", "c.MaxBy(x => x, ORDER)",
    f"{LAZY}.Contains(X, SAME)", f"{LAZY}.Single()", f"{LAZY}.Aggregate((a, b) => a)",
    "c.Aggregate((a, b) => b)", "c.Aggregate(X, (a, b) => b)", "c.Aggregate(X, (a, b) => b, RANK)",
    "c.Count()", f"{LAZY}.Count(IS_LOW)", "c.Any()", "c.Any(IS_LOW)", "c.All(IS_LOW)",
]
STAGES = ["c.Skip(I).Take(N)", "c.Take(N).Skip(I)", "c.Skip(I).Skip(N)", f"{LAZY}.Skip(I).Take(N)",
          f"{LAZY}.Skip(I).Skip(N).Count()", "c.TakeWhile(IS_LOW)", "c.SkipWhile(IS_LOW)", "c.Zip(B, (x, y) => y)",
          "c.Concat(A).Concat(c).Concat(A)", f"{LAZY}.Reverse()", "c.SelectMany(x => A)",
          "Enumerable.Range(N, I).Take(4)", "Enumerable.Range(I, N).LastOrDefault()", "Enumerable.Repeat(X, N).Take(4)"]

# Selects merge in a different way for each kind of source.
MERGED = [f"{source}.Select(x => x).Select(RANK).Select(n => n){end}"
          for source in ("c", "c.ToList()", "c.ToList().AsReadOnly()", "c.ToHashSet()", "c.Distinct()", "c.Skip(I)",
                         "c.Where(IS_LOW)", "c.ToList().Where(IS_LOW)", "c.ToHashSet().Where(IS_LOW)")
          for end in ("", ".Skip(I).Take(N).Select(n => n).ToList()", ".LastOrDefault()")]
NESTED = "c.Select(x => x).Select(x => A.Select(y => x).Select(RANK).ToList()).Select(l => l.Count()).ToArray()"

# A query sees its source as it is when the query runs.
DEFERRED = [(f"var q = {query}; c.Add(X); q", f"local q = {in_lua(query)}; c:add(G.X); q") for query in (
    "c.Where(IS_LOW)", "c.Select(RANK).Select(n => n)", "c.Select((x, i) => i)", "c.Skip(I).Take(N)", "c.Distinct()",
    "c.Select(x => x).Select(RANK).Skip(I)", "c.OrderBy(RANK)", "c.GroupBy(RANK, x => x)", "c.Concat(c)", "A.Except(c)")]
CHANGED = [(f"foreach (var x in {query}) c.Add(x);", f"for x in vm.each({in_lua(query)}) do c:add(x) end;")
           for query in ("c.Where(IS_LOW)", "c.Select(x => x).Select(x => x)", "c.OrderBy(RANK)")]


def weighed(kind, operation):
    """A probe of the bytes alone. RANK makes strings, so what uses it gives way to something that allocates nothing."""
    for name, plain in (("c", "A"), ("IS_LOW", "x => N > 1"), ("RANK", "x => N")):
        operation = re.sub(rf"\b{name}\b", plain, operation)
    csharp = operation.replace("SAME", f"EqualityComparer<{kind}>.Default").replace("ORDER", f"Comparer<{kind}>.Default")
    lua = in_lua(re.sub("SAME|ORDER", "null", operation))
    return [kind], "bytes", (f"{csharp} is var unused ? null : Kept", f"nil local _ = {lua}")


PROBES = [
    *((NUMBERS, "A", each) for each in ARITHMETIC),
    *((ORDERED, "A", each) for each in EXTREMES),
    *((ORDERED, "B", each) for each in ORDERS),
    *((["double"], "B", each) for each in PARTS_OF_ORDERS),
    *((KINDS, "A", each) for each in BY_EQUALITY),
    *((["Thing"], "B", each) for each in WITH_COMPARERS),
    *((["string"], "A", each) for each in [*GROUPS, *WITH_INDEXES]),
    *((FEW, "A", each) for each in SINGLE_VALUES),
    *((ONE, "A", each) for each in [*STAGES, *MERGED, NESTED]),
    *((ONE, "new List<T>(A)", each) for each in [*DEFERRED, *CHANGED]),
    *(weighed(kind, each) for kind in ("long", "Sku") for each in [*GROUPS, *WITH_INDEXES]),
    *(weighed("int", each) for each in [*WITH_COMPARERS, *MERGED, *SINGLE_VALUES, *PARTS_OF_ORDERS]),
]
