"""The edge cases of escapement.java: sources and operations on them, each written once, in Java.

Every pair is run on seeded trials. `c` is the source, `A` and `B` are arrays of elements from a pool, `X` and `Y` two
more, and `i` and `j` indexes that may be out of range. `T` is the pool's type. The rest is in Edges.java and edges.lua.
"""
import random
import re
from typing import NamedTuple

from java.probes import HERE, as_lua as probe_as_lua

SEED, TRIALS = 19, 16

KEYS = ["null", "new Key(1)", "new Key(3)", "new Named(1)", "new Named(2)", "new Tagged(4, 1)", "new Tagged(5, 1)",
        "new Tagged(1, 2)"]
ONE = "Integer.valueOf(1)"
POOLS = {
    "Double": ["null", *(f"Double.valueOf({number})" for number in (
        "NAN", "-NAN", "ZERO", "-ZERO", "1.5", "-2.5", "0.1", "7.25", "1e10", "-1e300", "1 / ZERO", "-1 / ZERO"))],
    "Key": KEYS,
    "Object": ["null", "new Named(1)", "new Key(1)", ONE, "Long.valueOf(1)", "Double.valueOf(NAN)", '"a" + 1',
               f"Optional<Integer>.of({ONE})", f"Optional<Object>.of({ONE})", "Optional<Long>.empty()",
               f"Collections.singletonList({ONE})", f"new LinkedList<Integer>(Collections.singletonList({ONE}))",
               f"new HashSet<Integer>(Collections.singletonList({ONE}))", f"pair(new TreeMap<Integer, Key>(), {ONE}, null)",
               f"pair(new HashMap<Object, Object>(), {ONE}, null)", f"pair(new HashMap<Object, Object>(), {ONE}, null).keySet()",
               f"pair(new HashMap<Object, Object>(), {ONE}, null).entrySet().iterator().next()"],
    "Long": [f"Long.valueOf({number})" for number in (
        "0", "-1", "200", "2147483647L", "2147483646L", "-2147483648L", "-2147483647L", "4294967297L",
        "9223372036854775807L", "9223372036854775806L", "-9223372036854775807L")],
}

ALL, SOME = "Arrays.asList(A)", "Arrays.asList(B)"
REVERSED = "Comparator<T>.reverseOrder()"
LISTS = [f"new {name}<T>({ALL})" for name in ("ArrayList", "LinkedList", "CopyOnWriteArrayList")]
SUB_LISTS = [f"added({source}, B).subList(1, A.length + 1)" for source in LISTS]
FIXED_LISTS = [ALL, "List.of(A)", "Collections.singletonList(B[0])", "Arrays.stream(A).toList()",
               f"Collections.unmodifiableList({LISTS[0]})"]
HASH_SETS = [f"new {name}<T>({ALL})" for name in ("HashSet", "LinkedHashSet")]
HASH_MAPS = ["filled(new HashMap<T, T>(), A)", "filled(new LinkedHashMap<T, T>(2, 0.75f, true), A)"]
TREE_SET, TREE_MAP = f"added(new TreeSet<T>({REVERSED}), A)", f"filled(new TreeMap<T, T>({REVERSED}), A)"
HEAP, DEQUE = f"added(new PriorityQueue<T>({REVERSED}), A)", "added(new ArrayDeque<T>(3), A)"

MATCHING = ["c.contains(X)", "c.remove(X)", f"c.containsAll({SOME})", f"c.removeAll({SOME})", f"c.retainAll({SOME})",
            "c.stream().distinct().count()"]
COLLECTION = [*MATCHING, "c.add(X)", f"c.addAll({SOME})", "c.clear()", "c.removeIf(x -> isOdd(x))", "removeOdd(c)",
              "c.toArray(B)", f"c.equals({LISTS[1]})", f"c.equals({HASH_SETS[0]})"]
LIST = ["c.hashCode()", "c.add(i, X)", f"c.addAll(i, {SOME})", "c.remove(i)", "c.set(i, X)", "c.indexOf(X)",
        "c.lastIndexOf(X)", "c.sort(null)", f"c.sort({REVERSED})", "c.replaceAll(x -> X)", "c.subList(i, j)",
        "c.subList(i, j).clear()", "c.subList(i, j).removeIf(x -> isOdd(x))", "c.getLast()", "c.removeFirst()"]
