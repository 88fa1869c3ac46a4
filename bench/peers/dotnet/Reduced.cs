// The smallest forms of what the models missed in public reports, and their neighbours. The twins are in
// tests/models/reduced_dotnet.lua.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Cases
{
    public static void Setup(int size) => RuntimeHelpers.RunClassConstructor(typeof(Cases).TypeHandle);
    static string name = "circle";
    [MethodImpl(NoInlining)] public static long plus_int(int turn) => (name + (1000 + turn)).Length;
    [MethodImpl(NoInlining)] public static long interpolated_int(int turn) => $"{name}{1000 + turn}".Length;
    [MethodImpl(NoInlining)] public static long plus_five(int turn) => (name + name + name + name + name).Length;

    interface IGet { long Get(); }
    struct Cheap : IGet { public long N; public long Get() => N; }
    struct Dear : IGet { public long N; [MethodImpl(NoInlining)] public long Get() => N; }
    [MethodImpl(NoInlining)] public static long box_call_not_inlined(int turn) => ((IGet)new Dear { N = turn }).Get();
    sealed class Holder { public long N; }
    static Holder holder = new();
    [MethodImpl(NoInlining)] public static long box_in_local(int turn) { IGet g = new Cheap { N = turn }; holder.N = g.Get(); return holder.N; }
    [MethodImpl(NoInlining)] public static long box_in_local_returned(int turn) { IGet g = new Cheap { N = turn }; return g.Get(); }
    [MethodImpl(NoInlining)] public static long box_in_local_added(int turn) { IGet g = new Cheap { N = turn }; return turn + g.Get(); }

    static object[] kept;
    static void Looped(params object[] extra) { var all = new object[1 + extra.Length]; all[0] = name; for (int i = 0; i < extra.Length; i++) all[i + 1] = extra[i]; kept = all; }
    [MethodImpl(NoInlining)] public static long params_looped(int turn) { Looped(name); return kept.Length; }

    static int Count(params ReadOnlySpan<object> items) => Tally(items);
    [MethodImpl(NoInlining)] static int Tally(ReadOnlySpan<object> items) => items.Length;
    [MethodImpl(NoInlining)] public static long params_span(int turn) => Count(name, name, name);

    sealed class Big { public object Method; public ImmutableArray<int> Candidates; public int Best; }
    readonly struct Conv(int kind, Big big) { public readonly int Kind = kind; public readonly Big Big = big; public bool Exists => Kind != 0; }
    static Conv NoEmpty(int from, int to) { if (from == to) return new(1, null); return new(0, new Big { Best = -1 }); }
    static Conv WithEmpty(int from, int to) { if (from == to) return new(1, null); return new(0, new Big { Candidates = [], Best = -1 }); }
    [MethodImpl(AggressiveInlining)] static Conv Forced(int from, int to) { if (from == to) return new(1, null); return new(0, new Big { Candidates = [], Best = -1 }); }
    [MethodImpl(NoInlining)] public static long conv_no_empty(int turn) => NoEmpty(turn, 7).Exists ? 1 : 0;
    [MethodImpl(NoInlining)] public static long conv_with_empty_field(int turn) => WithEmpty(turn, 7).Kind;
    [MethodImpl(NoInlining)] public static long conv_forced(int turn) => Forced(turn, 7).Exists ? 1 : 0;
    [MethodImpl(AggressiveInlining)] static void LoopedForced(params object[] extra) { var all = new object[1 + extra.Length]; all[0] = name; for (int i = 0; i < extra.Length; i++) all[i + 1] = extra[i]; kept = all; }
    [MethodImpl(NoInlining)] public static long params_looped_forced(int turn) { LoopedForced(name); return kept.Length; }

    static int turns = 4;
    static long Ask(IGet g) => g.Get();
    static long Unwrap(object o) => o is Cheap c ? c.N : 0;
    [MethodImpl(NoInlining)] static int Noise(int n) => n & 1;
    static Conv WithStatic(int from, int to) { if (from == to) return new(1, null); return new(0, new Big { Method = name, Best = -1 }); }
    static Conv WithStatics(int from, int to) { if (from == to) return new(1, null); return new(0, new Big { Method = name, Best = turns }); }
    static Conv WithCall(int from, int to) { if (from == to) return new(1, null); return new(0, new Big { Best = Noise(from) }); }
    static Big MakeBig(int n) => new Big { Candidates = [], Best = n };
    static Big MakeBigger(int n) => new Big { Method = name, Candidates = [], Best = n + turns };
    static void Copied(params object[] extra) { var all = new object[extra.Length]; for (int i = 0; i < extra.Length; i++) all[i] = extra[i]; kept = all; }
    static long Total(params int[] values) { long sum = 0; foreach (int v in values) sum += v; return sum; }
    static long CountNames(params object[] items) { long n = 0; foreach (object o in items) if (o == (object)name) n++; return n; }
    static void KeepFirst(params object[] extra) { var all = new object[2]; all[0] = name; all[1] = extra[0]; kept = all; }

    // ---- boxes
    [MethodImpl(NoInlining)] public static long box_call_added(int turn) => turn + ((IGet)new Cheap { N = turn }).Get();
    [MethodImpl(NoInlining)] public static long box_in_local_added_to(int turn) { IGet g = new Cheap { N = turn }; return g.Get() + turn; }
    [MethodImpl(NoInlining)] public static long box_in_local_used_later(int turn) { IGet g = new Cheap { N = turn }; holder.N = turn; return g.Get(); }
    [MethodImpl(NoInlining)] public static long box_in_local_summed(int turn) { long sum = 0; for (int k = 0; k < turns; k++) { IGet g = new Cheap { N = k }; sum += g.Get(); } return sum; }
    [MethodImpl(NoInlining)] public static long box_call_not_inlined_in_a_loop(int turn) { long sum = 0; for (int k = 0; k < turns; k++) sum += ((IGet)new Dear { N = k }).Get(); return sum; }
    [MethodImpl(NoInlining)] public static long box_in_local_not_inlined(int turn) { IGet g = new Dear { N = turn }; return g.Get(); }
    [MethodImpl(NoInlining)] public static long box_in_local_added_not_inlined(int turn) { IGet g = new Dear { N = turn }; return turn + g.Get(); }
    [MethodImpl(NoInlining)] public static long box_called_twice_not_inlined(int turn) { IGet g = new Dear { N = turn }; return g.Get() + g.Get(); }
    [MethodImpl(NoInlining)] public static long box_passed_then_not_inlined(int turn) => Ask(new Dear { N = turn });
    [MethodImpl(NoInlining)] public static long box_in_local_unboxed(int turn) { object o = (long)turn; return turn + (long)o; }
    [MethodImpl(NoInlining)] public static long box_tested(int turn) => (object)new Cheap { N = turn } is IGet ? 1 : 0;
    [MethodImpl(NoInlining)] public static long box_in_local_tested(int turn) { object o = new Cheap { N = turn }; return o is IGet ? 1 : 0; }
    [MethodImpl(NoInlining)] public static long box_tested_and_unboxed(int turn) { object o = new Cheap { N = turn }; return o is Cheap c ? c.N : 0; }
    [MethodImpl(NoInlining)] public static long box_tested_and_called(int turn) { object o = new Cheap { N = turn }; return o is IGet g ? g.Get() : 0; }
    [MethodImpl(NoInlining)] public static long box_in_local_tested_twice(int turn) { object o = new Cheap { N = turn }; return o is Dear ? 2 : o is Cheap ? 1 : 0; }
    [MethodImpl(NoInlining)] public static long box_tested_by_a_callee(int turn) => Unwrap(new Cheap { N = turn });

    // ---- callees that make objects
    [MethodImpl(NoInlining)] public static long conv_no_empty_field(int turn) => NoEmpty(turn, 7).Kind;
    [MethodImpl(NoInlining)] public static long conv_with_empty_after_a_branch(int turn) { if (turn < 0) holder.N++; return WithEmpty(turn, 7).Kind; }
    [MethodImpl(NoInlining)] public static long conv_with_empty_in_a_branch(int turn) => (turn & 1) == 1 ? WithEmpty(turn, 7).Kind : holder.N;
    [MethodImpl(NoInlining)] public static long conv_with_a_static(int turn) => WithStatic(turn, 7).Kind;
    [MethodImpl(NoInlining)] public static long conv_with_two_statics(int turn) => WithStatics(turn, 7).Kind;
    [MethodImpl(NoInlining)] public static long conv_with_two_statics_after_a_branch(int turn) { if (turn < 0) holder.N++; return WithStatics(turn, 7).Kind; }
    [MethodImpl(NoInlining)] public static long conv_with_a_call(int turn) => WithCall(turn, 7).Kind;
    [MethodImpl(NoInlining)] public static long big_from_a_factory(int turn) => MakeBig(turn).Best;
    [MethodImpl(NoInlining)] public static long big_with_statics_from_a_factory(int turn) => MakeBigger(turn).Best;
    [MethodImpl(NoInlining)] public static long big_with_statics_after_a_branch(int turn) { if (turn < 0) holder.N++; return MakeBigger(turn).Best; }
    [MethodImpl(NoInlining)] public static long params_looped_after_a_branch(int turn) { if (turn < 0) holder.N++; Looped(name); return kept.Length; }
    [MethodImpl(NoInlining)] public static long params_copied(int turn) { Copied(name, name); return kept.Length; }
    [MethodImpl(NoInlining)] public static long params_summed(int turn) => Total(turn, 1, 2);
    [MethodImpl(NoInlining)] public static long params_counted(int turn) => CountNames(name, name);
    [MethodImpl(NoInlining)] public static long params_first_kept(int turn) { KeepFirst(name); return kept.Length; }
    static long TotalByIndex(params int[] values) { long sum = 0; for (int k = 0; k < values.Length; k++) sum += values[k]; return sum; }
    [MethodImpl(NoInlining)] public static long params_summed_after_a_branch(int turn) { if (turn < 0) holder.N++; return Total(turn, 1, 2); }
    [MethodImpl(NoInlining)] public static long params_summed_by_index(int turn) => TotalByIndex(turn, 1, 2);
    [MethodImpl(NoInlining)] public static long params_summed_by_index_after_a_branch(int turn) { if (turn < 0) holder.N++; return TotalByIndex(turn, 1, 2); }
    [MethodImpl(NoInlining)] public static long params_counted_after_a_branch(int turn) { if (turn < 0) holder.N++; return CountNames(name, name); }
    struct Range { public long From, To; }
    sealed class Window { public Range Range; public int Step; }
    static Range whole = new() { From = 0, To = 9 };
    static Window Whole(int step) => new Window { Range = whole, Step = step };
    static Window Upto(int step) => new Window { Step = step + (int)whole.To };
    [MethodImpl(NoInlining)] public static long factory_reads_a_static_struct(int turn) { if (turn < 0) holder.N++; return Whole(turn).Step; }
    [MethodImpl(NoInlining)] public static long factory_reads_its_field(int turn) { if (turn < 0) holder.N++; return Upto(turn).Step; }
    static Func<int, int> Adder(int n) => x => x + n;
    [MethodImpl(NoInlining)] public static long lambda_from_a_factory(int turn) => Adder(turn)(1);
    [MethodImpl(NoInlining)] public static long lambda_from_a_factory_after_a_branch(int turn) { if (turn < 0) holder.N++; return Adder(turn)(1); }

    // ---- loops that seldom run
    static IEnumerable<int> numbers = new List<int> { 1, 2, 3 };
    [MethodImpl(NoInlining)] public static long enumerator_in_2_of_16(int turn) { long sum = 0; if (turn < 2) foreach (int n in numbers) sum += n; return sum; }
    [MethodImpl(NoInlining)] public static long enumerator_in_4_of_16(int turn) { long sum = 0; if (turn < 4) foreach (int n in numbers) sum += n; return sum; }
    [MethodImpl(NoInlining)] public static long enumerator_in_1_of_16(int turn) { long sum = 0; if (turn == 7) foreach (int n in numbers) sum += n; return sum; }
    [MethodImpl(NoInlining)] public static long enumerator_in_8_of_16(int turn) { long sum = 0; if (turn < 8) foreach (int n in numbers) sum += n; return sum; }
    [MethodImpl(NoInlining)] public static long enumerator_in_12_of_16(int turn) { long sum = 0; if (turn < 12) foreach (int n in numbers) sum += n; return sum; }
    [MethodImpl(NoInlining)] public static long enumerator_in_16_of_16(int turn) { long sum = 0; if (turn < 16) foreach (int n in numbers) sum += n; return sum; }
    [MethodImpl(NoInlining)] public static long box_tested_by_a_callee_after_a_branch(int turn) { if (turn < 0) holder.N++; return Unwrap(new Cheap { N = turn }); }
}
