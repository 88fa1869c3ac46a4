// When a running loop is replaced. `run CASE TURNS CALLS` prints the bytes of each of the first calls: the object after
// the loop is on the heap in tier 0. tests/models/test_tiers.py has the figures.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

sealed class Total { public long Sum; }

static class Cases
{
    static int turns;

    public static void Setup(int size) => turns = size;

    [MethodImpl(NoInlining)]
    public static long object_after_a_loop(int turn)
    {
        long sum = 0;
        for (int i = 0; i < turns; i++) sum += i;
        var total = new Total { Sum = sum };
        return total.Sum;
    }
}