QUEUE = ["c.remove()", "c.remove(X)", "c.element()", "c.poll()", "c.offer(X)", "removeOdd(c)",
         "new PriorityQueue<T>(c)", "s = c.stream(); c.add(X); s.toList()"]
MAP = ["c.get(X)", "c.getOrDefault(X, Y)", "c.put(X, Y)", "c.putIfAbsent(X, Y)", "c.remove(X)", "c.remove(X, Y)",
       "c.remove(A[0], A[0])", "c.replace(X, Y)", "c.replace(A[0], A[0], Y)", "c.replace(X, Y, X)", "c.containsValue(X)",
       "c.merge(X, B[0], (x, y) -> Y)", "c.compute(X, (x, y) -> Y)", "c.computeIfAbsent(X, x -> Y)",
       "c.computeIfPresent(X, (x, y) -> Y)", "c.putAll(filled(new HashMap<T, T>(), B))", "c.hashCode()",
       f"c.equals({HASH_MAPS[0]})", "new HashMap<T, T>(c)", "removeOdd(c.entrySet())", f"c.keySet().removeAll({SOME})",
       "c.entrySet().removeAll(filled(new HashMap<T, T>(), B).entrySet())", "c.values().remove(X)",
       "s = c.values().stream(); c.put(X, Y); s.toList()"]
BY_PARITY = "Comparator<T>.comparing(x -> parity(x))"
NAMES, GROUPED = "c.stream().map(x -> name(x))", "c.stream().collect(Collectors.groupingBy(x -> parity(x), {}))"
STREAM = ["c.stream().sorted().toList()", f"c.stream().max({REVERSED})", "c.stream().findFirst()",
          f"c.stream().sorted({BY_PARITY}.thenComparing(x -> x)).toList()",
          f"c.stream().sorted({BY_PARITY}.thenComparing({REVERSED})).toList()",
          f"c.stream().sorted({BY_PARITY}.thenComparing(x -> x, {REVERSED})).toList()",
          f"c.stream().sorted(Comparator<T>.comparing(x -> x, {REVERSED})).toList()",
          "c.stream().sorted(Comparator<T>.comparing(x -> x.doubleValue())).toList()",
          "c.stream().sorted(Comparator<T>.comparingDouble(x -> x.doubleValue())).toList()",
          "c.stream().reduce(null, (x, y) -> y)", f"c.stream().reduce({ONE}, (x, y) -> Integer.valueOf(hash(y)), Integer::sum)",
          "c.stream().reduce(Double::min)", "c.stream().reduce(Double::max)", "Arrays.stream(A, i, j).toList()",
          "c.stream().collect(Collectors.toMap(x -> x, x -> x))",
          "c.stream().collect(Collectors.toMap(x -> parity(x), x -> x, Double::sum))",
          "c.stream().collect(Collectors.groupingBy(x -> x))", f"{NAMES}.collect(Collectors.joining())",
          f'{NAMES}.collect(Collectors.joining(", "))', f'{NAMES}.collect(Collectors.joining(",", "[", "]"))',
          *(GROUPED.format(f"Collectors.{downstream}") for downstream in (
              "counting()", "toSet()", "summingInt(x -> x.intValue())", "summingLong(x -> x.longValue())",
              "summingDouble(x -> x.doubleValue())", 'mapping(x -> name(x), Collectors.joining("+"))',
              "groupingBy(x -> x, Collectors.counting())")),
          *(f"c.stream().mapToDouble(x -> x.doubleValue()).{end}" for end in (
              "sum()", "average()", "min()", "max()", "sorted().toArray()", "distinct().toArray()")),
          "X.intValue()", "X.longValue()", "X.compareTo(Y)", "X.equals(Y)", "s = c.stream(); c.add(X); s.count()",
          "Optional<T>.ofNullable(X).equals(Optional<T>.ofNullable(Y))",
          "new StringBuilder().append(name(X)).append(isOdd(X)).append(name(Y).charAt(0)).insert(i, j).toString()"]
