// Twins of switches.lua: cases for those switches of the .NET models that the other tables barely test.
#pragma warning disable CS0649 // some fields only take up room
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

sealed class Point(int x) { public int x = x, y = 1; }
struct Three { public Point first, second, third; }

class Wide { public long stamp; public byte flag; }
class Middle : Wide { public int count; }
sealed class AfterAGap : Middle { public short kind; }
class Small { public byte flag; }
class Stamped : Small { public long stamp; }
sealed class AfterALargeGap : Stamped { public int count; }

struct Tally
{
    public long sum;
    [MethodImpl(NoInlining)] public void Add(int n) => sum += n;
}

static class Cases
{
    static object sink;
    static int clock, turns;
    static int[] numbers;
    static string name;
    static HashSet<string> names;
    static List<int> list;

    public static void Setup(int size)
    {
        turns = 8;
        numbers = new int[600];
        name = "twelve chars";
        names = ["a", "bb", "ccc"];
        list = [1, 2, 3, 4];
    }

    static int Tick() => clock++ & 1023;
    [MethodImpl(NoInlining)] static long noiseNoInline(int t) => t & 1;
    static long repeated(Point p) { long sum = 0; for (int i = 0; i < turns; i++) sum += p.y; return sum; }
    static int y_of(Point p) => p.y;
    static long tallied_4_times(Point p)
    {
        var tally = new Tally();
        for (int i = 0; i < 8; i++) { tally.Add(p.x); tally.Add(p.y); tally.Add(i); tally.Add(1); }
        return tally.sum;
    }
    static long tallied_and_counted(Point p)
    {
        var tally = new Tally();
        for (int i = 0; i < turns; i++) { tally.Add(p.x); tally.Add(p.y); tally.Add(i); }
        return tally.sum;
    }
    static long medium(Point p)
    {
        long sum = 0;
        sum = sum * 3 + p.x * 2 + p.y; sum = sum * 3 + p.x * 3 + p.y;
        sum = sum * 3 + p.x * 4 + p.y; sum = sum * 3 + p.x * 5 + p.y;
        return sum;
    }

    [MethodImpl(NoInlining)] public static long medium_callee_after_a_long_loop(int turn) {
        long sum = Tick();
        foreach (int n in numbers) sum += n;
        return medium(new Point((int)sum));
    }
    [MethodImpl(NoInlining)] public static long callee_with_a_loop_after_a_long_loop(int turn) {
        long sum = Tick();
        for (int i = 0; i < 400; i++) sum += numbers[i];
        return repeated(new Point((int)sum));
    }
    [MethodImpl(NoInlining)] public static long medium_callee_after_a_replaced_loop(int turn) {
        long sum = Tick();
        for (int i = 0; i < 11000; i++) sum += i;
        return medium(new Point((int)sum));
    }
    [MethodImpl(NoInlining)] public static long made_for_a_rare_callee_with_a_loop(int turn) {
        int t = Tick();
        return t % 16 == 0 ? repeated(new Point(t)) : noiseNoInline(t);
    }
    [MethodImpl(NoInlining)] public static long one_of_three_in_a_struct_escapes(int turn) {
        int t = Tick();
        var all = new Three { first = new Point(t), second = new Point(1), third = new Point(2) };
        sink = all.third;
        return noiseNoInline(t) + all.first.x + all.second.x;
    }
    [MethodImpl(NoInlining)] public static long subclass_after_a_gap(int turn) { sink = new AfterAGap(); return 0; }
    [MethodImpl(NoInlining)] public static long subclass_after_a_large_gap(int turn) { sink = new AfterALargeGap(); return 0; }
    [MethodImpl(NoInlining)] public static long rarely_passed_to_a_trivial_callee(int turn) {
        int t = Tick();
        var p = new Point(t);
        return t == 0 ? y_of(p) : noiseNoInline(p.x);
    }
    [MethodImpl(NoInlining)] public static long callee_tallies_4_times(int turn) {
        int t = Tick();
        return t < 0 ? 0 : tallied_4_times(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long callee_tallies_and_counts(int turn) {
        int t = Tick();
        return t < 0 ? 0 : tallied_and_counted(new Point(t));
    }
    [MethodImpl(NoInlining)] public static long two_strings_joined(int turn) {
        sink = name + name;
        return 0;
    }
    [MethodImpl(NoInlining)] public static long three_strings_joined(int turn) {
        sink = name + "/" + name;
        return 0;
    }
    [MethodImpl(NoInlining)] public static long fresh_set_of_strings(int turn) {
        return new HashSet<string>().Count + noiseNoInline(Tick());
    }
    [MethodImpl(NoInlining)] public static long fresh_dictionary_of_strings(int turn) {
        return new Dictionary<string, int>().Count + noiseNoInline(Tick());
    }
    [MethodImpl(NoInlining)] public static long set_to_dictionary_captured(int turn) {
        int t = Tick();
        return names.ToDictionary(s => s.Length + t).Count;
    }
    [MethodImpl(NoInlining)] public static long list_to_dictionary_captured(int turn) {
        int t = Tick();
        return list.ToDictionary(n => n + t, n => n - t).Count;
    }
}
