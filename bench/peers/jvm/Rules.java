import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Twins of tests/models/rules.lua: a small case for each of the optimiser's rules.
 *  Lambdas capture a long, as a Lua integer has 64 bits. */
public final class Rules implements Harness.Suite {
    static Object sink;
    static int eight = 8;
    static Holder shared = new Holder(null);
    static Shape[] shapes = { new Square(1), new Circle(1), new Triangle(1) };
    static HashMap<Integer, Integer> hashMap = new HashMap<>();
    @SuppressWarnings("unchecked")
    static Iterable<Integer>[] iterables = new Iterable[3];

    static {
        List<Integer> list = new ArrayList<>();
        for (int v = 0; v < 8; v++) { list.add(v); hashMap.put(v, v); }
        iterables[0] = list;
        iterables[1] = List.copyOf(list);
        iterables[2] = new Counting();
        shared.second = new Point(1);
    }

    static final class NoFields { }
    static final class OneInt { int a; }
    static final class TwoInts { int a; int b; }
    static final class ThreeInts { int a; int b; int c; }
    static final class TwoRefs { Object a; Object b; }
    static final class LongAndInt { long a; int b; }
    static final class LongAndRef { long a; Object b; }
    static final class MixedFields { byte a; long b; byte c; short d; }

    static final class Point {
        int x, y = 1;
        Point(int x) { this.x = x; }
        int getX() { return x; }
        long sumNoInline() { return x + y; }
    }
    static final class Holder { Point first, second; Holder(Point first) { this.first = first; } }
    static final class Node { Node next; int value; Node(Node n, int v) { next = n; value = v; } }

    interface Shape { long area(); long measure(Point p); Point corner(int t); }
    record Square(int side) implements Shape {
        public long area() { return side * 2; }
        public long measure(Point p) { return p.x + side; }
        public Point corner(int t) { return new Point(t + side); }
    }
    record Circle(int side) implements Shape {
        public long area() { return side * 3; }
        public long measure(Point p) { return p.x + side; }
        public Point corner(int t) { return new Point(t + side); }
    }
    record Triangle(int side) implements Shape {
        public long area() { return side * 4; }
        public long measure(Point p) { return p.x + side; }
        public Point corner(int t) { return new Point(t + side); }
    }

    static final class Counting implements Iterable<Integer> {
        public Iterator<Integer> iterator() { return new Counter(); }
    }
    static final class Counter implements Iterator<Integer> {
        int at;
        public boolean hasNext() { return at < 8; }
        public Integer next() { return at++; }
    }
    record Wrapping(Iterator<Integer> inner) implements Iterator<Integer> {
        public boolean hasNext() { return inner.hasNext(); }
        public Integer next() { return inner.next(); }
    }

    static long apply(IntUnaryOperator f) { return f.applyAsInt(1); }
    static long applyNoInline(IntUnaryOperator f) { return f.applyAsInt(1); }
    static IntUnaryOperator adder(long wide) { return x -> x + (int) wide; }
    static int noiseNoInline(int t) { return t & 1; }
    static Point makeNoInline(int t) { return new Point(t); }
    static long read(Point p) { return p.x * 3 + p.y * 5 + 1; }
    static long readNoInline(Point p) { return p.x * 3 + p.y * 5 + 1; }
    static long work(int t) { Point p = new Point(t); return noiseNoInline(t) + p.x; }
    static long workNoInline(int t) { Point p = new Point(t); return noiseNoInline(t) + p.x; }
    static long scratch(int length, int t) { int[] a = new int[length]; a[0] = t; return noiseNoInline(t) + a[0]; }
    static long descend(Point p, int left) { return left == 0 ? p.x : descend(p, left - 1) + p.y; }
    static long repeated(Point p) { long sum = 0; for (int i = 0; i < eight; i++) sum += p.x; return sum; }

