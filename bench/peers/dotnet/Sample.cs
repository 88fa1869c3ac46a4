// A sample of everyday C# that was written after the models were settled, to score them on code they had not seen.
// bench/peers/dotnet/sample_dotnet.lua is its literal port. Nothing may be fitted to it without drawing a new sample.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text;
using static System.Runtime.CompilerServices.MethodImplOptions;

sealed class Employee { public int Id, Team, Age; public long Salary; public string Name; public List<int> Skills; }
sealed class Report { public int Team, Heads; public long Payroll; }
sealed class Interval
{
    public int Start, End;
    public Interval Intersect(Interval other) => new Interval { Start = Math.Max(Start, other.Start), End = Math.Min(End, other.End) };
    public int Length() => Math.Max(0, End - Start);
}
struct Reading { public int Sensor; public double Value; }

interface IRule { bool Accepts(Employee employee); }
sealed class MinimumAge : IRule { public int Age; public bool Accepts(Employee employee) => employee.Age >= Age; }
sealed class InTeam : IRule { public int Team; public bool Accepts(Employee employee) => employee.Team == Team; }

sealed class Request
{
    public int Page, Size;
    public bool Archived;
    public Request WithPage(int page) { Page = page; return this; }
    public Request WithSize(int size) { Size = size; return this; }
}

sealed class Bag : IEnumerable<int>
{
    public int[] Items;
    public IEnumerator<int> GetEnumerator() { for (int i = 0; i < Items.Length; i++) yield return Items[i]; }
    System.Collections.IEnumerator System.Collections.IEnumerable.GetEnumerator() => GetEnumerator();
}

sealed class Gate
{
    public int Holders;
    public Lease Enter() { Holders++; return new Lease { Gate = this }; }
}
sealed class Lease : IDisposable { public Gate Gate; public void Dispose() => Gate.Holders--; }

abstract class Message { public int Sender; }
sealed class Ping : Message { }
sealed class Payload : Message { public int Size; }

static class Cases
{
    static List<Employee> staff;
    static Reading[] readings;
    static int[] scores;
    static Dictionary<string, int> stock;
    static Dictionary<int, List<int>> friends;
    static IEnumerable<int> backlog;
    static Interval[] meetings;
    static Message[] inbox;
    static string[] lines;
    static Bag bag;
    static Gate gate;
    static Queue<Message> outbox;

    public static void Setup(int size)
    {
        (staff, readings, scores, friends) = (new(), new Reading[10], new int[20], new());
        string[] names = { "Ann", "Boris", "Chidi", "Dana", "Emil" };
        for (int i = 0; i < 15; i++)
            staff.Add(new Employee { Id = i, Team = i % 3, Age = 22 + i * 7 % 40, Salary = 3000 + i * 13 % 9 * 250, Name = names[i % 5], Skills = new() { i % 4, 4 + i % 3 } });
        for (int i = 0; i < 10; i++) readings[i] = new Reading { Sensor = i % 3, Value = i * 1.5 };
        for (int i = 0; i < 20; i++) scores[i] = i * 37 % 101;
        for (int i = 0; i < 16; i++) friends[i] = new() { (i + 1) % 16, (i + 5) % 16, (i + 6) % 16 };
        stock = new() { ["bolt"] = 40, ["nut"] = 3, ["washer"] = 0, ["screw"] = 12, ["rivet"] = 7 };
        backlog = new Queue<int>(scores);
        (meetings, inbox) = (new Interval[4], new Message[8]);
        for (int i = 0; i < 4; i++) meetings[i] = new Interval { Start = i * 5, End = i * 5 + 3 };
        for (int i = 0; i < 8; i++) inbox[i] = i % 3 == 0 ? new Ping { Sender = i } : new Payload { Sender = i, Size = i * 10 };
        lines = new[] { "bolt=12", "screw=340", "nut=5", "rivet=77" };
        (bag, gate, outbox) = (new Bag { Items = scores }, new Gate(), new(4));
    }