INTS = "c.stream().mapToInt(x -> x.intValue())"
LIMITS = [f"{INTS}.sum()", f"{INTS}.average()", f"{INTS}.max()", f"{INTS}.boxed().sorted().toList()", "X.hashCode()",
          f"{INTS}.boxed().reduce(Integer::sum)", "c.stream().mapToLong(x -> x.longValue()).sum()", "X.compareTo(Y)",
          "Integer.valueOf(X.intValue()).compareTo(Integer.valueOf(Y.intValue()))", "Integer.valueOf(X.intValue()).equals(X)",
          "c.stream().mapToLong(x -> x.longValue()).distinct().asDoubleStream().distinct().count()",
          *(f"IntStream.{kind}(X.intValue(), Y.intValue()).{end}" for kind in ("range", "rangeClosed")
            for end in ("count()", "limit(3).toArray()")),
          "IntStream.rangeClosed(2147483645, 2147483647).sum()", "c.stream().skip(X.longValue()).limit(Y.longValue()).count()"]


class Group(NamedTuple):
    pool: str
    type: str
    sources: list
    operations: list


GROUPS = [
    Group("Double", "List<T>", LISTS + SUB_LISTS + FIXED_LISTS, COLLECTION + LIST),
    Group("Double", "Collection<T>", [*HASH_SETS, TREE_SET, HEAP, DEQUE, f"{HASH_MAPS[0]}.values()"], COLLECTION),
    Group("Double", "ArrayDeque<T>", [DEQUE], QUEUE),
    Group("Double", "LinkedList<T>", LISTS[1:2], QUEUE),
    Group("Double", "PriorityQueue<T>", [HEAP, f"new PriorityQueue<T>({TREE_SET})", f"new PriorityQueue<T>({ALL})"], QUEUE),
    Group("Double", "TreeSet<T>", [TREE_SET, f"new TreeSet<T>({ALL})"], ["new TreeSet<T>(c)", "c.floor(X)", "c.pollFirst()"]),
    Group("Double", "Set<T>", [TREE_SET], ["new TreeSet<T>(c)", "c.hashCode()"]),
    Group("Double", "TreeMap<T, T>", [TREE_MAP], ["new TreeMap<T, T>(c)", "c.higherEntry(X)"]),
    Group("Double", "Map<T, T>", [*HASH_MAPS, TREE_MAP, "filled(new TreeMap<T, T>(), A)"], [*MAP, "new TreeMap<T, T>(c)"]),
    Group("Double", "Map<T, T>", [f"Collections.unmodifiableMap({HASH_MAPS[0]})"], MAP),
    Group("Double", "List<T>", LISTS[:1], STREAM),
    Group("Key", "Collection<T>", [LISTS[0], HASH_SETS[0]], MATCHING),
    Group("Object", "Collection<T>", [LISTS[0], HASH_SETS[0]], MATCHING),
    Group("Long", "List<T>", LISTS[:1], LIMITS),
    Group("Long", "Map<T, T>", ["new HashMap<T, T>()", "new LinkedHashMap<T, T>()"], ["churn(c, 1000 + 57 * i + 13 * j)"]),
]


def trials_of(pool):
    """Lists of i, j, X, Y, the length of A, and then A and B. Only every third has nil, which many sources refuse."""
    chance, trials = random.Random(SEED), []
    for number in range(TRIALS):
        length = number if number < 3 else chance.randrange(3, 14)
        first = 0 if number % 3 == 2 or POOLS[pool][0] != "null" else 1
        picks = [chance.randrange(first, len(POOLS[pool])) for _ in range(length + chance.randrange(1, 6))]
        i, j = sorted(chance.randrange(-1, length + 2) for _ in range(2))
        trials.append([i, j, chance.randrange(len(POOLS[pool])), chance.randrange(len(POOLS[pool])), length, *picks])
    return trials


def all_cases():
    """(pool, type of c, source, operation), in the order of the table."""
    return [(group.pool, group.type, source, operation)
            for group in GROUPS for source in group.sources for operation in group.operations]


def statements(operation, declare):
    """The operation with its result noted, where `declare` starts the declaration of a local."""
    *steps, last = operation.split("; ")
    is_void = re.search(r"(clear|c\.sort|replaceAll|putAll)\([^.]*\)$|^c\.(add\(i|sort)|^churn", last)
    return "".join(f"{re.sub('^s =', declare + ' s =', step)}; " for step in steps) + (last if is_void else f"note({last})")


def as_java(text, pool):
    text = text.replace("Comparator<T>.comparing(x ->", "Comparator.comparing((T x) ->")
    text = re.sub(r"\bT\b", pool, text).replace("NAN", "(0 / ZERO)").replace("ZERO", "0.0")
    return re.sub(r"(\w+)(<\w+>)\.", r"\1.\2", text)