    static long nest1(Point p) { return p.x + p.y; }
    static long nest2(Point p) { return nest1(p) + p.y; }
    static long nest3(Point p) { return nest2(p) + p.y; }
    static long nest4(Point p) { return nest3(p) + p.y; }
    static long nest5(Point p) { return nest4(p) + p.y; }
    static long nest6(Point p) { return nest5(p) + p.y; }
    static long nest7(Point p) { return nest6(p) + p.y; }
    static long nest8(Point p) { return nest7(p) + p.y; }
    static long nest9(Point p) { return nest8(p) + p.y; }
    static long nest10(Point p) { return nest9(p) + p.y; }
    static long nest11(Point p) { return nest10(p) + p.y; }
    static long nest12(Point p) { return nest11(p) + p.y; }
    static long nest13(Point p) { return nest12(p) + p.y; }
    static long nest14(Point p) { return nest13(p) + p.y; }
    static long nest15(Point p) { return nest14(p) + p.y; }
    static long nest16(Point p) { return nest15(p) + p.y; }
    static long nest17(Point p) { return nest16(p) + p.y; }
    static long nest18(Point p) { return nest17(p) + p.y; }
    static long nest19(Point p) { return nest18(p) + p.y; }
    static long nest20(Point p) { return nest19(p) + p.y; }
    static long nest21(Point p) { return nest20(p) + p.y; }
    static long nest22(Point p) { return nest21(p) + p.y; }

    static long medium(Point p) {
        long sum = 0;
        sum = sum * 3 + p.x * 2 + p.y; sum = sum * 3 + p.x * 3 + p.y;
        sum = sum * 3 + p.x * 4 + p.y; sum = sum * 3 + p.x * 5 + p.y;
        return sum;
    }
    static long large(Point p) {
        long sum = 0;
        sum = sum * 3 + p.x * 2 + p.y; sum = sum * 3 + p.x * 3 + p.y;
        sum = sum * 3 + p.x * 4 + p.y; sum = sum * 3 + p.x * 5 + p.y;
        sum = sum * 3 + p.x * 6 + p.y; sum = sum * 3 + p.x * 7 + p.y;
        sum = sum * 3 + p.x * 8 + p.y; sum = sum * 3 + p.x * 9 + p.y;
        sum = sum * 3 + p.x * 10 + p.y; sum = sum * 3 + p.x * 11 + p.y;
        sum = sum * 3 + p.x * 12 + p.y; sum = sum * 3 + p.x * 13 + p.y;
        sum = sum * 3 + p.x * 14 + p.y; sum = sum * 3 + p.x * 15 + p.y;
        sum = sum * 3 + p.x * 16 + p.y; sum = sum * 3 + p.x * 17 + p.y;
        return sum;
    }
    static long huge(Point p) {
        long sum = 0;
        sum = sum * 3 + p.x * 2 + p.y; sum = sum * 3 + p.x * 3 + p.y;
        sum = sum * 3 + p.x * 4 + p.y; sum = sum * 3 + p.x * 5 + p.y;
        sum = sum * 3 + p.x * 6 + p.y; sum = sum * 3 + p.x * 7 + p.y;
        sum = sum * 3 + p.x * 8 + p.y; sum = sum * 3 + p.x * 9 + p.y;
        sum = sum * 3 + p.x * 10 + p.y; sum = sum * 3 + p.x * 11 + p.y;
        sum = sum * 3 + p.x * 12 + p.y; sum = sum * 3 + p.x * 13 + p.y;
        sum = sum * 3 + p.x * 14 + p.y; sum = sum * 3 + p.x * 15 + p.y;
        sum = sum * 3 + p.x * 16 + p.y; sum = sum * 3 + p.x * 17 + p.y;
        sum = sum * 3 + p.x * 18 + p.y; sum = sum * 3 + p.x * 19 + p.y;
        sum = sum * 3 + p.x * 20 + p.y; sum = sum * 3 + p.x * 21 + p.y;
        sum = sum * 3 + p.x * 22 + p.y; sum = sum * 3 + p.x * 23 + p.y;
        sum = sum * 3 + p.x * 24 + p.y; sum = sum * 3 + p.x * 25 + p.y;
        sum = sum * 3 + p.x * 26 + p.y; sum = sum * 3 + p.x * 27 + p.y;
        sum = sum * 3 + p.x * 28 + p.y; sum = sum * 3 + p.x * 29 + p.y;
        sum = sum * 3 + p.x * 30 + p.y; sum = sum * 3 + p.x * 31 + p.y;
        sum = sum * 3 + p.x * 32 + p.y; sum = sum * 3 + p.x * 33 + p.y;
        sum = sum * 3 + p.x * 34 + p.y; sum = sum * 3 + p.x * 35 + p.y;
        sum = sum * 3 + p.x * 36 + p.y; sum = sum * 3 + p.x * 37 + p.y;
        sum = sum * 3 + p.x * 38 + p.y; sum = sum * 3 + p.x * 39 + p.y;
        sum = sum * 3 + p.x * 40 + p.y; sum = sum * 3 + p.x * 41 + p.y;
        sum = sum * 3 + p.x * 42 + p.y; sum = sum * 3 + p.x * 43 + p.y;
        sum = sum * 3 + p.x * 44 + p.y; sum = sum * 3 + p.x * 45 + p.y;
        sum = sum * 3 + p.x * 46 + p.y; sum = sum * 3 + p.x * 47 + p.y;
        sum = sum * 3 + p.x * 48 + p.y; sum = sum * 3 + p.x * 49 + p.y;
        sum = sum * 3 + p.x * 50 + p.y; sum = sum * 3 + p.x * 51 + p.y;
        sum = sum * 3 + p.x * 52 + p.y; sum = sum * 3 + p.x * 53 + p.y;
        sum = sum * 3 + p.x * 54 + p.y; sum = sum * 3 + p.x * 55 + p.y;
        sum = sum * 3 + p.x * 56 + p.y; sum = sum * 3 + p.x * 57 + p.y;
        sum = sum * 3 + p.x * 58 + p.y; sum = sum * 3 + p.x * 59 + p.y;
        sum = sum * 3 + p.x * 60 + p.y; sum = sum * 3 + p.x * 61 + p.y;
        sum = sum * 3 + p.x * 62 + p.y; sum = sum * 3 + p.x * 63 + p.y;
        sum = sum * 3 + p.x * 64 + p.y; sum = sum * 3 + p.x * 65 + p.y;
        return sum;
    }