    [MethodImpl(NoInlining)]
    public static long team_payroll(int turn) => staff.Where(e => e.Team == turn % 3).Sum(e => e.Salary);

    [MethodImpl(NoInlining)]
    public static long best_paid_ids(int turn)
    {
        List<int> ids = staff.OrderByDescending(e => e.Salary).Take(5).Select(e => e.Id).ToList();
        return ids[turn % 5];
    }

    [MethodImpl(NoInlining)]
    public static long team_reports(int turn)
    {
        Report[] reports = staff.GroupBy(e => e.Team)
            .Select(g => new Report { Team = g.Key, Heads = g.Count(), Payroll = g.Sum(e => e.Salary) }).ToArray();
        return reports[turn % 3].Payroll + reports[0].Heads;
    }

    [MethodImpl(NoInlining)]
    public static long distinct_skills(int turn) => staff.SelectMany(e => e.Skills).Distinct().Count() + turn;

    [MethodImpl(NoInlining)]
    public static long anyone_with_skill(int turn)
    {
        int skill = turn % 8;
        return staff.Any(e => e.Age > 30 && e.Skills.Contains(skill)) ? 1 : 0;
    }

    [MethodImpl(NoInlining)]
    public static long optional_filters(int turn)
    {
        IEnumerable<Employee> query = staff;
        if (turn % 2 == 1) query = query.Where(e => e.Age > 30);
        if (turn % 4 == 3) query = query.Where(e => e.Team == 1);
        return query.Count();
    }

    [MethodImpl(NoInlining)]
    public static long peak_reading(int turn)
    {
        int sensor = turn % 3;
        return (long)readings.Where(r => r.Sensor == sensor).Select(r => r.Value).Max();
    }

    [MethodImpl(NoInlining)]
    public static long score_steps(int turn) => scores.Zip(scores.Skip(1), (a, b) => b - a).Count(step => step > 0) + turn;

