// The twin of tests/models/queries.lua. It reads chains from the file that CHAINS names, one on a line:
//     element source size stage.stage end
// and prints the result of each, or "trap", and the bytes that it allocates. tests/models/measure runs it.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.IO;
using System.Linq;
using System.Text;

sealed class Item : IEquatable<Item>
{
    public int Number;
    public bool Equals(Item other) => Number == other.Number;
    public override int GetHashCode() => Number;
}
struct Cell { public int X, Y; }
struct Tagged { public long Number; public Item Owner; }
sealed class Holder { public int Number; }

sealed class Queries<T>
{
    static Func<int, T> make;
    static Func<T, int> number;
    static T[] others;
    static List<T> pair;
    static T wanted;

    public Queries(Func<int, T> maker, Func<T, int> reader)
    {
        (make, number) = (maker, reader);
        others = new[] { make(3), make(40), make(5) };
        pair = new List<T> { make(1), make(2) };
        wanted = make(5);
    }

    sealed class Descending : IComparer<T> { public int Compare(T a, T b) => number(b) - number(a); }
    static readonly IComparer<T> descending = new Descending();

    static IEnumerable<T> Yielded(T[] items) { foreach (T item in items) yield return item; }

    static long Digest(IEnumerable<T> items)
    {
        long digest = 0;
        foreach (T item in items) digest = (digest * 31 + number(item) + 1) % 1000003;
        return digest;
    }

    // Each prepares a collection, and gives what is measured: the sequence that the chain starts from.
    static Func<IEnumerable<T>> Source(string name, T[] items)
    {
        IEnumerable<T> made = name switch
        {
            "array" => items,
            "list" => new List<T>(items),
            "set" => new HashSet<T>(items),
            "queue" => new Queue<T>(items),
            "stack" => new Stack<T>(items),
            "linked_list" => new LinkedList<T>(items),
            "read_only" => new ReadOnlyCollection<T>(new List<T>(items)),
            "immutable" => ImmutableArray.Create(items),
            "values" => Enumerable.Range(0, items.Length).ToDictionary(i => i, i => items[i]).Values,
            "sorted_values" => new SortedList<int, T>(Enumerable.Range(0, items.Length).ToDictionary(i => i, i => items[i])).Values,
            _ => null,
        };
        return name switch
        {
            "generator" => () => Yielded(items),
            "range" => () => Enumerable.Range(0, items.Length) is IEnumerable<T> same ? same : null,
            "repeated" => () => Enumerable.Repeat(wanted, items.Length),
            "empty" => () => Enumerable.Empty<T>(),
            _ => () => made,
        };
    }

    static IEnumerable<T> Stage(string name, IEnumerable<T> s) => name switch
    {
        "-" => s,
        "where" => s.Where(x => number(x) % 3 != 0),
        "select" => s.Select(x => x),
        "select_via_long" => s.Select(x => (long)number(x)).Select(n => others[n % 3]),
        "select_via_object" => s.Select(x => new Holder { Number = number(x) }).Select(h => others[h.Number % 3]),
        "select_many" => s.SelectMany(x => pair),
        "select_many_lazy" => s.SelectMany(x => Yielded(others)),
        "skip" => s.Skip(2),
        "skip_none" => s.Skip(0),
        "take" => s.Take(5),
        "take_one" => s.Take(1),
        "take_none" => s.Take(0),
        "take_while" => s.TakeWhile(x => number(x) != 9),
        "skip_while" => s.SkipWhile(x => number(x) != 9),
        "zip" => s.Zip(others, (x, y) => y),
        "concat" => s.Concat(pair),
        "concat_lazy" => s.Concat(Yielded(others)),
        "concat_after" => others.Concat(s),
        "distinct" => s.Distinct(),
        "except" => s.Except(others),
        "intersect" => s.Intersect(others),
        "of_type" => s.OfType<T>(),
        "reverse" => Enumerable.Reverse(s),
        "order_by" => s.OrderBy(x => number(x) % 4),
        "order_by_descending" => s.OrderByDescending(x => (long)number(x)),
        "then_by" => s.OrderBy(x => number(x) % 4).ThenByDescending(x => number(x)),
        "group_firsts" => s.GroupBy(x => number(x) % 9).Select(g => g.First()),
        "group_members" => s.GroupBy(x => (long)number(x) % 3).SelectMany(g => g),
        _ => throw new ArgumentException(name),
    };

