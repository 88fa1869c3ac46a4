/** The smallest forms of what the models missed in public reports, and their neighbours. The twins are in
 * tests/models/reduced_jvm.lua. */
public final class Reduced implements Harness.Suite {
    abstract static class Shape extends Harness.Case {
        int checksumOps() { return 1024; }
        int batch() { return 1024; }
    }
    static Object published;
    static final class P { final int a, b; P(int a, int b) { this.a = a; this.b = b; } }
    static final class H { final P p; H(P p) { this.p = p; } }
    static final P NONE = new P(-1, 0);
    static final H HELD = new H(NONE);
    static int ownHash(Object... values) {
        int result = 1;
        for (Object v : values) result = 31 * result + (v == null ? 0 : v instanceof String s ? s.hashCode() : (Integer) v);
        return result;
    }
    static int lengths(String... all) { int n = 0; for (String s : all) n += s.length(); return n; }
    static int hashes(String... all) { int n = 0; for (String s : all) n += s.hashCode(); return n; }
    static void check(boolean ok, String message) { if (!ok) throw new IllegalArgumentException(message); }
    static void verify(boolean ok, Object... args) { if (!ok) published = args; }
    static final class Bits {
        long[] words; int inUse; boolean sticky = true;
        Bits(int n) { words = new long[(n - 1 >> 6) + 1]; }
        boolean get(int k) { return (words[k >> 6] & 1L << k) != 0; }
        void set(int k) { words[k >> 6] |= 1L << k; }
    }
    abstract static class Fields extends Shape {
        String a = "x", b = "y", c = "z";
        int limit = 2048;
        int[] data = new int[8];
    }
    static final class Tagged { final int tag; final Object held; Tagged(int tag, Object held) { this.tag = tag; this.held = held; } }
    static final Tagged UNTAGGED = new Tagged(0, 0), WITH_ARRAY = new Tagged(0, new int[2]);
    static long noiseNoInline(int i) { return i; }
    static long noises(int... all) { long n = 0; for (int v : all) n += noiseNoInline(v); return n; }
    static long matches(String wanted, String... all) { long n = 0; for (String s : all) if (wanted.equals(s)) n++; return n; }
    static long bitCounts(int... all) { long n = 0; for (int v : all) for (; v != 0; v >>= 1) n += v & 1; return n; }
    static long initials(String... all) { long n = 0; for (String s : all) n += s.charAt(0); return n; }
    static P pair(int n) { return new P(n, 0); }
    static P swapped(P p) { return new P(p.b, p.a); }
    static java.util.function.IntUnaryOperator lowered(int by) { return n -> n - by; }
    public Harness.Case create(String name, int size) {
        return switch (name) {
            case "double_counter" -> new Shape() {
                long op(int i) { long n = 0; for (Double x = 0d; x < 8 + (i & 7); x++) n++; return n; }
            };
            case "double_sum" -> new Shape() {
                long op(int i) { Double t = 0d; for (int k = 0; k < 8 + (i & 7); k++) t += k; return (long) (double) t; }
            };
            case "double_both" -> new Shape() {
                long op(int i) { Double t = 0d; for (Double x = 0d; x < 8 + (i & 7); x++) t += x; return (long) (double) t; }
            };
            case "merge_nested" -> new Shape() {
                long op(int i) { H h = (i & 3) == 0 ? new H(new P(i, 1)) : HELD; return h.p.a; }
            };
            case "merge_read_twice" -> new Shape() {
                long op(int i) { P p = (i & 3) == 0 ? NONE : new P(i, 1); if (p.a < 0) return 0; return p.b; }
            };
            case "merge_read_after_loop" -> new Shape() {
                long op(int i) { P p = (i & 3) == 0 ? NONE : new P(i, 1); long s = p.a; for (int k = 0; k < (i & 7); k++) s = s * 3 + k; return s + p.b; }
            };
            case "merge_read_after_new" -> new Shape() {
                long op(int i) { P p = (i & 3) == 0 ? NONE : new P(i, 1); published = new int[1]; return p.b; }
            };
            case "merge_two" -> new Shape() {
                long op(int i) { P p = (i & 3) == 0 ? NONE : new P(i, 1); P q = (p.a & 4) == 0 ? NONE : new P(i, 2); return p.b + q.b; }
            };
            case "own_objects_hash" -> new Shape() {
                String a = "x", b = "y";
                long op(int i) { return ownHash(a, b, i & 7); }
            };
            case "clone_of_fresh" -> new Shape() {
                long op(int i) { byte[] b = new byte[8]; for (int k = 0; k < 8; k++) b[k] = (byte) (i >> k); published = b.clone(); return i; }
            };
            case "unused_char_message" -> new Shape() {
                long op(int i) { char c = (char) ('a' + (i & 7)); check(i >= 0, "not a hex digit: " + c); return i; }
            };
            case "unused_int_message" -> new Shape() {
                long op(int i) { check(i >= 0, "not a hex digit: " + i); return i; }
            };
            case "unused_box_in_varargs" -> new Shape() {
                long op(int i) { verify(i >= 0, i); return i; }
            };
            case "own_bits" -> new Shape() {
                int n = 256;
                long op(int i) { Bits b = new Bits(n); b.set(i & 255); return b.get(7) ? 1 : 0; }
            };
            case "merge_then_check" -> new Shape() {
                int[] data = new int[8];
                long op(int i) { P p = (i & 3) == 0 ? NONE : new P(i & 7, 1); if (p.a < 0) return 0; return data[p.a] + p.b; }
            };
            case "merge_two_returns" -> new Shape() {
                long op(int i) {
                    P p = (i & 3) == 0 ? NONE : new P(i, 1);
                    if (p.a < 0) return 0;
                    P q = (i & 4) == 0 ? NONE : new P(i, 2);
                    published = new P(p.b, q.a < 0 ? 0 : q.b);
                    return i;
                }
            };
            case "box_in_varargs_loop" -> new Shape() {
                int limit = 2048;
                long op(int i) { long s = 0; for (int k = 0; k < 8; k++) { verify(i + k < limit, i + k); s += k; } return s; }
            };
            case "box_in_varargs_unproven" -> new Shape() {
                int limit = 2048;
                long op(int i) { verify(i < limit, i); return i; }
            };
            case "integer_counter" -> new Shape() {
                long op(int i) { long n = 0; for (Integer x = 1000; x < 1008 + (i & 7); x++) n++; return n; }
            };
            case "varargs_of_two" -> new Shape() {
                String a = "x", b = "y";
                long op(int i) { return lengths(a, b); }
            };
            case "varargs_of_three" -> new Shape() {
                String a = "x", b = "y";
                long op(int i) { return lengths(a, b, a); }
            };
            case "varargs_of_three_hashes" -> new Shape() {
                String a = "x", b = "y";
                long op(int i) { return hashes(a, b, a); }
            };
            case "merge_read_in_new" -> new Shape() {
                long op(int i) { P p = (i & 3) == 0 ? NONE : new P(i, 1); published = new P(p.b, 0); return i; }
            };
            case "merge_read_before_new" -> new Shape() {
                long op(int i) { P p = (i & 3) == 0 ? NONE : new P(i, 1); int b = p.b; published = new P(b, 0); return i; }
            };
            case "merge_tested_then_new" -> new Shape() {
                long op(int i) { P p = (i & 3) == 0 ? NONE : new P(i, 1); if (p.a < 0) return 0; published = new P(p.b, 0); return i; }
            };
            case "two_boxes_in_varargs" -> new Shape() {
                int limit = 2048;
                long op(int i) { verify(i < limit, i, limit); return i; }
            };
            case "box_then_array_read" -> new Shape() {
                int[] data = new int[2048];
                long op(int i) { verify(i < data.length, i); return data[i]; }
            };
            // ---- boxes in loops
            case "long_counter" -> new Fields() { long op(int i) {
                long n = 0; for (Long x = 1000L; x < 1008 + (i & 7); x++) n++; return n;
            } };
            case "counter_downwards" -> new Fields() { long op(int i) {
                long n = 0; for (Integer x = 1008 + (i & 7); x > 1000; x--) n++; return n;
            } };
            case "counter_plus_equals" -> new Fields() { long op(int i) {
                long n = 0; for (Integer x = 1000; x < 1008 + (i & 7); x += 1) n++; return n;
            } };
            case "counter_by_twos" -> new Fields() { long op(int i) {
                long n = 0; for (Integer x = 1000; x < 1016 + (i & 7); x += 2) n++; return n;
            } };
            case "counter_by_halves" -> new Fields() { long op(int i) {
                long n = 0; for (Double x = 0d; x < 4 + (i & 3); x += 0.5) n++; return n;
            } };
            case "box_halved_until_small" -> new Fields() { long op(int i) {
                long n = 0; Long x = 100000L + i; while (x > 1000) { x = x >> 1; n++; } return n;
            } };
            case "box_counts_turns" -> new Fields() { long op(int i) {
                Integer n = 1000; for (int k = 0; k < 8 + (i & 7); k++) n++; return n;
            } };
            case "box_counts_some_turns" -> new Fields() { long op(int i) {
                Integer n = 1000; for (int k = 0; k < 8 + (i & 7); k++) if ((k & 1) == 0) n++; return n;
            } };
            case "box_sums_some_turns" -> new Fields() { long op(int i) {
                Double t = 0d; for (int k = 0; k < 8 + (i & 7); k++) if ((k & 1) == 0) t += k; return (long) (double) t;
            } };
            case "integer_sum" -> new Fields() { long op(int i) {
                Integer t = 1000; for (int k = 0; k < 8 + (i & 7); k++) t += k; return t;
            } };
            case "long_sum" -> new Fields() { long op(int i) {
                Long t = 1000L; for (int k = 0; k < 8 + (i & 7); k++) t += k; return t;
            } };
            case "long_sum_of_an_array" -> new Fields() { long op(int i) {
                Long t = 1000L; for (int v : data) t += v; return t;
            } };
            case "double_sum_of_an_array" -> new Fields() { long op(int i) {
                Double t = 0d; for (int v : data) t += v; return (long) (double) t;
            } };
            case "two_box_sums" -> new Fields() { long op(int i) {
                Double s = 0d, t = 0d; for (int k = 0; k < 8 + (i & 7); k++) { s += k; t += i; } return (long) (s + t);
            } };
            case "box_sum_after_new" -> new Fields() { long op(int i) {
                Double t = 0d; for (int k = 0; k < 8 + (i & 7); k++) { published = new P(k, 0); t += k; } return (long) (double) t;
            } };
            case "box_sum_before_new" -> new Fields() { long op(int i) {
                Double t = 0d; for (int k = 0; k < 8 + (i & 7); k++) { t += k; published = new P(k, 0); } return (long) (double) t;
            } };
            case "box_sum_with_a_cold_branch" -> new Fields() { long op(int i) {
                Double t = 0d; for (int k = 0; k < 8 + (i & 7); k++) { if (k == limit) published = a; t += k; } return (long) (double) t;
            } };
            case "box_sum_read_after_new" -> new Fields() { long op(int i) {
                Double t = 0d; for (int k = 0; k < 8 + (i & 7); k++) t += k; published = new int[1]; return (long) (double) t;
            } };
            case "box_incremented_once" -> new Fields() { long op(int i) {
                Integer n = i; n++; return n;
            } };
            // ---- arrays that a loop walks
            case "varargs_of_one_hash" -> new Fields() { long op(int i) {
                return hashes(a);
            } };
            case "varargs_of_two_hashes" -> new Fields() { long op(int i) {
                return hashes(a, b);
            } };
            case "varargs_of_two_calls" -> new Fields() { long op(int i) {
                return noises(i, 1);
            } };
            case "varargs_of_three_calls" -> new Fields() { long op(int i) {
                return noises(i, 1, 2);
            } };
            case "varargs_of_two_equals" -> new Fields() { long op(int i) {
                return matches(a, b, c);
            } };
            case "varargs_of_three_equals" -> new Fields() { long op(int i) {
                return matches(a, b, c, b);
            } };
            case "varargs_of_two_loops" -> new Fields() { long op(int i) {
                return bitCounts(i, 5);
            } };
            case "varargs_of_three_loops" -> new Fields() { long op(int i) {
                return bitCounts(i, 5, 9);
            } };
            case "varargs_of_three_boxes" -> new Fields() { long op(int i) {
                return ownHash(i & 7, 1, 2);
            } };
            case "own_hash_of_two" -> new Fields() { long op(int i) {
                return ownHash(a, i & 7);
            } };
            case "varargs_of_three_initials" -> new Fields() { long op(int i) {
                return initials(a, b, c);
            } };
            // ---- clones
            case "clone_of_literal_3" -> new Fields() { long op(int i) {
                int[] v = {i, 1, 2}; published = v.clone(); return i;
            } };
            case "clone_of_literal_8" -> new Fields() { long op(int i) {
                int[] v = {i, 1, 2, 3, 4, 5, 6, 7}; published = v.clone(); return i;
            } };
            case "clone_of_literal_9" -> new Fields() { long op(int i) {
                int[] v = {i, 1, 2, 3, 4, 5, 6, 7, 8}; published = v.clone(); return i;
            } };
            case "clone_of_filled_3" -> new Fields() { long op(int i) {
                int[] v = new int[3]; for (int k = 0; k < 3; k++) v[k] = i >> k; published = v.clone(); return i;
            } };
            case "clone_of_filled_4" -> new Fields() { long op(int i) {
                int[] v = new int[4]; for (int k = 0; k < 4; k++) v[k] = i >> k; published = v.clone(); return i;
            } };
            case "clone_of_filled_16" -> new Fields() { long op(int i) {
                int[] v = new int[16]; for (int k = 0; k < 16; k++) v[k] = i >> k; published = v.clone(); return i;
            } };
            case "clone_of_filled_is_read" -> new Fields() { long op(int i) {
                int[] v = new int[8]; for (int k = 0; k < 8; k++) v[k] = i >> k; return v.clone()[2];
            } };
            case "clone_of_12_is_read" -> new Fields() { long op(int i) {
                int[] v = {i, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}; return v.clone()[0];
            } };
            case "clone_of_3_bytes" -> new Fields() { long op(int i) {
                byte[] v = {(byte) i, 1, 2}; published = v.clone(); return i;
            } };
            case "clone_of_3_references" -> new Fields() { long op(int i) {
                String[] v = {a, b, c}; published = v.clone(); return i;
            } };
            case "filled_then_copied_by_a_loop" -> new Fields() { long op(int i) {
                int[] v = new int[8]; for (int k = 0; k < 8; k++) v[k] = i >> k; int[] w = new int[8]; for (int k = 0; k < 8; k++) w[k] = v[k]; published = w; return i;
            } };
            case "filled_then_read" -> new Fields() { long op(int i) {
                int[] v = new int[8]; for (int k = 0; k < 8; k++) v[k] = i >> k; return v[2] + v[7];
            } };
            case "filled_then_read_after_a_call" -> new Fields() { long op(int i) {
                int[] v = new int[8]; for (int k = 0; k < 8; k++) v[k] = i >> k; return noiseNoInline(i) + v[2];
            } };
            case "filled_then_read_after_new" -> new Fields() { long op(int i) {
                int[] v = new int[8]; for (int k = 0; k < 8; k++) v[k] = i >> k; published = new P(i, 0); return v[2];
            } };
            case "filled_3_then_read_after_a_call" -> new Fields() { long op(int i) {
                int[] v = new int[3]; for (int k = 0; k < 3; k++) v[k] = i >> k; return noiseNoInline(i) + v[2];
            } };
            case "filled_4_then_read_after_a_call" -> new Fields() { long op(int i) {
                int[] v = new int[4]; for (int k = 0; k < 4; k++) v[k] = i >> k; return noiseNoInline(i) + v[2];
            } };
            // ---- merges
            case "merge_of_two_holders" -> new Fields() { long op(int i) {
                H h = (i & 3) == 0 ? new H(new P(i, 1)) : new H(NONE); return h.p.a;
            } };
            case "merge_of_holder_and_null" -> new Fields() { long op(int i) {
                H h = (i & 3) == 0 ? new H(new P(i, 1)) : null; return h == null ? 0 : h.p.a;
            } };
            case "merge_holds_an_unread_object" -> new Fields() { long op(int i) {
                Tagged t = (i & 3) == 0 ? new Tagged(i, new P(i, 1)) : UNTAGGED; return t.tag;
            } };
            case "merge_holds_an_earlier_object" -> new Fields() { long op(int i) {
                P p = new P(i, 1); H h = (i & 3) == 0 ? new H(p) : HELD; return h.p.a + p.b;
            } };
            case "merge_holds_a_box" -> new Fields() { long op(int i) {
                Tagged t = (i & 3) == 0 ? new Tagged(i, 1000 + i) : UNTAGGED; return (Integer) t.held;
            } };
            case "merge_read_in_new_of_another_class" -> new Fields() { long op(int i) {
                P p = (i & 3) == 0 ? NONE : new P(i, 1); published = new Tagged(p.b, null); return i;
            } };
            case "merge_read_in_a_literal" -> new Fields() { long op(int i) {
                P p = (i & 3) == 0 ? NONE : new P(i, 1); published = new int[] {p.b}; return i;
            } };
            case "merge_read_in_a_local_new" -> new Fields() { long op(int i) {
                P p = (i & 3) == 0 ? NONE : new P(i, 1); P q = new P(p.b, p.a); return q.a + q.b;
            } };
            case "merge_read_after_new_of_its_class" -> new Fields() { long op(int i) {
                P p = (i & 3) == 0 ? NONE : new P(i, 1); published = new P(i, 0); return p.b;
            } };
            case "merge_read_after_new_of_another_class" -> new Fields() { long op(int i) {
                P p = (i & 3) == 0 ? NONE : new P(i, 1); published = new Tagged(i, null); return p.b;
            } };
            case "merge_read_for_a_factory" -> new Fields() { long op(int i) {
                P p = (i & 3) == 0 ? NONE : new P(i, 1); published = pair(p.b); return i;
            } };
            case "merge_read_in_a_method" -> new Fields() { long op(int i) {
                P p = (i & 3) == 0 ? NONE : new P(i, 1); published = swapped(p); return i;
            } };
            case "merge_of_two_fresh_read_in_new" -> new Fields() { long op(int i) {
                P p = (i & 3) == 0 ? new P(1, i) : new P(i, 1); published = new P(p.b, 0); return i;
            } };
            // ---- lambdas that a loop calls
            case "factory_lambda_in_a_while" -> new Fields() { long op(int i) {
                var step = lowered(1 + (i & 7)); int left = 100, n = 0; while (left > 0) { left = step.applyAsInt(left); n++; } return n;
            } };
            case "factory_lambda_in_a_for" -> new Fields() { long op(int i) {
                var step = lowered(1 + (i & 7)); int left = 100; for (int k = 0; k < 8 + (i & 7); k++) left = step.applyAsInt(left); return left;
            } };
            case "local_lambda_in_a_while" -> new Fields() { long op(int i) {
                int by = 1 + (i & 7), left = 100, n = 0; java.util.function.IntUnaryOperator step = v -> v - by;
                while (left > 0) { left = step.applyAsInt(left); n++; } return n;
            } };
            // ---- second cases
            case "varargs_of_one_call" -> new Fields() { long op(int i) {
                return noises(i);
            } };
            case "box_keeps_the_largest" -> new Fields() { long op(int i) {
                Double best = 0d; for (int k = 0; k < 8 + (i & 7); k++) if ((k * 5 & 7) > best) best = (double) (k * 5 & 7); return (long) (double) best;
            } };
            case "box_sum_in_nested_loops" -> new Fields() { long op(int i) {
                Double t = 0d; for (int k = 0; k < 2 + (i & 3); k++) for (int m = 0; m < 2 + (i & 1); m++) t += m; return (long) (double) t;
            } };
            case "box_sum_in_a_while" -> new Fields() { long op(int i) {
                Long t = 1000L; for (int left = 1024 + i; left != 0; left >>= 1) t += left; return t;
            } };
            case "merge_holds_an_array" -> new Fields() { long op(int i) {
                Tagged t = (i & 3) == 0 ? new Tagged(i, new int[] {i, 1}) : WITH_ARRAY; return ((int[]) t.held)[0];
            } };
            case "filled_then_summed" -> new Fields() { long op(int i) {
                int[] v = new int[8]; for (int k = 0; k < 8; k++) v[k] = i >> k; long s = 0; for (int x : v) s += x; return s;
            } };
            default -> null;
        };
    }
}
