// Thirty benchmarks in the shapes of public reports of allocation, each named in its comment. Only the shape is the
// report's: the code is ours. They were written without running them on our VM. ./agreement measures them.
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
public class Reported {
    private int turn;

    private int next(int count) {
        return turn++ & count - 1;
    }

    // open-telemetry/opentelemetry-java-instrumentation#10745: for-each over an instrumenter's extractors.
    interface Extractor { int onStart(int request); }

    @State(Scope.Thread)
    public static class Instrumenter {
        final List<Extractor> extractors = new ArrayList<>(List.of(r -> r + 1, r -> r * 3, r -> r ^ 5, r -> r >> 1));
        final List<Extractor> listeners = new ArrayList<>(List.of(r -> r - 2));
    }

    @Benchmark
    public int extractors(Instrumenter instrumenter) {
        int request = next(8), total = 0;
        for (Extractor extractor : instrumenter.extractors) total += extractor.onStart(request);
        for (Extractor listener : instrumenter.listeners) total += listener.onStart(request);
        return total;
    }

    // open-telemetry/opentelemetry-java#3272: a check's message is joined even when the check passes.
    private String spanId = "00f067aa0ba902b7";

    private static void check(boolean holds, String message) {
        if (!holds) throw new IllegalArgumentException(message);
    }

    private static int digit(char c) {
        int value = Character.digit(c, 16);
        check(value >= 0, "invalid character " + c);
        return value;
    }

    @Benchmark
    public byte[] spanIdBytes() {
        byte[] bytes = new byte[spanId.length() / 2];
        for (int i = 0; i < bytes.length; i++)
            bytes[i] = (byte) (digit(spanId.charAt(2 * i)) << 4 | digit(spanId.charAt(2 * i + 1)));
        return bytes;
    }

    // jboss-modules/jboss-modules#301: a path is copied to be made canonical, though it already is.
    private String path = "META-INF/services/org.example.Provider";

    @Benchmark
    public String canonicalPath() {
        char[] kept = new char[path.length()];
        int start = kept.length;
        for (int i = path.length() - 1; i >= 0; i--) {
            char c = path.charAt(i);
            if (c != '/' || start == kept.length || kept[start] != '/') kept[--start] = c;
        }
        return new String(kept, start, kept.length - start);
    }

    // Atmosphere/atmosphere#1593: each request has a reader, with its buffer, that is seldom used.
    static final class Request {
        final java.io.BufferedReader reader = new java.io.BufferedReader(new java.io.StringReader(""));
        final Map<String, String> headers = new HashMap<>();
        String method = "GET";
    }

    @Benchmark
    public Request requestWithReader() {
        return new Request();
    }

    // AsyncHttpClient/async-http-client#1401: an address is made text for a timeout that seldom comes.
    @State(Scope.Thread)
    public static class Remote {
        final InetSocketAddress address = InetSocketAddress.createUnresolved("service.example", 8443);
        String described;
    }

    @Benchmark
    public void addressText(Remote remote) {
        remote.described = remote.address.toString();
    }

    // airlift/units#11: a size is made only to be converted to its best unit.
    enum Unit {
        B(1), KB(1 << 10), MB(1 << 20), GB(1 << 30);
        final long factor;
        Unit(long factor) { this.factor = factor; }
    }

    record DataSize(double value, Unit unit) {
        double in(Unit other) { return value * unit.factor / other.factor; }

        DataSize succinct() {
            Unit best = Unit.B;
            for (Unit candidate : Unit.values())
                if (in(candidate) >= 1) best = candidate;
            return new DataSize(in(best), best);
        }
    }

    @Benchmark
    public DataSize succinctSize() {
        return new DataSize(1000L << 8 * next(4), Unit.B).succinct();
    }

    // deephaven/deephaven-core#1626: a decimal is read from a buffer through an array of its own.
    @State(Scope.Thread)
    public static class Wire {
        final ByteBuffer buffer = ByteBuffer.allocate(64), other = ByteBuffer.allocate(64);

        @Setup
        public void fill() {
            buffer.putInt(2).putInt(6).put(new byte[] {1, 2, 3, 4, 5, 6}).clear();
            for (int i = 0; i < 64; i++) other.put(i, (byte) (i * 7));
        }
    }

    @Benchmark
    public BigDecimal decimalFromBuffer(Wire wire) {
        ByteBuffer buffer = wire.buffer.clear();
        int scale = buffer.getInt();
        byte[] digits = new byte[buffer.getInt()];
        buffer.get(digits);
        return new BigDecimal(new BigInteger(digits), scale);
    }

    // apache/druid#3314: folding a sketch duplicates the other's buffer.
    @Benchmark
    public int foldSketch(Wire wire) {
        ByteBuffer other = wire.other.asReadOnlyBuffer();
        other.position(7);
        int most = 0;
        while (other.hasRemaining()) most = Math.max(most, other.get() & 15);
        return most;
    }

    // Creators-of-Create/Create#6697: a tick finds expired entries with a stream, and removes them as a set.
    @State(Scope.Thread)
    public static class Uploads {
        final Map<String, int[]> idle = new HashMap<>();

