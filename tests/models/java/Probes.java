import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** What the probes of probes.py refer to, and how one is measured. probes.lua is its twin. */
class Probes {
    static final class Item implements Comparable<Item> {
        final int id;
        Item twin = this;
        Item(int id) { this.id = id; }
        public int hashCode() { return id * 40503; }
        public boolean equals(Object other) { return other instanceof Item item && item.id == id; }
        public int compareTo(Item other) { return id - other.id; }
    }

    static final Item X = new Item(3);
    static final Item[] TWO = {new Item(8), new Item(5)};
    static final List<Item> FEW = new ArrayList<>(List.of(new Item(4), X, new Item(9))), NO_ITEMS = Collections.emptyList();
    static final Comparator<Item> BY_ID = Comparator.comparingInt(item -> item.id % 10);
    static final Predicate<Item> IS_ODD = item -> item.id % 2 == 1, IS_RARE = item -> item.id % 11 == 9,
        IS_COMMON = item -> item.id % 11 != 9;
    static final Function<Item, Item> SAME = item -> item, TWIN = item -> item.twin;
    static final Function<Item, Stream<Item>> FEW_OF = item -> FEW.stream(), ODD_FEW_OF = item -> FEW.stream().filter(IS_ODD);
    static final Function<Map.Entry<Item, Item>, Item> VALUE_OF = Map.Entry::getValue;
    static final BinaryOperator<Item> GREATER = (a, b) -> a.id < b.id ? b : a, FIRST = (a, b) -> a;
    static final Consumer<Item> NOTE = Probes::note;
    static final BiConsumer<Item, Item> NOTE_BOTH = (key, value) -> note(key.id + 2 * value.id);
    static final Supplier<Item> GIVE_X = () -> X;
    static final ToIntFunction<Item> ID = item -> item.id;
    static final ToLongFunction<Item> ID_AS_LONG = item -> item.id;
    static final ToDoubleFunction<Item> ID_AS_DOUBLE = item -> item.id / 10.0;
    static final Function<Item, String> NAME = item -> "item " + item.id;
    static final Function<Item, Integer> INTEGER = item -> item.id * 9;
    static final Function<Item, Long> LONG = item -> item.id * 1_000_000_007L, CROWDED = item -> item.id * 1024L;
    static final UnaryOperator<Item> TWIN_OF = item -> item.twin;
    static final Function<Item, Double> DOUBLE = item -> item.id / 4.0;
    static final Function<Item, Object> OBJECT = item -> item.id % 2 == 1 ? NAME.apply(item) : INTEGER.apply(item);
    static final Arithmetic ODD = new Arithmetic(), TRIPLE = ODD, PLUS = ODD;

    static final class Arithmetic implements IntPredicate, LongPredicate, IntUnaryOperator, LongUnaryOperator,
        IntBinaryOperator, LongBinaryOperator {
        public boolean test(int n) { return n % 2 == 1; }
        public boolean test(long n) { return n % 2 == 1; }
        public int applyAsInt(int n) { return 3 * n; }
        public long applyAsLong(long n) { return 3 * n; }
        public int applyAsInt(int a, int b) { return a + b; }
        public long applyAsLong(long a, long b) { return a + b; }
        public Arithmetic negate() { throw new UnsupportedOperationException(); }
    }

    static <C extends Collection<Item>> C added(C to, Item[] items) {
        for (Item item : items) to.add(item);
        return to;
    }

    static <M extends Map<Item, Item>> M filled(M map, Item[] items) {
        for (Item item : items) map.put(item, item.twin);
        return map;
    }

    static Map<Item, Item> merged(Map<Item, Item> map, Item[] items) {
        for (Item item : items) map.merge(item.twin, item, GREATER);
        return map;
    }

    static StringBuilder appended(StringBuilder text, Item[] items) {
        for (Item item : items) text.append(item.id).append(", ");
        return text;
    }

    static long digest;

    static void note(long number) { digest = (digest * 31 + number + 1) % 9973; }
    static void note(double number) { note((long) Math.floor(number * 1000)); }
    static void note(boolean truth) { note(truth ? 1 : 0); }

    static void note(Object value) {
        switch (value) {
            case null -> note(-1);
            case Item item -> note(item.id);
            case Double number -> note(number.doubleValue());
            case Number number -> note(number.longValue());
            case String text -> note(text.length());
            case Optional<?> optional -> note(optional.orElse(null));
            case OptionalInt optional -> note(optional.orElse(-1));
            case OptionalLong optional -> note(optional.orElse(-1));
            case OptionalDouble optional -> note(optional.orElse(0));
            case Map.Entry<?, ?> entry -> { note(entry.getKey()); note(entry.getValue()); }
            case Map<?, ?> map -> note(map.entrySet());
            case Iterable<?> all -> { for (Object each : all) note(each); }
            case Object[] all -> { for (Object each : all) note(each); }
            case int[] all -> { for (int each : all) note(each); }
            case long[] all -> { for (long each : all) note(each); }
            default -> throw new IllegalArgumentException(value.getClass().getName());
        }
    }

    /** Out of order, and with repeats. */
    static Item[] items(int n) {
        Item[] items = new Item[n];
        for (int k = 0; k < n; k++) items[k] = new Item((k * k * 7 + k * 2 + 1) % (n + 4));
        for (int k = 0; k < n; k++) items[k].twin = items[k / 2];
        return items;
    }

    interface Source<C> { C make(Item[] A, int n); }
    interface Operation<C> { void run(C c, Item[] A, int n); }

    static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Prints "bytes:digest" for each size. The least of three runs leaves out loading and linking. */
    static <C> void probe(int[] sizes, Source<C> source, Operation<C> operation) {
        for (int n : sizes) {
            long bytes = Long.MAX_VALUE;
            for (int run = 0; run < 3; run++) {
                Item[] items = items(n);
                C c = source.make(items, n);
                digest = 0;
                long before = THREADS.getCurrentThreadAllocatedBytes();
                operation.run(c, items, n);
                bytes = Math.min(bytes, THREADS.getCurrentThreadAllocatedBytes() - before);
                note(c);
            }
            System.out.print(bytes + ":" + digest + " ");
        }
        System.out.println();
    }
}
