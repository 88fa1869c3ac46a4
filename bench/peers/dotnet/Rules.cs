// Twins of tests/models/rules.lua: a small case for each of the optimiser's rules.
#pragma warning disable CS0649 // some fields only take up room
using System;
using System.Collections;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Cases
{
    static object sink;
    static int eight, clock;
    static Holder shared;
    static Shape[] shapes;
    static List<int> list;
    static IEnumerable<int>[] sequences;
    static IWalkable walkable;
    static ReadOnlyDictionary<int, int> view;

    public static int Disposals;

    public static void Setup(int size)
    {
        eight = 8;
        shared = new Holder(null) { second = new Point(1) };
        shapes = [new Square(1), new Circle(1), new Triangle(1)];
        list = [0, 1, 2, 3, 4, 5, 6, 7];
        sequences = [list, list.ToArray(), new Span8(8), new Forwarding(list), new Direct(), new int[0],
                     new Forwarding2(list), new List<int>()];
        walkable = new Path();
        var dictionary = new Dictionary<int, int>();
        foreach (int v in list) dictionary[v] = v;
        view = new(dictionary);
    }

    static int Tick() => clock++ & 1023;

    static long apply(Func<int, int> f) => f(1);
    [MethodImpl(NoInlining)] static long applyNoInline(Func<int, int> f) => f(1);
    static Func<int, int> adder(int t) => x => x + t;
    static long unbox(object boxed) => (int)boxed;
    static long areaOf(Shape shape) => shape.area();
    [MethodImpl(NoInlining)] static long unwrapNoInline(Wrapper w) => w.first.x;
    static long drain(IEnumerator<int> c) { long sum = 0; while (c.MoveNext()) sum += c.Current; return sum; }
    static long total(IEnumerable<int> items) { long sum = 0; foreach (int a in items) sum += a; return sum; }
    static long weighted(Point p, List<int> items) { long sum = 0; foreach (int a in items) sum += a * p.x; return sum; }
    [MethodImpl(NoInlining)] static int noiseNoInline(int t) { return t & 1; }
    [MethodImpl(NoInlining)] static Point makeNoInline(int t) { return new Point(t); }
    static long read(Point p) { return p.x * 3 + p.y * 5 + 1; }
    [MethodImpl(NoInlining)] static long readNoInline(Point p) { return p.x * 3 + p.y * 5 + 1; }
    static long work(int t) { Point p = new Point(t); return noiseNoInline(t) + p.x; }
    [MethodImpl(NoInlining)] static long workNoInline(int t) { Point p = new Point(t); return noiseNoInline(t) + p.x; }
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

    [MethodImpl(NoInlining)] public static long no_fields(int turn) {
        sink = new NoFields();
        return 0;
    }
    [MethodImpl(NoInlining)] public static long one_int(int turn) {
        sink = new OneInt();
        return 0;
    }
    [MethodImpl(NoInlining)] public static long two_ints(int turn) {
        sink = new TwoInts();
        return 0;
    }
    [MethodImpl(NoInlining)] public static long three_ints(int turn) {
        sink = new ThreeInts();
        return 0;
    }
    [MethodImpl(NoInlining)] public static long two_refs(int turn) {
        sink = new TwoRefs();
        return 0;
    }
    [MethodImpl(NoInlining)] public static long long_and_int(int turn) {
        sink = new LongAndInt();
        return 0;
    }
    [MethodImpl(NoInlining)] public static long long_and_ref(int turn) {
        sink = new LongAndRef();
        return 0;
    }
    [MethodImpl(NoInlining)] public static long mixed_fields(int turn) {
        sink = new MixedFields();
        return 0;
    }
    [MethodImpl(NoInlining)] public static long no_ints(int turn) {
        sink = new int[0];
        return 0;
    }
    [MethodImpl(NoInlining)] public static long five_bytes(int turn) {
        sink = new byte[5];
        return 0;
    }
    [MethodImpl(NoInlining)] public static long three_refs(int turn) {
        sink = new Point[3];
        return 0;
    }
    [MethodImpl(NoInlining)] public static long boxed_padded_struct(int turn) {
        int t = Tick();
        sink = new Padded { b = t };
        return 0;
    }
    [MethodImpl(NoInlining)] public static long boxed_packed_struct(int turn) {
        int t = Tick();
        sink = new Packed { c = (byte)t };
        return 0;
    }
    [MethodImpl(NoInlining)] public static long array_of_structs(int turn) {
        sink = new Padded[3];
        return 0;
    }
    [MethodImpl(NoInlining)] public static long local_object(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return p.x + noiseNoInline(t) + p.y;
    }
    [MethodImpl(NoInlining)] public static long stored_in_static(int turn) {
        int t = Tick();
        Point p = new Point(t);
        sink = p;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long stored_in_shared_object(int turn) {
        int t = Tick();
        Point p = new Point(t);
        shared.first = p;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long stored_then_cleared(int turn) {
        int t = Tick();
        Point p = new Point(t);
        sink = p;
        noiseNoInline(t);
        sink = null;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long returned_by_a_call(int turn) {
        int t = Tick();
        return makeNoInline(t).x;
    }
    [MethodImpl(NoInlining)] public static long passed_to_a_call(int turn) {
        int t = Tick();
        return readNoInline(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long receiver_of_a_call(int turn) {
        int t = Tick();
        return new Point(t).sumNoInline();
    }
    [MethodImpl(NoInlining)] public static long passed_to_an_inlined_call(int turn) {
        int t = Tick();
        return read(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long compared(int turn) {
        int t = Tick();
        Point a = new Point(t), b = new Point(t + 1);
        noiseNoInline(t);
        return a == b || a == shared.first ? 0 : a.x + b.x;
    }
    [MethodImpl(NoInlining)] public static long escapes_every_other_time(int turn) {
        int t = Tick();
        Point p = new Point(t);
        if (t % 2 == 0) sink = p;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long escapes_rarely(int turn) {
        int t = Tick();
        Point p = new Point(t);
        if (t == 1000) sink = p;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long escapes_on_an_untaken_branch(int turn) {
        int t = Tick();
        Point p = new Point(t);
        if (t < 0) sink = p;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_on_an_untaken_branch(int turn) {
        int t = Tick();
        Point p = new Point(t);
        if (t < 0) return readNoInline(p);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long made_on_a_rare_branch(int turn) {
        int t = Tick();
        if (t % 16 != 0) return 0;
        Point p = new Point(t);
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long one_of_two_escapes(int turn) {
        int t = Tick();
        Point a = new Point(t), b = new Point(t + 1);
        sink = a;
        return noiseNoInline(t) + a.x + b.x;
    }
    [MethodImpl(NoInlining)] public static long made_in_a_loop(int turn) {
        int t = Tick();
        long sum = 0;
        for (int i = 0; i < eight; i++) { Point p = new Point(t + i); sum += noiseNoInline(i) + p.x; }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long read_at_once_in_a_loop(int turn) {
        int t = Tick();
        long sum = 0;
        for (int i = 0; i < eight; i++) sum += new Point(t + i).x;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long made_in_a_loop_of_two(int turn) {
        int t = Tick();
        long sum = 0;
        for (int i = 0; i < 2; i++) { Point p = new Point(t + i); sum += noiseNoInline(i) + p.x; }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long made_before_a_loop(int turn) {
        int t = Tick();
        Point p = new Point(t);
        for (int i = 0; i < eight; i++) p.x += i;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long made_after_a_loop(int turn) {
        int t = Tick();
        int sum = 0;
        for (int i = 0; i < eight; i++) sum += i;
        Point p = new Point(sum);
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long made_on_leaving_a_loop(int turn) {
        int t = Tick();
        for (int i = 0; i < eight; i++) if (i == 5) { Point p = new Point(t); return noiseNoInline(t) + p.x; }
        return 0;
    }
    [MethodImpl(NoInlining)] public static long loop_body_in_a_call(int turn) {
        int t = Tick();
        long sum = 0;
        for (int i = 0; i < eight; i++) sum += workNoInline(t + i);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long loop_body_inlined(int turn) {
        int t = Tick();
        long sum = 0;
        for (int i = 0; i < eight; i++) sum += work(t + i);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long carried_round_a_loop(int turn) {
        int t = Tick();
        Point p = new Point(t);
        for (int i = 0; i < eight; i++) p = new Point(p.x + i);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long carried_round_a_loop_of_three(int turn) {
        int t = Tick();
        Point p = new Point(t);
        for (int i = 0; i < 3; i++) p = new Point(p.x + i);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long carried_round_a_loop_of_four(int turn) {
        int t = Tick();
        Point p = new Point(t);
        for (int i = 0; i < 4; i++) p = new Point(p.x + i);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long carried_round_a_loop_of_eight(int turn) {
        int t = Tick();
        Point p = new Point(t);
        for (int i = 0; i < 8; i++) p = new Point(p.x + i);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long carried_round_a_loop_of_sixteen(int turn) {
        int t = Tick();
        Point p = new Point(t);
        for (int i = 0; i < 16; i++) p = new Point(p.x + i);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long previous_turn_is_read(int turn) {
        int t = Tick();
        long sum = 0;
        Point previous = null;
        for (int i = 0; i < eight; i++) { Point p = new Point(t + i); if (previous != null) sum += previous.x; previous = p; }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long ints_2(int turn) {
        int t = Tick();
        int[] a = new int[2];
        a[0] = t;
        a[1] = t + 1;
        return noiseNoInline(t) + a[0] + a[1];
    }
    [MethodImpl(NoInlining)] public static long ints_64(int turn) {
        int t = Tick();
        int[] a = new int[64];
        a[0] = t;
        a[1] = t + 1;
        return noiseNoInline(t) + a[0] + a[1];
    }
    [MethodImpl(NoInlining)] public static long ints_65(int turn) {
        int t = Tick();
        int[] a = new int[65];
        a[0] = t;
        a[1] = t + 1;
        return noiseNoInline(t) + a[0] + a[1];
    }
    [MethodImpl(NoInlining)] public static long ints_128(int turn) {
        int t = Tick();
        int[] a = new int[128];
        a[0] = t;
        a[1] = t + 1;
        return noiseNoInline(t) + a[0] + a[1];
    }
    [MethodImpl(NoInlining)] public static long ints_129(int turn) {
        int t = Tick();
        int[] a = new int[129];
        a[0] = t;
        a[1] = t + 1;
        return noiseNoInline(t) + a[0] + a[1];
    }
    [MethodImpl(NoInlining)] public static long long_array_read_back(int turn) {
        int t = Tick();
        int[] a = new int[1000];
        a[3] = t;
        return a[3];
    }
    [MethodImpl(NoInlining)] public static long variable_index(int turn) {
        int t = Tick();
        int[] a = new int[4];
        a[t & 3] = t;
        return a[0] + a[1];
    }
    [MethodImpl(NoInlining)] public static long variable_index_read(int turn) {
        int t = Tick();
        int[] a = new int[4];
        a[0] = t;
        a[1] = 1;
        return a[t & 3];
    }
    [MethodImpl(NoInlining)] public static long variable_length(int turn) {
        int t = Tick();
        int[] a = new int[eight];
        a[0] = t;
        return noiseNoInline(t) + a[0];
    }
    [MethodImpl(NoInlining)] public static long length_is_an_argument(int turn) {
        int t = Tick();
        return scratch(4, t);
    }
    [MethodImpl(NoInlining)] public static long looped_over_1(int turn) {
        int t = Tick();
        int[] a = new int[1];
        for (int i = 0; i < a.Length; i++) a[i] = t + i;
        long sum = 0;
        for (int i = 0; i < a.Length; i++) sum += a[i];
        return sum;
    }
    [MethodImpl(NoInlining)] public static long looped_over_2(int turn) {
        int t = Tick();
        int[] a = new int[2];
        for (int i = 0; i < a.Length; i++) a[i] = t + i;
        long sum = 0;
        for (int i = 0; i < a.Length; i++) sum += a[i];
        return sum;
    }
    [MethodImpl(NoInlining)] public static long looped_over_3(int turn) {
        int t = Tick();
        int[] a = new int[3];
        for (int i = 0; i < a.Length; i++) a[i] = t + i;
        long sum = 0;
        for (int i = 0; i < a.Length; i++) sum += a[i];
        return sum;
    }
    [MethodImpl(NoInlining)] public static long looped_over_4(int turn) {
        int t = Tick();
        int[] a = new int[4];
        for (int i = 0; i < a.Length; i++) a[i] = t + i;
        long sum = 0;
        for (int i = 0; i < a.Length; i++) sum += a[i];
        return sum;
    }
    [MethodImpl(NoInlining)] public static long looped_over_8(int turn) {
        int t = Tick();
        int[] a = new int[8];
        for (int i = 0; i < a.Length; i++) a[i] = t + i;
        long sum = 0;
        for (int i = 0; i < a.Length; i++) sum += a[i];
        return sum;
    }
    [MethodImpl(NoInlining)] public static long looped_over_16(int turn) {
        int t = Tick();
        int[] a = new int[16];
        for (int i = 0; i < a.Length; i++) a[i] = t + i;
        long sum = 0;
        for (int i = 0; i < a.Length; i++) sum += a[i];
        return sum;
    }
    [MethodImpl(NoInlining)] public static long looped_over_32(int turn) {
        int t = Tick();
        int[] a = new int[32];
        for (int i = 0; i < a.Length; i++) a[i] = t + i;
        long sum = 0;
        for (int i = 0; i < a.Length; i++) sum += a[i];
        return sum;
    }
    [MethodImpl(NoInlining)] public static long objects_looped_over_4(int turn) {
        int t = Tick();
        Point[] a = new Point[4];
        for (int i = 0; i < a.Length; i++) a[i] = new Point(t + i);
        long sum = 0;
        for (int i = 0; i < a.Length; i++) sum += a[i].x;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long array_in_a_loop(int turn) {
        int t = Tick();
        long sum = 0;
        for (int i = 0; i < eight; i++) { int[] a = new int[2]; a[0] = i; sum += noiseNoInline(t) + a[0]; }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long held_by_an_object(int turn) {
        int t = Tick();
        Holder h = new Holder(new Point(t));
        return noiseNoInline(t) + h.first.x;
    }
    [MethodImpl(NoInlining)] public static long held_and_read_at_once(int turn) {
        int t = Tick();
        return new Holder(new Point(t)).first.x;
    }
    [MethodImpl(NoInlining)] public static long held_by_an_array(int turn) {
        int t = Tick();
        Point[] a = new Point[2];
        a[0] = new Point(t);
        a[1] = new Point(1);
        return noiseNoInline(t) + a[0].x + a[1].x;
    }
    [MethodImpl(NoInlining)] public static long held_three_deep(int turn) {
        int t = Tick();
        Node n = new Node(new Node(new Node(null, t), 0), 0);
        return noiseNoInline(t) + n.next.next.value;
    }
    [MethodImpl(NoInlining)] public static long held_by_one_that_escapes(int turn) {
        int t = Tick();
        Holder h = new Holder(new Point(t));
        sink = h;
        return h.first.x;
    }
    [MethodImpl(NoInlining)] public static long held_one_escapes(int turn) {
        int t = Tick();
        Holder h = new Holder(new Point(t));
        noiseNoInline(t);
        sink = h.first;
        return h.first.x;
    }
    [MethodImpl(NoInlining)] public static long held_at_a_variable_index(int turn) {
        int t = Tick();
        Point[] a = new Point[2];
        Point p = new Point(t);
        a[t & 1] = p;
        return a[0] != null ? p.x : 0;
    }
    [MethodImpl(NoInlining)] public static long holds_a_shared_object(int turn) {
        int t = Tick();
        Holder h = new Holder(shared.second);
        return noiseNoInline(t) + readNoInline(h.first);
    }
    [MethodImpl(NoInlining)] public static long cycle(int turn) {
        int t = Tick();
        Node a = new Node(null, t), b = new Node(null, 1);
        a.next = b;
        b.next = a;
        return noiseNoInline(t) + a.next.value + b.next.value;
    }
    [MethodImpl(NoInlining)] public static long points_at_itself(int turn) {
        int t = Tick();
        Node a = new Node(null, t);
        a.next = a;
        return noiseNoInline(t) + a.next.value;
    }
    [MethodImpl(NoInlining)] public static long turns_in_one_field(int turn) {
        int t = Tick();
        Holder h = new Holder(new Point(t));
        long x = noiseNoInline(t) + h.first.x;
        h.first = new Point(t + 1);
        return noiseNoInline(t) + x + h.first.x;
    }
    [MethodImpl(NoInlining)] public static long field_replaced_on_a_branch(int turn) {
        int t = Tick();
        Holder h = new Holder(new Point(t));
        if (t % 2 == 0) h.first = new Point(t + 1);
        return noiseNoInline(t) + h.first.x;
    }
    [MethodImpl(NoInlining)] public static long field_replaced_and_read_at_once(int turn) {
        int t = Tick();
        Holder h = new Holder(new Point(t));
        if (t % 2 == 0) h.first = new Point(t + 1);
        return h.first.x;
    }
    [MethodImpl(NoInlining)] public static long field_set_on_each_branch(int turn) {
        int t = Tick();
        Holder h = new Holder(null);
        if (t % 2 == 0) h.first = new Point(t); else h.first = new Point(1);
        return h.first.x;
    }
    [MethodImpl(NoInlining)] public static long field_replaced_and_read_later(int turn) {
        int t = Tick();
        Holder h = new Holder(new Point(t));
        if (t % 2 == 0) h.first = new Point(t + 1);
        noiseNoInline(t);
        return h.first.x;
    }
    [MethodImpl(NoInlining)] public static long field_set_later(int turn) {
        int t = Tick();
        Holder h = new Holder(null);
        noiseNoInline(t);
        h.first = new Point(t);
        return noiseNoInline(t) + h.first.x;
    }
    [MethodImpl(NoInlining)] public static long field_set_on_a_branch(int turn) {
        int t = Tick();
        Holder h = new Holder(null);
        if (t % 2 == 0) h.first = new Point(t);
        noiseNoInline(t);
        return h.first != null ? h.first.x : 0;
    }
    [MethodImpl(NoInlining)] public static long field_replaced_in_a_loop(int turn) {
        int t = Tick();
        Holder h = new Holder(new Point(t));
        for (int i = 0; i < eight; i++) h.first = new Point(h.first.x + i);
        return h.first.x;
    }
    [MethodImpl(NoInlining)] public static long held_by_a_struct(int turn) {
        int t = Tick();
        var w = new Wrapper { first = new Point(t) };
        return noiseNoInline(t) + w.first.x;
    }
    [MethodImpl(NoInlining)] public static long sibling_in_a_struct_escapes(int turn) {
        int t = Tick();
        var w = new Wrapper { first = new Point(t), second = new Point(1) };
        sink = w.second;
        return noiseNoInline(t) + w.first.x;
    }
    [MethodImpl(NoInlining)] public static long struct_is_passed_on(int turn) {
        int t = Tick();
        var w = new Wrapper { first = new Point(t) };
        return unwrapNoInline(w);
    }
    [MethodImpl(NoInlining)] public static long merged_and_read(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_and_read_later(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_and_written(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        p.y = t;
        return noiseNoInline(t) + p.x + p.y;
    }
    [MethodImpl(NoInlining)] public static long merged_and_passed_inline(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return read(p);
    }
    [MethodImpl(NoInlining)] public static long merged_and_passed_on(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return readNoInline(p);
    }
    [MethodImpl(NoInlining)] public static long merged_and_compared(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return p == shared.second ? 0 : p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_with_null(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : null;
        noiseNoInline(t);
        return p != null ? p.x : 0;
    }
    [MethodImpl(NoInlining)] public static long merged_with_a_shared_object(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : shared.second;
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_with_one_that_escapes(int turn) {
        int t = Tick();
        Point kept = new Point(1);
        sink = kept;
        Point p = t % 2 == 0 ? new Point(t) : kept;
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long replaced_on_a_branch(int turn) {
        int t = Tick();
        Point p = new Point(t);
        if (t % 2 == 0) p = new Point(1);
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long replaced_on_an_untaken_branch(int turn) {
        int t = Tick();
        Point p = new Point(t);
        if (t < 0) p = new Point(1);
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long one_of_two_is_chosen(int turn) {
        int t = Tick();
        Point a = new Point(t), b = new Point(1);
        Point p = t % 2 == 0 ? a : b;
        return noiseNoInline(t) + p.x + a.y + b.y;
    }
    [MethodImpl(NoInlining)] public static long three_are_merged(int turn) {
        int t = Tick();
        Point p = t % 4 == 0 ? new Point(t) : t % 4 == 1 ? new Point(1) : new Point(2);
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_twice(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        noiseNoInline(p.x);
        if (t % 4 < 2) p = new Point(2);
        return noiseNoInline(t) + p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_and_held(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        Holder h = new Holder(p);
        return noiseNoInline(t) + h.first.x;
    }
    [MethodImpl(NoInlining)] public static long null_merge_read_at_once(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : null;
        return p != null ? p.x : 0;
    }
    [MethodImpl(NoInlining)] public static long shared_merge_read_at_once(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : shared.second;
        return p.x + p.y;
    }
    [MethodImpl(NoInlining)] public static long replaced_and_read_at_once(int turn) {
        int t = Tick();
        Point p = new Point(t);
        if (t % 2 == 0) p = new Point(1);
        return p.x + noiseNoInline(t);
    }
    [MethodImpl(NoInlining)] public static long chosen_and_read_at_once(int turn) {
        int t = Tick();
        Point a = new Point(t), b = new Point(1);
        noiseNoInline(t);
        Point p = t % 2 == 0 ? a : b;
        return p.x + a.y + b.y;
    }
    [MethodImpl(NoInlining)] public static long three_merged_and_read_at_once(int turn) {
        int t = Tick();
        Point p = t % 4 == 0 ? new Point(t) : t % 4 == 1 ? new Point(1) : new Point(2);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_twice_and_read_at_once(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        if (t % 4 < 2) p = new Point(2);
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_and_read_before_a_call(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return noiseNoInline(p.x);
    }
    [MethodImpl(NoInlining)] public static long merged_and_read_after_a_store(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        shared.first = null;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_and_read_after_a_like_store(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        shared.second.x = 1;
        return p.x;
    }
    [MethodImpl(NoInlining)] public static long merged_and_read_in_a_loop(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return repeated(p);
    }
    [MethodImpl(NoInlining)] public static long merged_and_read_on_a_branch(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return t % 4 < 2 ? p.x : p.y;
    }
    [MethodImpl(NoInlining)] public static long merged_inside_a_loop(int turn) {
        int t = Tick();
        long sum = 0;
        for (int i = 0; i < eight; i++) {
            Point p = i % 2 == 0 ? new Point(t) : new Point(i);
            sum += p.x;
        }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long merged_held_and_read_at_once(int turn) {
        int t = Tick();
        Point p = t % 2 == 0 ? new Point(t) : new Point(1);
        return new Holder(p).first.x;
    }
    [MethodImpl(NoInlining)] public static long arrays_are_merged(int turn) {
        int t = Tick();
        int[] a;
        if (t % 2 == 0) { a = new int[2]; a[0] = t; } else a = new int[2];
        return noiseNoInline(t) + a[0];
    }
    [MethodImpl(NoInlining)] public static long two_classes_are_merged(int turn) {
        int t = Tick();
        Shape shape = t % 2 == 0 ? (Shape)new Square(t) : new Circle(t);
        return shape.area();
    }
    [MethodImpl(NoInlining)] public static long fresh_receiver(int turn) {
        int t = Tick();
        Shape shape = new Square(t);
        return shape.area();
    }
    [MethodImpl(NoInlining)] public static long argument_to_one_receiver(int turn) {
        int t = Tick();
        return shapes[0].measure(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long result_of_one_receiver(int turn) {
        int t = Tick();
        return shapes[0].corner(t).x;
    }
    [MethodImpl(NoInlining)] public static long argument_to_two_receivers(int turn) {
        int t = Tick();
        return shapes[t % 2].measure(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long result_of_two_receivers(int turn) {
        int t = Tick();
        return shapes[t % 2].corner(t).x;
    }
    [MethodImpl(NoInlining)] public static long argument_to_three_receivers(int turn) {
        int t = Tick();
        return shapes[t % 16 % 3].measure(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long result_of_three_receivers(int turn) {
        int t = Tick();
        return shapes[t % 16 % 3].corner(t).x;
    }
    [MethodImpl(NoInlining)] public static long argument_to_three_receivers_one_dominant(int turn) {
        int t = Tick();
        return shapes[t % 64 < 2 ? 1 + t % 2 : 0].measure(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long result_of_three_receivers_one_dominant(int turn) {
        int t = Tick();
        return shapes[t % 64 < 2 ? 1 + t % 2 : 0].corner(t).x;
    }
    [MethodImpl(NoInlining)] public static long passed_1_time_in_2(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 2 == 0 ? read(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_1_time_in_16(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 16 == 0 ? read(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_1_time_in_64(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 64 == 0 ? read(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_1_time_in_128(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 128 == 0 ? read(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_1_time_in_1024(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 1024 == 0 ? read(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_rarely_to_a_getter(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t == 0 ? p.getX() : p.y;
    }
    [MethodImpl(NoInlining)] public static long nested_8_deep(int turn) {
        int t = Tick();
        return nest8(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long nested_15_deep(int turn) {
        int t = Tick();
        return nest15(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long nested_16_deep(int turn) {
        int t = Tick();
        return nest16(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long nested_17_deep(int turn) {
        int t = Tick();
        return nest17(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long nested_20_deep(int turn) {
        int t = Tick();
        return nest20(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long nested_21_deep(int turn) {
        int t = Tick();
        return nest21(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long nested_22_deep(int turn) {
        int t = Tick();
        return nest22(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long recursion_of_two(int turn) {
        int t = Tick();
        return descend(new Point(t), 1);
    }
    [MethodImpl(NoInlining)] public static long recursion_of_five(int turn) {
        int t = Tick();
        return descend(new Point(t), 4);
    }
    [MethodImpl(NoInlining)] public static long passed_to_a_medium_callee(int turn) {
        int t = Tick();
        return medium(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long seldom_passed_to_a_medium_callee(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 8 == 0 ? medium(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_to_a_large_callee(int turn) {
        int t = Tick();
        return large(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long seldom_passed_to_a_large_callee(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 8 == 0 ? large(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_to_a_huge_callee(int turn) {
        int t = Tick();
        return huge(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long seldom_passed_to_a_huge_callee(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 8 == 0 ? huge(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_to_a_medium_callee_after_a_branch(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 16 != 0 ? medium(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_to_a_large_callee_after_a_branch(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 16 != 0 ? large(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long passed_to_a_huge_callee_after_a_branch(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 16 != 0 ? huge(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long callee_has_a_loop_after_a_branch(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 16 != 0 ? repeated(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long seldom_passed_to_a_callee_with_a_loop(int turn) {
        int t = Tick();
        Point p = new Point(t);
        return t % 8 == 0 ? repeated(p) : p.x;
    }
    [MethodImpl(NoInlining)] public static long callee_has_a_loop(int turn) {
        int t = Tick();
        return repeated(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long closure_is_called(int turn) {
        int t = Tick();
        Func<int, int> f = x => x + t;
        return noiseNoInline(t) + f(1);
    }
    [MethodImpl(NoInlining)] public static long closure_escapes(int turn) {
        int t = Tick();
        Func<int, int> f = x => x + t;
        sink = f;
        return f(1);
    }
    [MethodImpl(NoInlining)] public static long closure_passed_inline(int turn) {
        int t = Tick();
        return apply(x => x + t);
    }
    [MethodImpl(NoInlining)] public static long closure_passed_on(int turn) {
        int t = Tick();
        return applyNoInline(x => x + t);
    }
    [MethodImpl(NoInlining)] public static long closure_without_captures_passed_on(int turn) {
        return applyNoInline(x => x + 1);
    }
    [MethodImpl(NoInlining)] public static long closure_called_in_a_loop(int turn) {
        int t = Tick();
        Func<int, int> f = x => x + t;
        long sum = 0;
        for (int i = 0; i < eight; i++) sum += f(i);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long closure_made_in_a_loop(int turn) {
        int t = Tick();
        long sum = 0;
        for (int i = 0; i < eight; i++) { int step = i; Func<int, int> f = x => x + step; sum += f(t); }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long closure_holds_an_object(int turn) {
        int t = Tick();
        Point p = new Point(t);
        Func<int, int> f = x => x + p.x;
        return noiseNoInline(t) + f(1);
    }
    [MethodImpl(NoInlining)] public static long closure_returned_inline(int turn) {
        int t = Tick();
        Func<int, int> f = adder(t);
        return noiseNoInline(t) + f(1);
    }
    [MethodImpl(NoInlining)] public static long box_is_unboxed_later(int turn) {
        int t = Tick();
        object boxed = t;
        return noiseNoInline(t) + (int)boxed;
    }
    [MethodImpl(NoInlining)] public static long box_passed_inline(int turn) {
        int t = Tick();
        return unbox(t);
    }
    [MethodImpl(NoInlining)] public static long box_is_unboxed_in_a_loop(int turn) {
        long sum = 0;
        for (int i = 0; i < eight; i++) sum += (int)(object)i;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long boxed_struct_is_called(int turn) {
        int t = Tick();
        return ((Shape)new Tile { side = t }).area();
    }
    [MethodImpl(NoInlining)] public static long boxed_struct_is_called_twice(int turn) {
        int t = Tick();
        Shape shape = new Tile { side = t };
        return shape.area() + noiseNoInline(t) + shape.area();
    }
    [MethodImpl(NoInlining)] public static long boxed_struct_is_called_twice_at_once(int turn) {
        int t = Tick();
        Shape shape = new Tile { side = t };
        return shape.area() + shape.area();
    }
    [MethodImpl(NoInlining)] public static long boxed_struct_is_called_in_a_loop(int turn) {
        long sum = 0;
        for (int i = 0; i < eight; i++) sum += ((Shape)new Tile { side = i }).area();
        return sum;
    }
    [MethodImpl(NoInlining)] public static long boxed_struct_passed_inline(int turn) {
        int t = Tick();
        return areaOf(new Tile { side = t });
    }
    [MethodImpl(NoInlining)] public static long nested_enumerators(int turn) {
        long sum = 0;
        foreach (int a in sequences[0]) foreach (int b in sequences[0]) sum += a * b;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long successive_enumerators(int turn) {
        long sum = 0;
        foreach (int a in sequences[0]) sum += a;
        foreach (int b in sequences[1]) sum += b;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_left_early(int turn) {
        long sum = 0;
        foreach (int a in sequences[0]) { if (a == 5) break; sum += a; }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_never_left_early(int turn) {
        long sum = 0;
        foreach (int a in sequences[2]) { if (a == 50) return 0; sum += a; }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long class_enumerator_left_early(int turn) {
        long sum = 0;
        foreach (int a in sequences[2]) { if (a == 5) return sum; sum += a; }
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_with_a_call_in_its_loop(int turn) {
        long sum = 0;
        foreach (int a in sequences[0]) sum += noiseNoInline(a);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_with_a_large_loop(int turn) {
        long sum = 0;
        Point p = shared.second;
        foreach (int a in sequences[0]) sum += a + large(p) + large(p) + large(p);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_with_a_medium_loop(int turn) {
        long sum = 0;
        Point p = shared.second;
        foreach (int a in sequences[0]) sum += a + medium(p);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_mostly_of_one_class(int turn) {
        int t = Tick();
        long sum = 0;
        foreach (int a in sequences[t % 4 == 0 ? 1 : 0]) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerators_of_many_classes(int turn) {
        int t = Tick();
        long sum = 0;
        foreach (int a in sequences[t % 16 % 5 == 4 ? 6 : t % 16 % 5]) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_before_one_of_many_classes(int turn) {
        int t = Tick();
        long sum = 0;
        foreach (int a in sequences[0]) sum += a;
        foreach (int b in sequences[t % 16 % 5 == 4 ? 6 : t % 16 % 5]) sum += b;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_after_one_of_many_classes(int turn) {
        int t = Tick();
        long sum = 0;
        foreach (int b in sequences[t % 16 % 5 == 4 ? 6 : t % 16 % 5]) sum += b;
        foreach (int a in sequences[0]) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_around_one_of_many_classes(int turn) {
        int t = Tick();
        long sum = 0;
        foreach (int a in sequences[0])
            foreach (int b in sequences[t % 16 % 5 == 4 ? 6 : t % 16 % 5]) sum += a * b;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_before_an_untaken_loop(int turn) {
        int t = Tick();
        long sum = 0;
        foreach (int a in sequences[0]) sum += a;
        if (t < 0)
            foreach (int b in sequences[1]) sum += b;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_with_2_medium_calls(int turn) {
        int t = Tick();
        long sum = 0;
        Point p = shared.second;
        foreach (int a in sequences[0]) sum += a + medium(p) + medium(p);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_with_3_medium_calls(int turn) {
        int t = Tick();
        long sum = 0;
        Point p = shared.second;
        foreach (int a in sequences[0]) sum += a + medium(p) + medium(p) + medium(p);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_with_4_medium_calls(int turn) {
        int t = Tick();
        long sum = 0;
        Point p = shared.second;
        foreach (int a in sequences[0]) sum += a + medium(p) + medium(p) + medium(p) + medium(p);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_with_6_medium_calls(int turn) {
        int t = Tick();
        long sum = 0;
        Point p = shared.second;
        foreach (int a in sequences[0]) sum += a + medium(p) + medium(p) + medium(p) + medium(p) + medium(p) + medium(p);
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_is_forwarded(int turn) {
        long sum = 0;
        foreach (int a in sequences[3]) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long struct_enumerator_made_directly(int turn) {
        long sum = 0;
        foreach (int a in sequences[4]) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long usually_empty_array(int turn) {
        int t = Tick();
        long sum = 0;
        foreach (int a in sequences[t % 8 == 0 ? 1 : 5]) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long empty_list(int turn) {
        long sum = 0;
        foreach (int a in sequences[7]) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_on_a_rare_branch(int turn) {
        int t = Tick();
        long sum = 0;
        if (t % 16 == 0) foreach (int a in sequences[0]) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_driven_by_hand(int turn) {
        long sum = 0;
        var cursor = sequences[0].GetEnumerator();
        while (cursor.MoveNext()) sum += cursor.Current;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long enumerator_passed_inline(int turn) {
        return drain(sequences[0].GetEnumerator());
    }
    [MethodImpl(NoInlining)] public static long enumerator_in_a_callee(int turn) {
        return total(sequences[0]);
    }
    [MethodImpl(NoInlining)] public static long callee_with_a_finally(int turn) {
        int t = Tick();
        return weighted(new Point(t), list);
    }
    [MethodImpl(NoInlining)] public static long protocol_under_other_names(int turn) {
        long sum = 0;
        var cursor = walkable.Walk();
        while (cursor.Step()) sum += cursor.Here();
        return sum;
    }
    [MethodImpl(NoInlining)] public static long read_only_dictionary(int turn) {
        long sum = 0;
        foreach (var pair in view) sum += pair.Value;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long fresh_source(int turn) {
        long sum = 0;
        foreach (int a in (IEnumerable<int>)new Span8(8)) sum += a;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long fresh_empty_list(int turn) {
        int t = Tick();
        long sum = 0;
        var items = new List<int>();
        sum = noiseNoInline(t) + items.Count;
        return sum;
    }
    [MethodImpl(NoInlining)] public static long fresh_list_with_capacity(int turn) {
        int t = Tick();
        long sum = 0;
        var items = new List<int>(4);
        items.Add(t);
        sum = items[0];
        return sum;
    }
}

sealed class NoFields { }
sealed class OneInt { public int a; }
sealed class TwoInts { public int a; public int b; }
sealed class ThreeInts { public int a; public int b; public int c; }
sealed class TwoRefs { public object a; public object b; }
sealed class LongAndInt { public long a; public int b; }
sealed class LongAndRef { public long a; public object b; }
sealed class MixedFields { public byte a; public long b; public byte c; public short d; }
struct Padded { public byte a; public long b; public byte c; }
struct Packed { public byte a; public object b; public byte c; }
struct Wrapper { public Point first, second; }

sealed class Point(int start)
{
    public int x = start, y = 1;
    public int getX() => x;
    [MethodImpl(NoInlining)] public long sumNoInline() => x + y;
}
sealed class Holder(Point start) { public Point first = start, second; }
sealed class Node(Node n, int v) { public Node next = n; public int value = v; }

interface Shape { long area(); long measure(Point p); Point corner(int t); }
sealed class Square(int side) : Shape
{
    public long area() => side * 2;
    public long measure(Point p) => p.x + side;
    public Point corner(int t) => new Point(t + side);
}
sealed class Circle(int side) : Shape
{
    public long area() => side * 3;
    public long measure(Point p) => p.x + side;
    public Point corner(int t) => new Point(t + side);
}
sealed class Triangle(int side) : Shape
{
    public long area() => side * 4;
    public long measure(Point p) => p.x + side;
    public Point corner(int t) => new Point(t + side);
}
struct Tile : Shape
{
    public int side;
    public long area() => side * 5;
    public long measure(Point p) => p.x + side;
    public Point corner(int t) => new Point(t + side);
}

abstract class Sequence : IEnumerable
{
    IEnumerator IEnumerable.GetEnumerator() => null;
}
sealed class Span8(int count) : Sequence, IEnumerable<int>
{
    public IEnumerator<int> GetEnumerator() => new Cursor(count);

    sealed class Cursor(int end) : IEnumerator<int>
    {
        int at = -1;
        public int Current => at;
        object IEnumerator.Current => null;
        public bool MoveNext() => ++at < end;
        public void Reset() { }
        public void Dispose() => Cases.Disposals++;
    }
}
sealed class Forwarding(IEnumerable<int> inner) : Sequence, IEnumerable<int>
{
    public IEnumerator<int> GetEnumerator() => inner.GetEnumerator();
}
sealed class Forwarding2(IEnumerable<int> inner) : Sequence, IEnumerable<int>
{
    public IEnumerator<int> GetEnumerator() => inner.GetEnumerator();
}
sealed class Direct : Sequence, IEnumerable<int>
{
    public IEnumerator<int> GetEnumerator() => new Cursor(8);

    struct Cursor(int end) : IEnumerator<int>
    {
        int at = -1;
        public int Current => at;
        object IEnumerator.Current => null;
        public bool MoveNext() => ++at < end;
        public void Reset() { }
        public void Dispose() { }
    }
}

interface IWalker { bool Step(); int Here(); }
interface IWalkable { IWalker Walk(); }
sealed class Path : IWalkable { public IWalker Walk() => new Walker(); }
sealed class Walker : IWalker
{
    int at = -1;
    public bool Step() => ++at < 8;
    public int Here() => at;
}