        @Setup
        public void fill() {
            for (int i = 0; i < 6; i++) idle.put("player" + i, new int[] {i});
        }
    }

    @Benchmark
    public int tick(Uploads uploads) {
        int limit = 100 + next(4);
        Set<String> dead = new HashSet<>();
        uploads.idle.entrySet().stream().filter(entry -> entry.getValue()[0] > limit)
            .forEach(entry -> dead.add(entry.getKey()));
        uploads.idle.keySet().removeAll(dead);
        return uploads.idle.size();
    }

    // DataDog/sketches-java#38: an iterator makes a bin for each count.
    record Bin(int index, double count) {}

    @State(Scope.Thread)
    public static class Store {
        final double[] counts = {3, 0, 1, 4, 0, 0, 9, 2, 6, 5, 0, 3};

        Iterator<Bin> ascending() {
            return new Iterator<>() {
                int index;
                public boolean hasNext() { return index < counts.length; }

                public Bin next() {
                    int at = index;
                    do index++;
                    while (index < counts.length && counts[index] == 0);
                    return new Bin(at, counts[at]);
                }
            };
        }
    }

    @Benchmark
    public void ascendingBins(Store store, Blackhole hole) {
        for (Iterator<Bin> bins = store.ascending(); bins.hasNext();) {
            Bin bin = bins.next();
            hole.consume(bin.index());
            hole.consume(bin.count());
        }
    }

    // GTNewHorizons/EnderIO#246: a search keeps its distances as boxes in a map.
    record Coord(int x, int y) {}

    @Benchmark
    public int distances() {
        Map<Coord, Integer> distances = new HashMap<>();
        Deque<Coord> open = new ArrayDeque<>(List.of(new Coord(0, 0)));
        distances.put(open.peek(), 200);
        while (!open.isEmpty()) {
            Coord at = open.poll();
            for (Coord near : List.of(new Coord(at.x + 1, at.y), new Coord(at.x, at.y + 1)))
                if (near.x < 3 && near.y < 3 && distances.putIfAbsent(near, distances.get(at) + 1) == null)
                    open.add(near);
        }
        return distances.size();
    }

    // projectnessie/nessie#8517: values() in a loop.
    enum Side { TOP, BOTTOM, LEFT, RIGHT, FRONT, BACK }

    @Benchmark
    public void enumValues(Blackhole hole) {
        for (Side side : Side.values()) hole.consume(side.ordinal());
    }

    // MovingBlocks/Terasology#3469: light goes to each side of a block, with a vector for each.
    static final class Vector {
        int x, y, z;
        Vector(int x, int y, int z) { this.x = x; this.y = y; this.z = z; }

        Vector toward(Side side) {
            Vector moved = new Vector(x, y, z);
            switch (side) {
                case TOP -> moved.y++;
                case BOTTOM -> moved.y--;
                case LEFT -> moved.x--;
                case RIGHT -> moved.x++;
                case FRONT -> moved.z--;
                case BACK -> moved.z++;
            }
            return moved;
        }
    }

    private final byte[] light = new byte[512];

    @Benchmark
    public int propagateLight() {
        Vector at = new Vector(1 + next(4), 3, 3);
        int total = 0;
        for (Side side : Side.values()) {
            Vector near = at.toward(side);
            total += light[near.x << 6 | near.y << 3 | near.z] + near.x;
        }
        return total;
    }

    // apache/pinot#12579: values() only for its length.
    static final class Timers {
        final long[] phases = new long[Side.values().length];
    }

    @Benchmark
    public Timers enumCount() {
        return new Timers();
    }

    // facebookarchive/rebound#47: each frame loops over a copy-on-write set of listeners.
    @State(Scope.Thread)
    public static class Spring {
        final Set<Extractor> listeners = new CopyOnWriteArraySet<>(List.of(r -> r + 1, r -> r + 2));
    }

    @Benchmark
    public int advanceSpring(Spring spring) {
        int total = 0;
        for (Extractor listener : spring.listeners) total = listener.onStart(total);
        return total;
    }

    // A question on pullrequest.ru, 13175542: a new point is put in a new holder.
    static final class Holder { Coord point; }

    @Benchmark
    public int heldPoint() {
        Holder holder = new Holder();
        int total = 0;
        for (int i = 0; i < 10; i++) {
            holder.point = new Coord(i, turn);
            total += holder.point.x + holder.point.y;
        }
        return total;
    }

    // earezki.com, Fast by Design, 5.2: a candidate for each element, of which the best is returned.
    record Match(int rank, double score) {}

    @Benchmark
    public Match bestMatch(Store store) {
        Match best = null;
        for (int i = 0; i < store.counts.length; i++) {
            Match candidate = new Match(i, store.counts[i] * 1.5);
            if (best == null || candidate.score > best.score) best = candidate;
        }
        return best;
    }

    // Netflix/spectator#857: Objects.hash boxes a matcher's primitives.
    private int least = 1000, most = 70000;

