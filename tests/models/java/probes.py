"""The probes of escapement.java: pairs of a source and an operation on it, each written once, in Java.

`c` is the source, and `A` an array of `n` items. The other names in capitals are in Probes.java and probes.lua. None of
the functions captures anything, so all that a probe allocates is the library's.
"""
import itertools
import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
A_CLASS = 200  # probes, which keeps each class within the JVM's limits
INTERFACES = ("Collection", "List", "Map")

LISTS = ["new ArrayList<>(Arrays.asList(A))", "new LinkedList<>(Arrays.asList(A))",
         "new CopyOnWriteArrayList<>(Arrays.asList(A))", "new ArrayList<>(Arrays.asList(A)).subList(0, n)"]
FIXED_LISTS = ["List.of(A)", "List.of(A).subList(0, n)", "Arrays.asList(A)", "Collections.singletonList(X)", "NO_ITEMS",
               "Collections.unmodifiableList(new ArrayList<>(Arrays.asList(A)))"]
SETS = [f"new {name}<>(Arrays.asList(A))" for name in ("HashSet", "LinkedHashSet", "TreeSet")]
DEQUES = ["new ArrayDeque<>(Arrays.asList(A))", "new LinkedList<>(Arrays.asList(A))"]
HEAP = "new PriorityQueue<>(Arrays.asList(A))"
MAPS = [f"filled(new {name}<>(), A)" for name in ("HashMap", "LinkedHashMap", "TreeMap")]
MAP_VIEW = f"Collections.unmodifiableMap({MAPS[0]})"
VIEWS = [f"{source}.{view}()" for source in (*MAPS, MAP_VIEW) for view in ("keySet", "values")]

READS = ["c", "c.size()", "c.isEmpty()", "c.contains(X)", "c.toArray(new Item[n])", "c.forEach(NOTE)",
         "c.containsAll(FEW)", "List.copyOf(c)", "new ArrayList<>(c)", "new LinkedList<>(c)", "new HashSet<>(c)",
         "new LinkedHashSet<>(c)", "new ArrayDeque<>(c)", "new CopyOnWriteArrayList<>(c)",
         "c.stream().count()", "c.stream().forEach(NOTE)", "c.stream().anyMatch(IS_RARE)",
         "c.stream().filter(IS_ODD).toList()", "c.stream().distinct().sorted().toList()"]
CHANGES = ["c.add(X)", "c.addAll(FEW)", "c.remove(X)", "c.removeIf(IS_ODD)", "c.removeIf(IS_RARE)", "c.clear()",
           "c.removeAll(FEW)", "c.retainAll(FEW)"]
LIST_READS = ["c.indexOf(X)", "c.subList(0, c.size())", "Collections.unmodifiableList(c)"]
LIST_CHANGES = ["c.add(0, X)", "c.sort(BY_ID)", "c.sort(null)", "c.sort(BY_ID.reversed())", "c.addFirst(X)",
                "c.addAll(0, FEW)", "c.subList(0, n).clear()", "c.replaceAll(TWIN_OF)", "c.hashCode()", "c.equals(c.subList(0, n))"]
NON_EMPTY_LIST_CHANGES = ["c.get(0)", "c.set(0, X)", "c.remove(0)", "c.getLast()", "c.removeLast()"]
DEQUE_CHANGES = ["c.push(X)", "c.offer(X)", "c.poll()", "c.pollLast()", "c.peek()", "c.peekLast()"]
MAP_READS = ["c", "c.get(X)", "c.getOrDefault(X, X)", "c.containsKey(X)", "c.containsValue(X)", "c.forEach(NOTE_BOTH)",
             "c.entrySet().stream().map(VALUE_OF).toList()", "c.entrySet().stream().map(VALUE_OF).findFirst()",
             "new HashMap<>(c)"]
MAP_CHANGES = ["c.put(X, X)", "c.putIfAbsent(X, X)", "c.remove(X)", "c.merge(X, X, GREATER)", "c.compute(X, FIRST)",
               "c.computeIfAbsent(X, TWIN)", "c.computeIfPresent(X, FIRST)", "c.clear()", "c.keySet().removeIf(IS_ODD)",
               "c.replace(X, X)", "c.replaceAll(FIRST)", "c.remove(X, X)", "c.hashCode()", "new HashMap<>().putAll(c)"]
SEARCHES = [f"c.{side}{what}(X)" for side in ("floor", "ceiling", "lower", "higher") for what in ("Entry", "Key")]

STAGES = ["filter(IS_ODD)", "map(TWIN)", "peek(NOTE)", "flatMap(FEW_OF)", "flatMap(ODD_FEW_OF)", "limit(20)", "skip(1)",
          "skip(0)", "distinct()", "sorted()", "sorted(BY_ID)", "takeWhile(IS_COMMON)", "dropWhile(IS_ODD)"]