    @Override
    public Harness.Case create(String name, int size) {
        return switch (name) {
            case "no_fields" -> new Harness.Case() { long op(int t) {
                sink = new NoFields();
                return 0;
            } };
            case "one_int" -> new Harness.Case() { long op(int t) {
                sink = new OneInt();
                return 0;
            } };
            case "two_ints" -> new Harness.Case() { long op(int t) {
                sink = new TwoInts();
                return 0;
            } };
            case "three_ints" -> new Harness.Case() { long op(int t) {
                sink = new ThreeInts();
                return 0;
            } };
            case "two_refs" -> new Harness.Case() { long op(int t) {
                sink = new TwoRefs();
                return 0;
            } };
            case "long_and_int" -> new Harness.Case() { long op(int t) {
                sink = new LongAndInt();
                return 0;
            } };
            case "long_and_ref" -> new Harness.Case() { long op(int t) {
                sink = new LongAndRef();
                return 0;
            } };
            case "mixed_fields" -> new Harness.Case() { long op(int t) {
                sink = new MixedFields();
                return 0;
            } };
            case "no_ints" -> new Harness.Case() { long op(int t) {
                sink = new int[0];
                return 0;
            } };
            case "five_bytes" -> new Harness.Case() { long op(int t) {
                sink = new byte[5];
                return 0;
            } };
            case "three_refs" -> new Harness.Case() { long op(int t) {
                sink = new Point[3];
                return 0;
            } };
            case "local_object" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return p.x + noiseNoInline(t) + p.y;
            } };
            case "stored_in_static" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                sink = p;
                return p.x;
            } };
            case "stored_in_shared_object" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                shared.first = p;
                return p.x;
            } };
            case "stored_then_cleared" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                sink = p;
                noiseNoInline(t);
                sink = null;
                return p.x;
            } };
            case "returned_by_a_call" -> new Harness.Case() { long op(int t) {
                return makeNoInline(t).x;
            } };
            case "passed_to_a_call" -> new Harness.Case() { long op(int t) {
                return readNoInline(new Point(t));
            } };
            case "receiver_of_a_call" -> new Harness.Case() { long op(int t) {
                return new Point(t).sumNoInline();
            } };
            case "passed_to_an_inlined_call" -> new Harness.Case() { long op(int t) {
                return read(new Point(t));
            } };
            case "compared" -> new Harness.Case() { long op(int t) {
                Point a = new Point(t), b = new Point(t + 1);
                noiseNoInline(t);
                return a == b || a == shared.first ? 0 : a.x + b.x;
            } };
            case "escapes_every_other_time" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                if (t % 2 == 0) sink = p;
                return p.x;
            } };
            case "escapes_rarely" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                if (t == 1000) sink = p;
                return p.x;
            } };
            case "escapes_on_an_untaken_branch" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                if (t < 0) sink = p;
                return p.x;
            } };
            case "passed_on_an_untaken_branch" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                if (t < 0) return readNoInline(p);
                return p.x;
            } };
            case "made_on_a_rare_branch" -> new Harness.Case() { long op(int t) {
                if (t % 16 != 0) return 0;
                Point p = new Point(t);
                return noiseNoInline(t) + p.x;
            } };
            case "one_of_two_escapes" -> new Harness.Case() { long op(int t) {
                Point a = new Point(t), b = new Point(t + 1);
                sink = a;
                return noiseNoInline(t) + a.x + b.x;
            } };
            case "made_in_a_loop" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int i = 0; i < eight; i++) { Point p = new Point(t + i); sum += noiseNoInline(i) + p.x; }
                return sum;
            } };
            case "read_at_once_in_a_loop" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int i = 0; i < eight; i++) sum += new Point(t + i).x;
                return sum;
            } };
            case "made_in_a_loop_of_two" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int i = 0; i < 2; i++) { Point p = new Point(t + i); sum += noiseNoInline(i) + p.x; }
                return sum;
            } };
            case "made_before_a_loop" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                for (int i = 0; i < eight; i++) p.x += i;
                return p.x;
            } };
            case "made_after_a_loop" -> new Harness.Case() { long op(int t) {
                int sum = 0;
                for (int i = 0; i < eight; i++) sum += i;
                Point p = new Point(sum);
                return noiseNoInline(t) + p.x;
            } };
            case "made_on_leaving_a_loop" -> new Harness.Case() { long op(int t) {
                for (int i = 0; i < eight; i++) if (i == 5) { Point p = new Point(t); return noiseNoInline(t) + p.x; }
                return 0;
            } };
            case "loop_body_in_a_call" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int i = 0; i < eight; i++) sum += workNoInline(t + i);
                return sum;
            } };
            case "loop_body_inlined" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int i = 0; i < eight; i++) sum += work(t + i);
                return sum;
            } };
            case "carried_round_a_loop" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                for (int i = 0; i < eight; i++) p = new Point(p.x + i);
                return p.x;
            } };
            case "carried_round_a_loop_of_three" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                for (int i = 0; i < 3; i++) p = new Point(p.x + i);
                return p.x;
            } };
            case "carried_round_a_loop_of_four" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                for (int i = 0; i < 4; i++) p = new Point(p.x + i);
                return p.x;
            } };
            case "carried_round_a_loop_of_eight" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                for (int i = 0; i < 8; i++) p = new Point(p.x + i);
                return p.x;
            } };
            case "carried_round_a_loop_of_sixteen" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                for (int i = 0; i < 16; i++) p = new Point(p.x + i);
                return p.x;
            } };
            case "previous_turn_is_read" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                Point previous = null;
                for (int i = 0; i < eight; i++) { Point p = new Point(t + i); if (previous != null) sum += previous.x; previous = p; }
                return sum;
            } };
            case "ints_2" -> new Harness.Case() { long op(int t) {
                int[] a = new int[2];
                a[0] = t;
                a[1] = t + 1;
                return noiseNoInline(t) + a[0] + a[1];
            } };
            case "ints_64" -> new Harness.Case() { long op(int t) {
                int[] a = new int[64];
                a[0] = t;
                a[1] = t + 1;
                return noiseNoInline(t) + a[0] + a[1];
            } };
            case "ints_65" -> new Harness.Case() { long op(int t) {
                int[] a = new int[65];
                a[0] = t;
                a[1] = t + 1;
                return noiseNoInline(t) + a[0] + a[1];
            } };
            case "ints_128" -> new Harness.Case() { long op(int t) {
                int[] a = new int[128];
                a[0] = t;
                a[1] = t + 1;
                return noiseNoInline(t) + a[0] + a[1];
            } };
            case "ints_129" -> new Harness.Case() { long op(int t) {
                int[] a = new int[129];
                a[0] = t;
                a[1] = t + 1;
                return noiseNoInline(t) + a[0] + a[1];
            } };
            case "long_array_read_back" -> new Harness.Case() { long op(int t) {
                int[] a = new int[1000];
                a[3] = t;
                return a[3];
            } };
            case "variable_index" -> new Harness.Case() { long op(int t) {
                int[] a = new int[4];
                a[t & 3] = t;
                return a[0] + a[1];
            } };
            case "variable_index_read" -> new Harness.Case() { long op(int t) {
                int[] a = new int[4];
                a[0] = t;
                a[1] = 1;
                return a[t & 3];
            } };
            case "variable_length" -> new Harness.Case() { long op(int t) {
                int[] a = new int[eight];
                a[0] = t;
                return noiseNoInline(t) + a[0];
            } };
            case "length_is_an_argument" -> new Harness.Case() { long op(int t) {
                return scratch(4, t);
            } };
            case "looped_over_1" -> new Harness.Case() { long op(int t) {
                int[] a = new int[1];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_2" -> new Harness.Case() { long op(int t) {
                int[] a = new int[2];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_3" -> new Harness.Case() { long op(int t) {
                int[] a = new int[3];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_4" -> new Harness.Case() { long op(int t) {
                int[] a = new int[4];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_8" -> new Harness.Case() { long op(int t) {
                int[] a = new int[8];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_16" -> new Harness.Case() { long op(int t) {
                int[] a = new int[16];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_32" -> new Harness.Case() { long op(int t) {
                int[] a = new int[32];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_20" -> new Harness.Case() { long op(int t) {
                int[] a = new int[20];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_24" -> new Harness.Case() { long op(int t) {
                int[] a = new int[24];
                for (int i = 0; i < a.length; i++) a[i] = t + i;
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_2_with_a_call" -> new Harness.Case() { long op(int t) {
                int[] a = new int[2];
                for (int i = 0; i < a.length; i++) a[i] = noiseNoInline(t + i);
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_4_with_a_call" -> new Harness.Case() { long op(int t) {
                int[] a = new int[4];
                for (int i = 0; i < a.length; i++) a[i] = noiseNoInline(t + i);
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "looped_over_8_with_a_call" -> new Harness.Case() { long op(int t) {
                int[] a = new int[8];
                for (int i = 0; i < a.length; i++) a[i] = noiseNoInline(t + i);
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i];
                return sum;
            } };
            case "iterated_over_3" -> new Harness.Case() { long op(int t) {
                int[] a = { t, 1, 2 };
                long sum = 0;
                for (int v : a) sum += v;
                return sum;
            } };
            case "objects_looped_over_4" -> new Harness.Case() { long op(int t) {
                Point[] a = new Point[4];
                for (int i = 0; i < a.length; i++) a[i] = new Point(t + i);
                long sum = 0;
                for (int i = 0; i < a.length; i++) sum += a[i].x;
                return sum;
            } };
            case "array_in_a_loop" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int i = 0; i < eight; i++) { int[] a = new int[2]; a[0] = i; sum += noiseNoInline(t) + a[0]; }
                return sum;
            } };
            case "held_by_an_object" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(new Point(t));
                return noiseNoInline(t) + h.first.x;
            } };
            case "held_and_read_at_once" -> new Harness.Case() { long op(int t) {
                return new Holder(new Point(t)).first.x;
            } };
            case "held_by_an_array" -> new Harness.Case() { long op(int t) {
                Point[] a = new Point[2];
                a[0] = new Point(t);
                a[1] = new Point(1);
                return noiseNoInline(t) + a[0].x + a[1].x;
            } };
            case "held_three_deep" -> new Harness.Case() { long op(int t) {
                Node n = new Node(new Node(new Node(null, t), 0), 0);
                return noiseNoInline(t) + n.next.next.value;
            } };
            case "held_by_one_that_escapes" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(new Point(t));
                sink = h;
                return h.first.x;
            } };
            case "held_one_escapes" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(new Point(t));
                noiseNoInline(t);
                sink = h.first;
                return h.first.x;
            } };
            case "held_at_a_variable_index" -> new Harness.Case() { long op(int t) {
                Point[] a = new Point[2];
                Point p = new Point(t);
                a[t & 1] = p;
                return a[0] != null ? p.x : 0;
            } };
            case "holds_a_shared_object" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(shared.second);
                return noiseNoInline(t) + readNoInline(h.first);
            } };
            case "cycle" -> new Harness.Case() { long op(int t) {
                Node a = new Node(null, t), b = new Node(null, 1);
                a.next = b;
                b.next = a;
                return noiseNoInline(t) + a.next.value + b.next.value;
            } };
            case "points_at_itself" -> new Harness.Case() { long op(int t) {
                Node a = new Node(null, t);
                a.next = a;
                return noiseNoInline(t) + a.next.value;
            } };
            case "turns_in_one_field" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(new Point(t));
                long x = noiseNoInline(t) + h.first.x;
                h.first = new Point(t + 1);
                return noiseNoInline(t) + x + h.first.x;
            } };
            case "field_replaced_on_a_branch" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(new Point(t));
                if (t % 2 == 0) h.first = new Point(t + 1);
                return noiseNoInline(t) + h.first.x;
            } };
            case "field_replaced_and_read_at_once" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(new Point(t));
                if (t % 2 == 0) h.first = new Point(t + 1);
                return h.first.x;
            } };
            case "field_set_on_each_branch" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(null);
                if (t % 2 == 0) h.first = new Point(t); else h.first = new Point(1);
                return h.first.x;
            } };
            case "field_replaced_and_read_later" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(new Point(t));
                if (t % 2 == 0) h.first = new Point(t + 1);
                noiseNoInline(t);
                return h.first.x;
            } };
            case "field_set_later" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(null);
                noiseNoInline(t);
                h.first = new Point(t);
                return noiseNoInline(t) + h.first.x;
            } };
            case "field_set_on_a_branch" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(null);
                if (t % 2 == 0) h.first = new Point(t);
                noiseNoInline(t);
                return h.first != null ? h.first.x : 0;
            } };
            case "field_replaced_in_a_loop" -> new Harness.Case() { long op(int t) {
                Holder h = new Holder(new Point(t));
                for (int i = 0; i < eight; i++) h.first = new Point(h.first.x + i);
                return h.first.x;
            } };
            case "merged_and_read" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return p.x;
            } };
            case "merged_and_read_later" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return noiseNoInline(t) + p.x;
            } };
            case "merged_and_written" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                p.y = t;
                return noiseNoInline(t) + p.x + p.y;
            } };
            case "merged_and_passed_inline" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return read(p);
            } };
            case "merged_and_passed_on" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return readNoInline(p);
            } };
            case "merged_and_compared" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return p == shared.second ? 0 : p.x;
            } };
            case "merged_with_null" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : null;
                noiseNoInline(t);
                return p != null ? p.x : 0;
            } };
            case "merged_with_a_shared_object" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : shared.second;
                return noiseNoInline(t) + p.x;
            } };
            case "merged_with_one_that_escapes" -> new Harness.Case() { long op(int t) {
                Point kept = new Point(1);
                sink = kept;
                Point p = t % 2 == 0 ? new Point(t) : kept;
                return noiseNoInline(t) + p.x;
            } };
            case "replaced_on_a_branch" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                if (t % 2 == 0) p = new Point(1);
                return noiseNoInline(t) + p.x;
            } };
            case "replaced_on_an_untaken_branch" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                if (t < 0) p = new Point(1);
                return noiseNoInline(t) + p.x;
            } };
            case "one_of_two_is_chosen" -> new Harness.Case() { long op(int t) {
                Point a = new Point(t), b = new Point(1);
                Point p = t % 2 == 0 ? a : b;
                return noiseNoInline(t) + p.x + a.y + b.y;
            } };
            case "three_are_merged" -> new Harness.Case() { long op(int t) {
                Point p = t % 4 == 0 ? new Point(t) : t % 4 == 1 ? new Point(1) : new Point(2);
                return noiseNoInline(t) + p.x;
            } };
            case "merged_twice" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                noiseNoInline(p.x);
                if (t % 4 < 2) p = new Point(2);
                return noiseNoInline(t) + p.x;
            } };
            case "merged_and_held" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                Holder h = new Holder(p);
                return noiseNoInline(t) + h.first.x;
            } };
            case "null_merge_read_at_once" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : null;
                return p != null ? p.x : 0;
            } };
            case "shared_merge_read_at_once" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : shared.second;
                return p.x + p.y;
            } };
            case "replaced_and_read_at_once" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                if (t % 2 == 0) p = new Point(1);
                return p.x + noiseNoInline(t);
            } };
            case "chosen_and_read_at_once" -> new Harness.Case() { long op(int t) {
                Point a = new Point(t), b = new Point(1);
                noiseNoInline(t);
                Point p = t % 2 == 0 ? a : b;
                return p.x + a.y + b.y;
            } };
            case "three_merged_and_read_at_once" -> new Harness.Case() { long op(int t) {
                Point p = t % 4 == 0 ? new Point(t) : t % 4 == 1 ? new Point(1) : new Point(2);
                return p.x;
            } };
            case "merged_twice_and_read_at_once" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                if (t % 4 < 2) p = new Point(2);
                return p.x;
            } };
            case "merged_and_read_before_a_call" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return noiseNoInline(p.x);
            } };
            case "merged_and_read_after_a_store" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                shared.first = null;
                return p.x;
            } };
            case "merged_and_read_after_a_like_store" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                shared.second.x = 1;
                return p.x;
            } };
            case "merged_and_read_in_a_loop" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return repeated(p);
            } };
            case "merged_and_read_on_a_branch" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return t % 4 < 2 ? p.x : p.y;
            } };
            case "merged_inside_a_loop" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int i = 0; i < eight; i++) {
                    Point p = i % 2 == 0 ? new Point(t) : new Point(i);
                    sum += p.x;
                }
                return sum;
            } };
            case "merged_held_and_read_at_once" -> new Harness.Case() { long op(int t) {
                Point p = t % 2 == 0 ? new Point(t) : new Point(1);
                return new Holder(p).first.x;
            } };
            case "arrays_are_merged" -> new Harness.Case() { long op(int t) {
                int[] a;
                if (t % 2 == 0) { a = new int[2]; a[0] = t; } else a = new int[2];
                return noiseNoInline(t) + a[0];
            } };
            case "two_classes_are_merged" -> new Harness.Case() { long op(int t) {
                Shape shape = t % 2 == 0 ? (Shape)new Square(t) : new Circle(t);
                return shape.area();
            } };
            case "fresh_receiver" -> new Harness.Case() { long op(int t) {
                Shape shape = new Square(t);
                return shape.area();
            } };
            case "argument_to_one_receiver" -> new Harness.Case() { long op(int t) {
                return shapes[0].measure(new Point(t));
            } };
            case "result_of_one_receiver" -> new Harness.Case() { long op(int t) {
                return shapes[0].corner(t).x;
            } };
            case "argument_to_two_receivers" -> new Harness.Case() { long op(int t) {
                return shapes[t % 2].measure(new Point(t));
            } };
            case "result_of_two_receivers" -> new Harness.Case() { long op(int t) {
                return shapes[t % 2].corner(t).x;
            } };
            case "argument_to_three_receivers" -> new Harness.Case() { long op(int t) {
                return shapes[t % 16 % 3].measure(new Point(t));
            } };
            case "result_of_three_receivers" -> new Harness.Case() { long op(int t) {
                return shapes[t % 16 % 3].corner(t).x;
            } };
            case "argument_to_three_receivers_one_dominant" -> new Harness.Case() { long op(int t) {
                return shapes[t % 64 < 2 ? 1 + t % 2 : 0].measure(new Point(t));
            } };
            case "result_of_three_receivers_one_dominant" -> new Harness.Case() { long op(int t) {
                return shapes[t % 64 < 2 ? 1 + t % 2 : 0].corner(t).x;
            } };
            case "passed_1_time_in_2" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 2 == 0 ? read(p) : p.x;
            } };
            case "passed_1_time_in_16" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 16 == 0 ? read(p) : p.x;
            } };
            case "passed_1_time_in_64" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 64 == 0 ? read(p) : p.x;
            } };
            case "passed_1_time_in_128" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 128 == 0 ? read(p) : p.x;
            } };
            case "passed_1_time_in_1024" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 1024 == 0 ? read(p) : p.x;
            } };
            case "passed_rarely_to_a_getter" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t == 0 ? p.getX() : p.y;
            } };
            case "nested_8_deep" -> new Harness.Case() { long op(int t) {
                return nest8(new Point(t));
            } };
            case "nested_15_deep" -> new Harness.Case() { long op(int t) {
                return nest15(new Point(t));
            } };
            case "nested_16_deep" -> new Harness.Case() { long op(int t) {
                return nest16(new Point(t));
            } };
            case "nested_17_deep" -> new Harness.Case() { long op(int t) {
                return nest17(new Point(t));
            } };
            case "nested_20_deep" -> new Harness.Case() { long op(int t) {
                return nest20(new Point(t));
            } };
            case "nested_21_deep" -> new Harness.Case() { long op(int t) {
                return nest21(new Point(t));
            } };
            case "nested_22_deep" -> new Harness.Case() { long op(int t) {
                return nest22(new Point(t));
            } };
            case "recursion_of_two" -> new Harness.Case() { long op(int t) {
                return descend(new Point(t), 1);
            } };
            case "recursion_of_five" -> new Harness.Case() { long op(int t) {
                return descend(new Point(t), 4);
            } };
            case "passed_to_a_medium_callee" -> new Harness.Case() { long op(int t) {
                return medium(new Point(t));
            } };
            case "seldom_passed_to_a_medium_callee" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 8 == 0 ? medium(p) : p.x;
            } };
            case "passed_to_a_large_callee" -> new Harness.Case() { long op(int t) {
                return large(new Point(t));
            } };
            case "seldom_passed_to_a_large_callee" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 8 == 0 ? large(p) : p.x;
            } };
            case "passed_to_a_huge_callee" -> new Harness.Case() { long op(int t) {
                return huge(new Point(t));
            } };
            case "seldom_passed_to_a_huge_callee" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 8 == 0 ? huge(p) : p.x;
            } };
            case "seldom_passed_to_a_callee_with_a_loop" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                return t % 8 == 0 ? repeated(p) : p.x;
            } };
            case "callee_has_a_loop" -> new Harness.Case() { long op(int t) {
                return repeated(new Point(t));
            } };
            case "closure_is_called" -> new Harness.Case() { long op(int t) {
                long wide = t;
                IntUnaryOperator f = x -> x + (int) wide;
                return noiseNoInline(t) + f.applyAsInt(1);
            } };
            case "closure_escapes" -> new Harness.Case() { long op(int t) {
                long wide = t;
                IntUnaryOperator f = x -> x + (int) wide;
                sink = f;
                return f.applyAsInt(1);
            } };
            case "closure_passed_inline" -> new Harness.Case() { long op(int t) {
                long wide = t;
                return apply(x -> x + (int) wide);
            } };
            case "closure_passed_on" -> new Harness.Case() { long op(int t) {
                long wide = t;
                return applyNoInline(x -> x + (int) wide);
            } };
            case "closure_without_captures_passed_on" -> new Harness.Case() { long op(int t) {
                return applyNoInline(x -> x + 1);
            } };
            case "closure_called_in_a_loop" -> new Harness.Case() { long op(int t) {
                long wide = t;
                IntUnaryOperator f = x -> x + (int) wide;
                long sum = 0;
                for (int i = 0; i < eight; i++) sum += f.applyAsInt(i);
                return sum;
            } };
            case "closure_made_in_a_loop" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int i = 0; i < eight; i++) {
                    long wide = i;
                    IntUnaryOperator f = x -> x + (int) wide;
                    sum += f.applyAsInt(t);
                }
                return sum;
            } };
            case "closure_holds_an_object" -> new Harness.Case() { long op(int t) {
                Point p = new Point(t);
                IntUnaryOperator f = x -> x + p.x;
                return noiseNoInline(t) + f.applyAsInt(1);
            } };
            case "closure_returned_inline" -> new Harness.Case() { long op(int t) {
                IntUnaryOperator f = adder(t);
                return noiseNoInline(t) + f.applyAsInt(1);
            } };
            case "integer_is_unboxed" -> new Harness.Case() { long op(int t) {
                Integer boxed = t + 1000;
                return noiseNoInline(t) + boxed;
            } };
            case "integer_may_be_cached" -> new Harness.Case() { long op(int t) {
                Integer boxed = t;
                return boxed;
            } };
            case "integer_is_summed" -> new Harness.Case() { long op(int t) {
                Integer sum = 1000;
                for (int i = 0; i < eight; i++) sum += i;
                return sum;
            } };
            case "nested_iterators" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int a : iterables[0]) for (int b : iterables[0]) sum += a * b;
                return sum;
            } };
            case "successive_iterators" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int a : iterables[0]) sum += a;
                for (int b : iterables[1]) sum += b;
                return sum;
            } };
            case "iterator_left_early" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int a : iterables[0]) { if (a == 5) break; sum += a; }
                return sum;
            } };
            case "iterators_of_two_classes" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int a : iterables[t % 2]) sum += a;
                return sum;
            } };
            case "iterators_of_three_classes" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int a : iterables[t % 16 % 3]) sum += a;
                return sum;
            } };
            case "iterator_of_our_own" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (int a : iterables[2]) sum += a;
                return sum;
            } };
            case "iterator_on_a_rare_branch" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                if (t % 256 == 0) for (int a : iterables[0]) sum += a;
                return sum;
            } };
            case "iterator_is_wrapped" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                Iterator<Integer> cursor = new Wrapping(iterables[0].iterator());
                while (cursor.hasNext()) sum += cursor.next();
                return sum;
            } };
            case "iterator_or_the_empty_one" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                Iterator<Integer> cursor = t % 2 == 0 ? iterables[0].iterator() : Collections.<Integer>emptyIterator();
                while (cursor.hasNext()) sum += cursor.next();
                return sum;
            } };
            case "iterator_of_a_hash_map" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                for (var entry : hashMap.entrySet()) sum += entry.getValue();
                return sum;
            } };
            case "fresh_array_list" -> new Harness.Case() { long op(int t) {
                long sum = 0;
                List<Integer> list = new ArrayList<>();
                list.add(1);
                list.add(2);
                for (int a : list) sum += a;
                return sum;
            } };
            default -> null;
        };
    }
}