    @Benchmark
    public int hashOfPrimitives() {
        return Objects.hash(path, least, most, turn > 0);
    }

    // palantir/safe-logging#954: a key whose hashCode uses Objects.hash.
    static final class Arg {
        final String name;
        final Object value;
        Arg(String name, Object value) { this.name = name; this.value = value; }
        @Override public int hashCode() { return Objects.hash(name, value); }
        @Override public boolean equals(Object o) { return o instanceof Arg a && name.equals(a.name)
            && value.equals(a.value); }
    }

    @State(Scope.Thread)
    public static class Args {
        final Arg[] all = {new Arg("user", "ann"), new Arg("count", 3), new Arg("id", 9L), new Arg("host", "h1")};
        final Set<Arg> seen = new HashSet<>(Arrays.asList(all).subList(0, 3));
    }

    @Benchmark
    public boolean argAsKey(Args args) {
        return args.seen.contains(args.all[next(4)]);
    }

    // DataDog/dd-trace-java#2508: the varargs of a pair's hash are not removed.
    record Pair<A, B>(A left, B right) {
        @Override public int hashCode() { return Objects.hash(left, right); }
    }

    @Benchmark
    public int pairHash() {
        return new Pair<>(path, spanId).hashCode();
    }

    // apache/cassandra-java-driver#1988: a key is made for each look in a cache of codecs.
    record CodecKey(String cqlType, String javaType, boolean isCovariant) {
        @Override public int hashCode() { return Objects.hash(cqlType, javaType, isCovariant); }
    }

    @State(Scope.Thread)
    public static class Caches {
        final String[] names = {"text", "bigint", "uuid", "blob"};
        final Map<CodecKey, Integer> codecs = new ConcurrentHashMap<>();
        final Map<Class<?>, Boolean> trusted = new HashMap<>();
        final Map<String, List<String>> units = new HashMap<>();
        final Map<String, long[]> timers = new ConcurrentHashMap<>();

        @Setup
        public void fill() {
            for (String name : names) codecs.put(new CodecKey(name, "Object", false), name.length());
            for (int i = 0; i < 3; i++) units.put(names[i], new ArrayList<>(List.of("infantry")));
        }
    }

    @Benchmark
    public int codecLookup(Caches caches) {
        return caches.codecs.get(new CodecKey(caches.names[next(4)], "Object", false));
    }

    // ebean-orm/ebean#1059: split compiles its pattern each time.
    private String orderBy = "name desc, id ,created";

    @Benchmark
    public String[] splitByPattern() {
        return orderBy.split("\\s*,\\s*");
    }

    // Netflix/atlas#462: String.format on a hot path.
    @Benchmark
    public String formatted() {
        return String.format("%s:%04x", spanId, 256 + next(16));
    }

    // snowflakedb/snowflake-kafka-connector#1420: a log's placeholders are filled by replaceFirst.
    @Benchmark
    public String logLine() {
        String line = "channel {} is at {}";
        for (Object value : new Object[] {spanId, least})
            line = line.replaceFirst("\\{}", value.toString().replaceAll("\\$", "\\\\\\$"));
        return line;
    }

    // JabRef/jabref-koppor#148: String.matches in place of a kept pattern.
    @Benchmark
    public boolean matchesEachTime() {
        return spanId.matches("[0-9a-f]+");
    }

    // eaftan/safere#544: replaceAll grows its builder.
    private static final Pattern VOWEL = Pattern.compile("[aeiou]");

    @Benchmark
    public String replaceVowels() {
        return VOWEL.matcher(path).replaceAll("_");
    }

    // openjdk/jdk#2146: quoteReplacement of text with dollars.
    @State(Scope.Thread)
    public static class Dollars {
        @Param("64")
        private int length;
        private String text;

        @Setup
        public void fill() {
            text = "$" + "z".repeat(length - 2) + "$";
        }
    }

    @Benchmark
    public String quoted(Dollars dollars) {
        return Matcher.quoteReplacement(dollars.text);
    }

    // openjdk/jdk#2455: computeIfAbsent with a lambda that captures what it is also given.
    @Benchmark
    public boolean trustedClass(Caches caches) {
        Class<?> type = (next(2) == 0 ? path : caches).getClass();
        return caches.trusted.computeIfAbsent(type, key -> type.getName().startsWith("java."));
    }

    // triplea-game/triplea#10431: getOrDefault makes a list that is seldom used.
    @Benchmark
    public int defaultList(Caches caches) {
        return caches.units.getOrDefault(caches.names[next(4)], new ArrayList<>()).size();
    }

    // Netflix/spectator#1128: a helper takes a lambda that runs only for a new timer.
    private static <K, V> V lookUp(Map<K, V> map, K key, Function<K, V> make) {
        V value = map.get(key);
        if (value != null) return value;
        V made = make.apply(key);
        value = map.putIfAbsent(key, made);
        return value == null ? made : value;
    }

    @Benchmark
    public long percentileTimer(Caches caches) {
        long low = least, high = most;
        return lookUp(caches.timers, caches.names[next(4)], key -> new long[] {low, high})[1];
    }
}