    static long End(string name, IEnumerable<T> s)
    {
        switch (name)
        {
            case "foreach": return Digest(s);
            case "twice": return Digest(s) + Digest(s);
            case "count_then_foreach": return s.Count() + Digest(s);
            case "sum": return (long)(s switch
                { IEnumerable<int> i => i.Sum(), IEnumerable<long> l => l.Sum(), _ => ((IEnumerable<double>)s).Sum() });
            case "min": return (long)(s switch
                { IEnumerable<int> i => i.Min(), IEnumerable<long> l => l.Min(), _ => ((IEnumerable<double>)s).Min() });
            case "max": return (long)(s switch
                { IEnumerable<int> i => i.Max(), IEnumerable<long> l => l.Max(), _ => ((IEnumerable<double>)s).Max() });
            case "average": return (long)(s switch
                { IEnumerable<int> i => i.Average(), IEnumerable<long> l => l.Average(), _ => ((IEnumerable<double>)s).Average() });
            case "sum_of": return s.Sum(x => number(x));
            case "min_of": return s.Min(x => number(x));
            case "max_of": return s.Max(x => (long)number(x));
            case "average_of": return (long)s.Average(x => number(x));
            case "min_by": return Number(s.MinBy(x => number(x) % 4));
            case "max_by": return Number(s.MaxBy(x => number(x) % 4));
            case "count": return s.Count();
            case "count_if": return s.Count(x => number(x) > 4);
            case "any": return s.Any() ? 1 : 0;
            case "any_match": return s.Any(x => number(x) == 5) ? 1 : 0;
            case "all": return s.All(x => number(x) != 5) ? 1 : 0;
            case "contains": return s.Contains(wanted) ? 1 : 0;
            case "first": return number(s.First());
            case "first_match": return number(s.First(x => number(x) > 1));
            case "first_or_default": return Number(s.FirstOrDefault());
            case "first_or_default_match": return Number(s.FirstOrDefault(x => number(x) == 5));
            case "last": return number(s.Last());
            case "last_match": return number(s.Last(x => number(x) > 1));
            case "last_or_default": return Number(s.LastOrDefault());
            case "aggregate": return s.Aggregate(1L, (total, x) => (total * 3 + number(x)) % 1000003);
            case "to_array": return Digest(s.ToArray());
            case "to_list": return Digest(s.ToList());
            case "to_hash_set": return Digest(s.ToHashSet());
            case "to_dictionary": return s.ToDictionary(x => number(x)).Count;
            case "to_dictionary_of": return s.ToDictionary(x => (long)number(x), x => number(x)).Count;
            case "groups_counted": return s.GroupBy(x => number(x)).Count();
            case "groups_listed": return s.GroupBy(x => number(x) % 5).ToList().Count;
            case "groups_summed": return s.GroupBy(x => number(x) % 5).ToArray().Sum((IGrouping<int, T> g) => g.Key * g.Sum((T x) => number(x)));
            case "new_list": return Digest(new List<T>(s));
            case "new_queue": { var queue = new Queue<T>(s); queue.Enqueue(wanted); queue.Dequeue(); return Digest(queue); }
            case "new_stack": { var stack = new Stack<T>(s); stack.Push(wanted); return Digest(stack.ToArray()); }
            case "new_linked_list": return Digest(new LinkedList<T>(s));
            case "add_range": { var list = new List<T>(pair); list.AddRange(s); list.Insert(1, wanted); return Digest(list); }
            case "find_all": return Digest(s.ToList().FindAll(x => number(x) > 4));
            case "remove_all": { var list = s.ToList(); return list.RemoveAll(x => number(x) > 4) + Digest(list); }
            case "sort": { var list = s.ToList(); list.Sort((a, b) => number(a) % 4 - number(b) % 4); return Digest(list); }
            case "sort_with_comparer": { var array = s.ToArray(); Array.Sort(array, descending); return Digest(array); }
            case "union_with": { var set = new HashSet<T>(others); set.UnionWith(s); set.ExceptWith(pair); return Digest(set); }
            case "fill_dictionary":
                var map = new Dictionary<T, int>();
                foreach (T x in s) map[x] = map.TryGetValue(x, out int seen) ? seen + 1 : 1;
                return Digest(new Dictionary<T, int>(map).Keys) + map.Values.Sum();
            case "fill_sorted_list":
                var sorted = new SortedList<int, T>();
                foreach (T x in s) sorted[number(x)] = x;
                return Digest(sorted.Values) + sorted.Count(entry => entry.Key > 4);
            case "build_text":
                var text = new StringBuilder();
                foreach (T x in s) text.Append(number(x) * 37).Append(", ");
                long length = text.ToString().Length;
                return length + text.Clear().Append("again and again and again").Length;
            default: throw new ArgumentException(name);
        }
    }

    static long Number(T item) => item is null ? -1 : number(item);

    // The first run fills the caches of delegates and the pools.
    public string Measure(string[] chain)
    {
        var source = Source(chain[1], Enumerable.Range(0, int.Parse(chain[2])).Select(i => make(i * 7 % 50)).ToArray());
        string[] stages = chain[3].Split('.');
        long result = 0, bytes = 0;
        for (int run = 0; run < 2; run++)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            IEnumerable<T> items = source();
            foreach (string stage in stages) items = Stage(stage, items);
            try { result = End(chain[4], items); }
            catch (Exception e) when (e is InvalidOperationException || e.Message.Contains("same key")) { return "trap -"; }
            bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        }
        return $"{result} {bytes}";
    }
}

static class Cases
{
    public static long nothing(int turn) => 0;

    public static void Setup(int size)
    {
        var owner = new Item();
        var elements = new Dictionary<string, Func<string[], string>>
        {
            ["i32"] = new Queries<int>(n => n, x => x).Measure,
            ["i64"] = new Queries<long>(n => n, x => (int)x).Measure,
            ["u8"] = new Queries<byte>(n => (byte)n, x => x).Measure,
            ["f64"] = new Queries<double>(n => n + 0.5, x => (int)x).Measure,
            ["string"] = new Queries<string>(n => n.ToString(), x => int.Parse(x)).Measure,
            ["class"] = new Queries<Item>(n => new Item { Number = n }, x => x.Number).Measure,
            ["struct"] = new Queries<Cell>(n => new Cell { X = n, Y = n / 2 }, x => x.X).Measure,
            ["mixed_struct"] = new Queries<Tagged>(n => new Tagged { Number = n, Owner = owner }, x => (int)x.Number).Measure,
        };
        var lines = new StringBuilder();
        foreach (string line in File.ReadLines(Environment.GetEnvironmentVariable("CHAINS")))
            lines.AppendLine(elements[line.Split(' ')[0]](line.Split(' ')));
        Console.Write(lines);
    }
}