    [MethodImpl(NoInlining)]
    public static long latest_scores(int turn)
    {
        long total = turn;
        foreach (int score in Enumerable.Reverse(scores).Take(4)) total += score;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long low_stock(int turn)
    {
        List<string> low = stock.Where(item => item.Value < 10).Select(item => item.Key).ToList();
        return low[turn % low.Count].Length;
    }

    [MethodImpl(NoInlining)]
    public static long payload_bytes(int turn) => inbox.OfType<Payload>().Sum(p => p.Size) + turn;

    [MethodImpl(NoInlining)]
    public static long index_by_team(int turn)
    {
        var teams = new Dictionary<int, List<Employee>>();
        foreach (Employee employee in staff)
        {
            if (!teams.TryGetValue(employee.Team, out List<Employee> members)) teams[employee.Team] = members = new List<Employee>();
            members.Add(employee);
        }
        return teams[turn % 3][1].Id;
    }

    [MethodImpl(NoInlining)]
    public static long friends_of_friends(int turn)
    {
        var found = new HashSet<int>();
        foreach (int friend in friends[turn])
            foreach (int other in friends[friend]) found.Add(other);
        found.Remove(turn);
        return found.Count;
    }

    [MethodImpl(NoInlining)]
    public static long median_score(int turn)
    {
        var sorted = new List<int>(scores);
        sorted.Sort();
        return sorted[sorted.Count / 2] + turn;
    }

    [MethodImpl(NoInlining)]
    public static long nearest_in_age(int turn)
    {
        int age = 25 + turn;
        var copy = staff.ToList();
        copy.Sort((a, b) => Math.Abs(a.Age - age) - Math.Abs(b.Age - age));
        return copy[0].Age;
    }

    [MethodImpl(NoInlining)]
    public static long backlog_total(int turn)
    {
        long total = 0;
        foreach (int item in backlog)
            if (item > turn) total += item;
        return total;
    }

    [MethodImpl(NoInlining)]
    public static long bag_total(int turn)
    {
        long total = turn;
        foreach (int item in bag) total += item;
        return total;
    }

    static IEnumerable<List<int>> Batches(IEnumerable<int> items, int size)
    {
        var batch = new List<int>(size);
        foreach (int item in items)
        {
            batch.Add(item);
            if (batch.Count < size) continue;
            yield return batch;
            batch = new List<int>(size);
        }
        if (batch.Count > 0) yield return batch;
    }

    [MethodImpl(NoInlining)]
    public static long batch_heads(int turn)
    {
        long total = turn;
        foreach (List<int> batch in Batches(scores, 8)) total += batch[0];
        return total;
    }

    static IEnumerable<long> Delays(long first)
    {
        for (long delay = first; ; delay *= 2) yield return delay;
    }

    [MethodImpl(NoInlining)]
    public static long backoff_total(int turn) => Delays(turn + 1).TakeWhile(d => d < 1000).Sum();

    [MethodImpl(NoInlining)]
    public static long parse_setting(int turn)
    {
        string[] parts = lines[turn % 4].Split('=');
        return stock[parts[0]] + int.Parse(parts[1]);
    }

    [MethodImpl(NoInlining)]
    public static long name_list(int turn)
    {
        var text = new StringBuilder();
        foreach (Employee employee in staff)
        {
            if (employee.Team != turn % 3) continue;
            if (text.Length > 0) text.Append(", ");
            text.Append(employee.Name);
        }
        return text.ToString().Length;
    }

    [MethodImpl(NoInlining)]
    public static long badge_text(int turn)
    {
        Employee employee = staff[turn % 15];
        string badge = $"{employee.Name.ToUpperInvariant()} #{employee.Id}";
        return badge.Length;
    }

    [MethodImpl(NoInlining)]
    public static long busy_minutes(int turn)
    {
        var window = new Interval { Start = turn, End = turn + 8 };
        long busy = 0;
        foreach (Interval meeting in meetings) busy += meeting.Intersect(window).Length();
        return busy;
    }

    [MethodImpl(NoInlining)]
    public static long fluent_request(int turn)
    {
        Request request = new Request().WithPage(turn).WithSize(25);
        return request.Archived ? 0 : request.Page * request.Size;
    }

    static int CountAccepted(IRule rule)
    {
        int count = 0;
        for (int i = 0; i < staff.Count; i++)
            if (rule.Accepts(staff[i])) count++;
        return count;
    }

    [MethodImpl(NoInlining)]
    public static long strategy_object(int turn) => turn < 0 ? 0 : CountAccepted(new MinimumAge { Age = 30 + turn });

    [MethodImpl(NoInlining)]
    public static long all_rules(int turn)
    {
        IRule[] rules = { new MinimumAge { Age = 25 }, new InTeam { Team = 1 } };
        foreach (IRule rule in rules)
            if (!rule.Accepts(staff[turn % 15])) return 0;
        return 1;
    }

    [MethodImpl(NoInlining)]
    public static long leased_read(int turn)
    {
        using (gate.Enter()) return scores[turn] + gate.Holders;
    }

    static Func<int, int> Clamp(int low, int high) => value => Math.Min(high, Math.Max(low, value));

    [MethodImpl(NoInlining)]
    public static long clamped_total(int turn)
    {
        Func<int, int> clamp = Clamp(turn, 60);
        long total = 0;
        foreach (int score in scores) total += clamp(score);
        return total;
    }

    static int Retry(int attempts, Func<int, int> action)
    {
        for (int attempt = 1; ; attempt++)
        {
            int status = action(attempt);
            if (status >= 0 || attempt == attempts) return status;
        }
    }

    [MethodImpl(NoInlining)]
    public static long retried_call(int turn)
    {
        int needed = turn % 4;
        int status = Retry(3, attempt => attempt >= needed ? scores[attempt] : -1);
        return status < 0 ? 500 : status;
    }

    [MethodImpl(NoInlining)]
    public static long post_and_pump(int turn)
    {
        outbox.Enqueue(turn % 4 == 0 ? new Ping { Sender = turn } : new Payload { Sender = turn, Size = 64 });
        long total = 0;
        while (outbox.TryDequeue(out Message message)) total += message is Payload payload ? payload.Size : 1;
        return total;
    }
}