ENDS = ["count()", "anyMatch(IS_RARE)", "allMatch(IS_COMMON)", "noneMatch(IS_RARE)", "findFirst()", "max(BY_ID)",
        "min(BY_ID)", "reduce(X, GREATER)", "reduce(GREATER)", "forEach(NOTE)", "toList()", "mapToInt(ID).sum()",
        "mapToLong(ID_AS_LONG).sum()", "collect(Collectors.groupingBy(TWIN))", "collect(Collectors.toList())",
        "collect(Collectors.toSet())", "distinct().collect(Collectors.toMap(SAME, TWIN))"]
NUMBERS = ["IntStream.range(0, n)", "c.stream().mapToInt(ID)", "c.stream().mapToLong(ID_AS_LONG)"]
NUMBER_STAGES = ["", ".filter(ODD)", ".map(TRIPLE)", ".limit(20)", ".skip(1)", ".distinct()", ".sorted()",
                 ".filter(ODD).sorted()"]
NUMBER_ENDS = ["sum()", "count()", "max()", "average()", "findFirst()", "anyMatch(ODD)", "reduce(1, PLUS)", "toArray()",
               "boxed().toList()"]

GROWTH = [f"added({empty}, A)" for empty in (
    "new ArrayList<>()", "new ArrayList<>(0)", "new ArrayList<>(3)", "new LinkedList<>()", "new ArrayDeque<>()",
    "new ArrayDeque<>(3)", "new CopyOnWriteArrayList<>()", "new HashSet<>()", "new HashSet<>(3)", "new TreeSet<>()",
    "new LinkedHashSet<>()", "new PriorityQueue<>()", "new PriorityQueue<>(BY_ID)")]
OTHERS = [*MAPS, "filled(new HashMap<>(100), A)", "merged(new HashMap<>(), A)", "merged(new TreeMap<>(), A)",
          "List.of(A)", "Arrays.stream(A).toList()", "Integer.valueOf(n * 4)", "Long.valueOf(n * 4)", "Double.valueOf(n)",
          "c.stream().mapToDouble(ID_AS_DOUBLE).sum()", "c.stream().mapToDouble(ID_AS_DOUBLE).average()",
          "appended(new StringBuilder(), A).toString()", "appended(new StringBuilder(3), A).length()"]
OTHERS += ["c.lastIndexOf(X)", "c.equals(FEW)", "c.stream().mapToInt(ID).asLongStream().sum()",
           "IntStream.rangeClosed(1, n).asDoubleStream().sum()", 'c.stream().map(NAME).collect(Collectors.joining(", "))',
           'appended(new StringBuilder("x"), A).insert(1, "a longer text").reverse().deleteCharAt(0).toString()']
# Elements of the JDK's own classes, which hash and compare by their values.
OTHERS += [f"c.stream().map({change}).{rest}" for change in ("NAME", "INTEGER", "LONG", "DOUBLE")
           for rest in ("distinct().toList()", "sorted().limit(20).findFirst()")]
OTHERS += [f"c.stream().collect(Collectors.groupingBy({key}))" for key in ("NAME", "INTEGER", "LONG")]
OTHERS += ["c.stream().map(OBJECT).distinct().count()", "c.stream().map(INTEGER).reduce(Integer::sum)"]
OTHERS += [f"c.stream().{end}" for end in (
    "collect(Collectors.groupingBy(TWIN, Collectors.counting()))", "collect(Collectors.groupingBy(TWIN, Collectors.toSet()))",
    "collect(Collectors.groupingBy(TWIN, Collectors.summingInt(ID)))", "collect(Collectors.toMap(TWIN, SAME, GREATER))",
    "collect(Collectors.groupingBy(TWIN, Collectors.mapping(TWIN, Collectors.toList())))", "reduce(X, GREATER, GREATER)",
    "map(NAME).collect(Collectors.joining())", 'map(NAME).collect(Collectors.joining(",", "[", "]"))',
    "map(CROWDED).collect(Collectors.toSet())", "sorted(BY_ID.thenComparing(TWIN)).findFirst()")]
OTHERS += ["new PriorityQueue<>(new PriorityQueue<>(c))", "new PriorityQueue<>(new TreeSet<>(c))"]
OPTIONALS = ["map(TWIN)", "filter(IS_ODD)", "isPresent()", "orElse(X)", "orElseGet(GIVE_X)", "ifPresent(NOTE)"]


