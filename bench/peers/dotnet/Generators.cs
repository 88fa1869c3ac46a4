// Methods with `yield return`. Their twins are in tests/models/generators.lua and bench/generators.lua.
// Harness.cs explains how a case is called.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Cases
{
    static List<int> numbers, many;
    static long[] array;
    static Bag bag;
    static Latch latch;
    static IEnumerable<long> kept;

    public static void Setup(int size)
    {
        (numbers, array) = (new(), new long[10]);
        for (int i = 0; i < 12; i++) numbers.Add(i);
        (bag, latch, kept) = (new Bag { Count = 10 }, new Latch(), Up(10));
        many = new();
        for (int i = 0; i < 1000; i++) many.Add(i % 16);
    }

    static IEnumerable<long> Up(long n) { for (long i = 0; i < n; i++) yield return i; }
    static IEnumerable<long> FirstOf(long a, long b) { yield return a; }
    static IEnumerable<long> Elements(long[] array) { foreach (long x in array) yield return x; }
    static IEnumerable<int> Items(List<int> list) { foreach (int x in list) yield return x; }
    static IEnumerable<int> Ints(int n) { for (int i = 0; i < n; i++) yield return i; }
    static IEnumerable<long> Evens(IEnumerable<long> source) { foreach (long x in source) if (x % 2 == 0) yield return x; }
    static IEnumerator<long> UpCursor(long n) { for (long i = 0; i < n; i++) yield return i; }
    static IEnumerator<int> ListCursor(List<int> list) { foreach (int x in list) yield return x; }
    static IEnumerator<long> LatchedCursor(Latch latch) { using (latch) for (long i = 0; i < 10; i++) yield return i; }

    static IEnumerable<long> Stepped(long n)
    {
        long k = n + 1;
        Func<long, long> step = x => x + k;
        yield return step(1);
        yield return step(2) + k;
    }

    [MethodImpl(NoInlining)]
    public static long with_a_closure(int turn)
    {
        long total = 0;
        foreach (long x in Stepped(turn)) total += x;
        return total;
    }

    static IEnumerable<long> TwoLoops(long n)
    {
        for (long i = 0; i < n; i++) yield return i;
        for (long j = 0; j < n; j++) yield return j;
    }

    [MethodImpl(NoInlining)]
    public static long counted_loop(int turn)
    {
        long total = 0;
        foreach (long x in Up(10)) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long unused_parameter(int turn)
    {
        long total = 0;
        foreach (long x in FirstOf(turn, 1)) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long loops_share_a_field(int turn)
    {
        long total = 0;
        foreach (long x in TwoLoops(5)) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long over_an_array(int turn)
    {
        long total = 0;
        foreach (long x in Elements(array)) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long over_a_list(int turn)
    {
        long total = 0;
        foreach (int x in Items(numbers)) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long narrow_local(int turn)
    {
        long total = 0;
        foreach (int x in Ints(10)) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long struct_method(int turn)
    {
        long total = 0;
        foreach (long x in new Wide { A = turn, B = 1 }.Halves()) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long nested(int turn)
    {
        long total = 0;
        foreach (long x in Evens(Evens(Up(10)))) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long iterated_twice(int turn)
    {
        long total = 0;
        IEnumerable<long> source = Up(10);
        foreach (long x in source) total += x;
        foreach (long x in source) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long iterated_inside_itself(int turn)
    {
        long total = 0;
        IEnumerable<long> source = Up(3);
        foreach (long x in source) foreach (long y in source) total += x * y;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long kept_in_a_field(int turn)
    {
        long total = 0;
        foreach (long x in kept) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long cursor_of_a_class(int turn)
    {
        long total = 0;
        foreach (long x in bag) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long cursor(int turn)
    {
        long total = 0;
        for (var cursor = UpCursor(10); cursor.MoveNext();) total += cursor.Current;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long cursor_over_a_list(int turn)
    {
        long total = 0;
        for (var cursor = ListCursor(numbers); cursor.MoveNext();) total += cursor.Current;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long cursor_in_a_using(int turn)
    {
        long total = 0;
        for (var cursor = LatchedCursor(latch); cursor.MoveNext();) total += cursor.Current;
        return total;
    }

    // Timed by ./dev bench generators.

    static IEnumerable<int> EvenInts(IEnumerable<int> source) { foreach (int x in source) if ((x & 1) == 0) yield return x; }

    static IEnumerable<int> WithNeighbours(List<int> list)
    {
        foreach (int x in list)
        {
            if (x > 0) yield return x - 1;
            yield return x;
            if (x < 15) yield return x + 1;
        }
    }

    [MethodImpl(NoInlining)]
    public static long long_list(int turn)
    {
        long total = 0;
        foreach (int x in Items(many)) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long long_nested(int turn)
    {
        long total = 0;
        foreach (int x in EvenInts(Items(many))) total += x;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long long_three_yields(int turn)
    {
        long total = 0;
        foreach (int x in WithNeighbours(many)) total += x;
        return total;
    }
}

struct Wide
{
    public long A, B;
    public IEnumerable<long> Halves() { yield return A; yield return B; }
}

sealed class Bag
{
    public long Count;
    public IEnumerator<long> GetEnumerator() { for (long i = 0; i < Count; i++) yield return i; }
}

sealed class Latch : IDisposable
{
    public long Releases;
    public void Dispose() => Releases++;
}
