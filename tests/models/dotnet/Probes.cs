// What the probes of probes.py refer to, and how one is run. probes.lua is its twin.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Linq;
using System.Text;

// The tag tells equal objects apart in what is printed.
interface ITagged { int GetTag(); }

class Thing : ITagged
{
    public int Tag;
    public int GetTag() => Tag;
}

class Sku : Thing, IComparable
{
    public int Id;
    public override int GetHashCode() => Id;
    public override bool Equals(object other) => other is Sku sku && Id == sku.Id;
    public int CompareTo(object other) => other == null ? 1 : Id.CompareTo(((Sku)other).Id);
}

class Gift : Sku { }

// It hashes as a Sku does, and is none.
class Code : Thing
{
    public int Number;
    public override int GetHashCode() => Number;
    public override bool Equals(object other) => other is Code code && Number == code.Number;
}

struct Cell : ITagged
{
    public string Name;
    public double Weight;
    public Thing Owner;
    public int GetTag() => 0;
}

class ByRank<T> : IEqualityComparer<T>, IComparer<T>
{
    public bool Equals(T a, T b) => Cases.Rank(a) == Cases.Rank(b);
    public int GetHashCode(T x) => -Cases.Rank(x) / 2;
    public int Compare(T a, T b) => Cases.Rank(b) - Cases.Rank(a);
}

static partial class Cases
{
    public static void Setup(int size) => RunProbes();
    public static long nothing(int turn) => 0;

    static string Fresh(string text) => new string(text.AsSpan());
    static Sku Sku(int tag, int id) => new Sku { Tag = tag, Id = id };
    static Cell Cell(string name, double weight, Thing owner) => new Cell { Name = name, Weight = weight, Owner = owner };
    const double NaN = double.NaN;

    public static readonly Array[] Pools =
    {
        new int[] { 0, 1, 2, 3, -1, 7, int.MaxValue, int.MinValue },
        new long[] { 0, 1, 2, -1, 1L << 32, (1L << 32) + 1, long.MaxValue, long.MinValue },
        new double[] { NaN, -NaN, 0.0, -0.0, 1, -1, 2.5, double.PositiveInfinity },
        new string[] { null, "", "ab", Fresh("ab"), "B", "a", "b", "abc" },
        new Sku[] { null, Sku(1, 1), Sku(2, 1), Sku(3, 2), new Gift { Tag = 4, Id = 2 }, Sku(5, -3), Sku(6, 0) },
        Things(),
        Things().Cast<ITagged>().Concat(new ITagged[] { Cell("a", 1, null), Cell("a", 1, null) }).ToArray(),
        new object[] { null, "ab", Fresh("ab"), 1, 1, 1L, 1.0, NaN, -NaN, true, Sku(1, 1), Sku(2, 1),
                       new Code { Tag = 3, Number = 1 }, Cell(null, NaN, null), Cell(null, NaN, null) },
        new Cell[] { default, Cell(null, -0.0, null), Cell("ab", NaN, null), Cell(Fresh("ab"), -NaN, null),
                     Cell(null, 1, Sku(1, 1)), Cell(null, 1, Sku(2, 1)), Cell(null, 1, new Code { Tag = 3, Number = 1 }) },
    };

    static Thing[] Things() => new Thing[] { null, Sku(1, 1), Sku(2, 1), new Gift { Tag = 3, Id = 1 }, Sku(4, 2),
        new Code { Tag = 5, Number = 1 }, new Code { Tag = 6, Number = 1 }, new Thing { Tag = 7 }, new Thing { Tag = 8 } };

    static string Eighths(double x) =>
        double.IsNaN(x) ? "NaN" : Math.Abs(x) > 1e15 ? (x > 0 ? "huge" : "-huge") : x == 0 && 1 / x < 0 ? "-0" : Math.Floor(x * 8) + "/8";

    static string Part(object x, string name) => Text(x.GetType().GetProperty(name).GetValue(x));
    static string Items(IEnumerable items) => "[" + string.Concat(items.Cast<object>().Select(x => Text(x) + ",")) + "]";

    public static string Text(object value) => value switch
    {
        null => "nil",
        bool x => x ? "true" : "false",
        char x => "" + (int)x,
        double x => Eighths(x),
        string or StringBuilder => "'" + value.ToString().Replace("\n", "/").Replace("\0", "/") + "'",
        Thing x => "#" + x.Tag,
        Cell x => "(" + Text(x.Name) + Text(x.Weight) + Text(x.Owner) + ")",
        IEnumerable x => Items(x),
        _ when value.GetType().Name.StartsWith("KeyValuePair") => Part(value, "Key") + ":" + Part(value, "Value"),
        _ when value.GetType().Name.StartsWith("LinkedListNode") => Part(value, "Value"),
        _ => value.ToString(),
    };

    public static int Rank(object x) => Text(x).Sum(each => each) % 4;
}

class Probes<T>
{
    const int Runs = 16;
    static readonly T[] Pool = (T[])Cases.Pools.Single(pool => pool.GetType() == typeof(T[]));
    static readonly StringBuilder Line = new();
    static long state;

    public static T[] A, B;
    public static T X, Y;
    public static int I, N;
    public static object Kept;
    public static readonly IEqualityComparer<T> SAME = new ByRank<T>();
    public static readonly IComparer<T> ORDER = new ByRank<T>();
    public static int RANK(T x) => Cases.Rank(x);
    public static bool IS_LOW(T x) => RANK(x) < 2;
    public static int BY_RANK(T a, T b) => RANK(a) - RANK(b);
    public static void Show(object value) => Line.Append(Cases.Text(value)).Append(' ');

    public static C Filled<C>(C map) where C : IDictionary<T, int>
    {
        for (int i = 0; i < A.Length; i++)
            if (A[i] != null) map[A[i]] = i;
        return map;
    }

    static int Below(int limit) => (int)((state = state * 48271 % int.MaxValue) % limit);
    static int Small() => Below(16) switch { 0 => -1, 1 => int.MaxValue, int n => n % 4 };

    static T[] Some(int most)
    {
        var items = new T[Below(most + 1)];
        for (int i = 0; i < items.Length; i++) items[i] = Pool[Below(Pool.Length)];
        return items;
    }

    public static void Probe(int seed, Action run)
    {
        state = seed;
        for (int turn = 0; turn < Runs; turn++)
        {
            (A, B, X, Y, I, N) = (Some(6), Some(60), Pool[Below(Pool.Length)], Pool[Below(Pool.Length)], Small(), Small());
            try { run(); } catch (Exception) { Line.Clear().Append("throws "); }
            Console.Write(Line.Append("| "));
            Line.Clear();
        }
        Console.WriteLine();
    }

    // The first call fills the runtime's caches.
    public static void Weigh(int seed, Action run) => Probe(seed, () =>
    {
        run();
        long before = GC.GetAllocatedBytesForCurrentThread();
        run();
        long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        Line.Append(bytes).Append(' '); // a box for Show would be made before the count is read
        Show(Kept);
    });
}