def all_probes():
    """(type of c, source, operation), in the order of the table."""
    streams = [f"c.stream().{end}" for end in ENDS]
    streams += [f"c.stream().{stage}.{end}" for stage in STAGES for end in ENDS[:11:2]]
    streams += [f"c.stream().{first}.{second}.toList()" for first in STAGES for second in STAGES]
    streams += [f"{start}{stage}.{end}" for start in NUMBERS for stage in NUMBER_STAGES
                for end in (NUMBER_ENDS if stage in NUMBER_STAGES[:2] else ["sum()", "toArray()"])]
    groups = [
        ("Collection", [*LISTS, *FIXED_LISTS, *SETS, DEQUES[0], HEAP, *VIEWS], READS),
        ("Collection", [*LISTS, *SETS, DEQUES[0], HEAP], CHANGES),
        ("List", LISTS + FIXED_LISTS, LIST_READS),
        ("List", LISTS, LIST_CHANGES),
        ("List", [f"added({source}, TWO)" for source in LISTS[:3]], NON_EMPTY_LIST_CHANGES),
        ("Deque", DEQUES, DEQUE_CHANGES),
        ("Queue", [HEAP], ["c.poll()", "c.peek()", "c.offer(X)"]),
        ("Map", [*MAPS, MAP_VIEW], MAP_READS),
        ("Map", MAPS, MAP_CHANGES),
        ("Map", ["filled(new LinkedHashMap<>(16, 0.75f, true), A)"], MAP_READS[1:4] + MAP_CHANGES[:7]),
        ("TreeMap", MAPS[2:], [*SEARCHES, "c.firstEntry()", "c.pollLastEntry()"]),
        ("Optional", ["Arrays.stream(A).findFirst()"], [f"c.{method}" for method in OPTIONALS]),
        ("List", LISTS[:1], GROWTH + OTHERS + streams),
    ]
    return [(kind, *pair) for kind, sources, operations in groups for pair in itertools.product(sources, operations)]


def sizes_of(operation):
    """As a literal of both languages. Those that grow, or sort references, also get a size that takes them further."""
    is_long = operation in GROWTH + OTHERS or re.search(r"^c\.sort|^c\.stream\(\)\.(sorted|filter)[^.]*\.toList", operation)
    return "{0, 1, 2, 7, 40, 700}" if is_long else "{0, 1, 2, 7, 40}"


LUA_SPELLINGS = [
    (r"collect\(Collectors\.toList\(\)\)", "collectToList()"), (r"collect\(Collectors\.(.*)\)$", r"\1"),
    (r"Collectors\.", "java#Collectors#"), ("hashCode", "hash"),
    (r"new Item\[n\]", "Items(n)"), (r"new (\w+)(?:<>)?\(", r"\1#new("), (r"\.valueOf", "#of"), ("null", "nil"),
    (r"Collections\.|Arrays\.(?=asList)", "java#"), (r"Arrays\.stream", "java#streamOf"), (r"List\.of", "java#listOf"),
    (r"List\.copyOf", "java#copyOf"), (r"IntStream\.range", "java#intRange"), ("0.75f", "0#75"), ("::", "#"),
    (r"\b(X|FEW|TWO|NO_ITEMS|BY_ID)\b", r"G#\1"), (r"\.", ":"),
    (r"(?<=[:#])[a-z]\w+", lambda name: re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name[0])), ("#", "."),
]


def as_lua(java):
    for pattern, spelling in LUA_SPELLINGS:
        java = re.sub(pattern, spelling, java)
    return java


def has_result(operation):
    return not re.search(r"(forEach|putAll|replaceAll|ifPresent|clear|\.sort|push|addFirst)\([^.]*\)$|add\(0|\.sort\(", operation)


def java_call(kind, source, operation):
    declared = f"{kind}<Item, Item>" if kind.endswith("Map") else f"{kind}<Item>"
    body = f"note({operation})" if has_result(operation) else operation
    call = f"Probes.<{declared}>probe(new int[] {sizes_of(operation)}, (A, n) -> {source}, (c, A, n) -> {body});"
    return call.replace("Map<>", "Map<Item, Item>").replace("<>", "<Item>")


def java_program(probes):
    batches = [probes[at:at + A_CLASS] for at in range(0, len(probes), A_CLASS)]
    lines = ["import java.util.*; import java.util.concurrent.*; import java.util.stream.*;"]
    for number, batch in enumerate(batches):
        lines += [f"class Batch{number} extends Probes {{ static void run() {{", *(java_call(*each) for each in batch), "} }"]
    runs = " ".join(f"Batch{number}.run();" for number in range(len(batches)))
    return "\n".join([*lines, f"class Main {{ public static void main(String[] args) {{ {runs} }} }}"])


def lua_program(probes):
    """Each function is written once, so that it is compiled once."""
    lines, names = [(HERE / "probes.lua").read_text(), "local F = {}"], {}

    def named(function):
        if function not in names:
            names[function] = f"F[{len(names)}]"
            lines.append(f"{names[function]} = {function}")
        return names[function]

    for kind, source, operation in probes:
        made = f"vm.as({kind}, {as_lua(source)})" if kind in INTERFACES else as_lua(source)
        body = f"note({as_lua(operation)})" if has_result(operation) else as_lua(operation)
        functions = named(f"function(A, n) return {made} end"), named(f"function(c, A, n) {body} end")
        lines.append(f"probe({sizes_of(operation)}, {', '.join(functions)})")
    return "\n".join(lines)