def with_functions(text):
    """Each lambda as a Lua function, whose body ends at the first comma or bracket that is not its own."""
    while arrow := re.search(r"(?:(\w+)|\((x, y)\)) -> ", text):
        end, depth = arrow.end(), 0
        while depth or text[end] not in ",)":
            depth += (text[end] == "(") - (text[end] == ")")
            end += 1
        text = f"{text[:arrow.start()]}function({arrow[1] or arrow[2]}) return {text[arrow.end():end]} end{text[end:]}"
    return text


LUA_SPELLINGS = [
    (r"new (Key|Named)\((\d)\)", r"\1 { id = \2 }"), (r"new Tagged\((\d), (\d)\)", r"Tagged { id = \1, tag = \2 }"),
    (r"new (\w+)<(.*?)>\(", r"java#\1(\2)#new("), (r"(\w+)<([\w, ]+)>\.", r"java#\1(\2)#"), (r"(\w+)<(.*?)>$", r"java#\1(\2)"),
    (r"\bCollectors\.", "Collectors#"), (r"A\.length", "@A"), ("isOdd", "is_odd"),
    ("removeOdd", "remove_odd"), (r"(\d)L\b", r"\1LL"), (r"(\d)\.(\d+)f?", r"\1#\2"), (r'" \+ ', '" ## '),
    ("NAN", "(0 / ZERO)"), ("ZERO", "vm#opaque(vm#as(vm#f64, 0))"), (r"\bX\b", "@X"),  # which a probe takes for a static
]


def as_lua(text):
    text = with_functions(text)
    for pattern, spelling in LUA_SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return probe_as_lua(text.replace("@X", "first")).replace("@A", "#A")


def java_class(number, group, cases):
    pool, trials = group.pool, str(trials_of(group.pool)).replace("[", "{").replace("]", "}")
    elements = " ".join(f"case {place} -> {element};" for place, element in enumerate(POOLS[pool]))
    lines = [f"class Group{number} extends Edges {{ static final int[][] TRIALS = {trials};",
             f"static T pool(int place) {{ return switch (place) {{ {elements} default -> throw new Error(); }}; }}",
             "static void run() {"]
    lines += [f"Edges.<{group.type}, T>edge(TRIALS, Group{number}::pool, T[]::new, (A, B) -> {source}, "
              f"(c, A, B, X, Y, i, j) -> {{ {statements(operation, 'var')}; }}, c -> note(c));"
              for source in group.sources for operation in group.operations
              if (pool, group.type, source, operation) in cases]
    return as_java("\n".join([*lines, "} }"]), pool)


def java_program(cases):
    runs = " ".join(f"Group{number}.run();" for number in range(len(GROUPS)))
    return "\n".join(["import java.util.*; import java.util.concurrent.*; import java.util.stream.*;",
                      *(java_class(number, group, cases) for number, group in enumerate(GROUPS)),
                      f"class Main {{ public static void main(String[] args) {{ {runs} }} }}"])


def chooser(parameters, choices, first=1):
    branches = "\n".join(f"if which == {number} then {choice} end" for number, choice in enumerate(choices, first))
    return f"function(which{parameters})\n{branches}\n"


def lua_program():
    lines = [(HERE / "edges.lua").read_text()]
    for pool, elements in POOLS.items():
        trials = str(trials_of(pool)).replace("[", "{").replace("]", "}")
        picks = chooser("", [f"return vm.as(T, {as_lua(element)})" for element in elements], first=0)
        lines += [f"do local T, trials = {pool}, trials_from {trials}",
                  f"local pool = vm.typed({{ vm.i32 }}, T, {picks} error 'no such element' end)"]
        for group in (each for each in GROUPS if each.pool == pool):
            sources = chooser(", A, B", [f"return vm.as({as_lua(group.type)}, {as_lua(each)})" for each in group.sources])
            operations = chooser(", c, A, B, first, Y, i, j", [as_lua(statements(each, "local")) for each in group.operations])
            lines.append(f"edges(trials, pool, {len(group.sources)}, {sources} error 'no such source' end, "
                         f"{len(group.operations)}, {operations} end)")
        lines.append("end")
    return "\n".join(lines)
