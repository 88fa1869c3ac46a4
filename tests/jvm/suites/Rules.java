import java.math.BigDecimal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** Cases for each rule of C2's that only class files show. Rules.tsv has the real JVMs' bytes. */
public final class Rules implements Harness.Suite {
    abstract static class C extends Harness.Case {}

    static final class Cell {
        final int x, y, z;
        Cell(int x, int y, int z) { this.x = x; this.y = y; this.z = z; }
        public int hashCode() { return (x * 31 + y) * 31 + z; }
        public boolean equals(Object o) { return o instanceof Cell c && c.x == x && c.y == y && c.z == z; }
    }

    static final Cell[] CACHE = {new Cell(0, 0, 0), new Cell(1, 0, 0), new Cell(2, 0, 0), new Cell(3, 0, 0)};

    static Cell cached(int i) { return i < CACHE.length ? CACHE[i] : new Cell(i, 0, 0); }
    static Cell either(int i) { return i % 2 == 0 ? new Cell(i, 1, 2) : new Cell(1, i, 2); }

    static class Finalized {
        int n;
        Finalized(int n) { this.n = n; }
        protected void finalize() { n = 0; }
    }

    public Harness.Case create(String name, int size) {
        return switch (name) {
            // An array stays if it is given to an intrinsic that loops over it, however short both are.
            case "chars_to_an_intrinsic" -> new C() {
                long op(int i) { return new String(new char[] {'a', (char) (i & 63)}).length(); }
            };
            case "chars_from_an_intrinsic" -> new C() {
                String text = "ab";
                long op(int i) { char[] chars = new char[2]; text.getChars(0, 2, chars, 0); return chars[1]; }
            };
            // So does one from which more than eight elements are copied to an array that was there before.
            case "eight_copied_out" -> new C() {
                final int[] to = new int[16];
                long op(int i) { System.arraycopy(new int[] {i, 1, 2, 3, 4, 5, 6, 7}, 0, to, 0, 8); return to[0]; }
            };
            case "nine_copied_out" -> new C() {
                final int[] to = new int[16];
                long op(int i) { System.arraycopy(new int[] {i, 1, 2, 3, 4, 5, 6, 7, 8}, 0, to, 0, 9); return to[0]; }
            };
            case "twelve_copied_out" -> new C() {
                final long[] to = new long[16];
                long op(int i) {
                    long[] from = new long[12];
                    from[3] = i;
                    System.arraycopy(from, 0, to, 2, 12);
                    return to[5];
                }
            };
            // A JVM has met collisions in a ConcurrentHashMap as it started, so get has calls that are not inlined.
            // That is so in most runs, and not in all.
            case "key_got" -> new C() {
                final ConcurrentHashMap<Cell, String> map = new ConcurrentHashMap<>(Map.of(new Cell(1, 2, 3), "a"));
                long op(int i) { return map.get(new Cell(1, 2, 3)).length(); }
            };
            case "key_sought" -> new C() {
                final ConcurrentHashMap<Long, String> map = new ConcurrentHashMap<>(Map.of(5000L, "a"));
                long op(int i) { return map.containsKey(5000L + (i >> 20)) ? 1 : 0; }
            };
            // References, threads and objects with finalizers always stay. The JVM also makes a note of each finalizer.
            case "weak_reference" -> new C() {
                long op(int i) { return new java.lang.ref.WeakReference<>(this).get() == this ? 1 : 0; }
            };
            case "soft_reference" -> new C() {
                long op(int i) { return new java.lang.ref.SoftReference<>(this).get() == this ? 1 : 0; }
            };
            case "finalized" -> new C() { long op(int i) { return new Finalized(i).n; } };
            case "empty_finalizer" -> new C() { long op(int i) { return new Finalized(i) { protected void finalize() {} }.n; } };
            // A buffer's wide accesses call a method whose signature names a class that has not been loaded.
            // That is so in most runs, if an operation makes one such access.
            case "wrapped_int" -> new C() { // Java 21
                final byte[] bytes = new byte[8]; // Java 21
                long op(int i) { return java.nio.ByteBuffer.wrap(bytes).getInt(i & 3); } // Java 21
            }; // Java 21
            case "sliced_int" -> new C() { // Java 21
                final java.nio.ByteBuffer whole = java.nio.ByteBuffer.allocate(8); // Java 21
                long op(int i) { return whole.slice().getInt(i & 3); } // Java 21
            }; // Java 21
            // JDK 25 frees a merged object by moving its reads up, which a barrier on the way prevents.
            case "read_past_nothing" -> new C() { long op(int i) { Cell cell = either(i); return i % 7 + cell.x; } };
            case "read_past_a_volatile" -> new C() {
                volatile int seen;
                long op(int i) { Cell cell = either(i); return seen + cell.x; }
            };
            case "read_past_a_monitor" -> new C() {
                long op(int i) { Cell cell = either(i); synchronized (this) { i++; } return i + cell.x; }
            };
            case "read_past_a_copy" -> new C() {
                final int[] ints = new int[8];
                long op(int i) { Cell cell = either(i); System.arraycopy(ints, 0, ints, 1, i & 3); return cell.x; }
            };
            case "read_past_a_clone" -> new C() {
                static final int[] INTS = {1, 2, 3};
                long op(int i) { Cell cell = either(i); return INTS.clone().length + cell.x; }
            };
            case "read_past_a_hash" -> new C() {
                long op(int i) { Cell cell = either(i); return (System.identityHashCode(this) == 0 ? 1 : 0) + cell.x; }
            };
            // So does the constructor of another merged object, in a loop, if it sets a final field.
            case "two_merges" -> new C() {
                long op(int i) { Cell a = cached(i & 7), b = cached(i + 1 & 7); return a.x + b.x; }
            };
            case "two_merges_in_a_loop" -> new C() {
                int count = 16;
                long op(int i) {
                    long sum = 0;
                    for (int k = 0; k < count; k++) { Cell a = cached(k), b = cached(k + 1); sum += a.x + b.x; }
                    return sum;
                }
            };
            case "decimals_added" -> new C() {
                int count = 16;
                long op(int i) {
                    long sum = 0;
                    for (int k = 0; k < count; k++)
                        sum += BigDecimal.valueOf(k).add(BigDecimal.valueOf(k + 1)).longValue();
                    return sum;
                }
            };
            // A box that may be cached or null has met two others, one after the other.
            case "integer_or_null" -> new C() {
                int count = 256;
                long op(int i) {
                    long sum = 0;
                    for (int k = 0; k < count; k++) {
                        Integer box = k % 4 == 0 ? null : Integer.valueOf(k);
                        if (box != null) sum += box;
                    }
                    return sum;
                }
            };
            case "long_or_null" -> new C() {
                int count = 256;
                long op(int i) {
                    long sum = 0;
                    for (int k = 0; k < count; k++) {
                        Long box = null;
                        if (k % 4 != 0) box = (long) k;
                        sum += box == null ? 0 : box;
                    }
                    return sum;
                }
            };
            // Before JDK 25, an object stays if it is read back from a volatile field.
            case "in_an_atomic" -> new C() { long op(int i) { return new AtomicReference<>(new Cell(i, 1, 2)).get().x; } };
            case "in_a_volatile" -> new C() {
                static final class Slot { volatile Cell cell; }
                long op(int i) { Slot slot = new Slot(); slot.cell = new Cell(i, 1, 2); return slot.cell.x; }
            };
            default -> null;
        };
    }
}
