import java.util.*;
import java.util.function.*;

/** What the cases of edges.py refer to, and how one is run. edges.lua is its twin. */
class Edges {
    /** Its hash puts many keys in one bucket. */
    static class Key {
        final int id;
        Key(int id) { this.id = id; }
        public int hashCode() { return id % 2; }
        public boolean equals(Object other) { return other instanceof Key key && key.id == id; }
    }

    static class Named extends Key {
        Named(int id) { super(id); }
    }

    static class Tagged extends Key {
        final int tag;
        Tagged(int id, int tag) { super(id); this.tag = tag; }
        public int hashCode() { return 7 * tag; }
        public boolean equals(Object other) { return other instanceof Tagged tagged && tagged.tag == tag; }
    }

    static <K, V> Map<K, V> pair(Map<K, V> map, K key, V value) {
        map.put(key, value);
        return map;
    }

    static <C extends Collection<T>, T> C added(C to, T[] items) {
        for (T item : items) to.add(item);
        return to;
    }

    static <M extends Map<T, T>, T> M filled(M map, T[] items) {
        for (int k = 0; k < items.length; k++) map.put(items[k], items[k / 2]);
        return map;
    }

    static <T> long removeOdd(Iterable<T> all) {
        long count = 0;
        for (Iterator<T> cursor = all.iterator(); cursor.hasNext(); count++) {
            T item = cursor.next();
            note(item);
            if (isOdd(item)) cursor.remove();
        }
        return count;
    }

    /** Changes a map whose keys crowd into a few buckets, in every way that can make or unmake a tree. */
    static void churn(Map<Long, Long> map, int seed) {
        long state = seed;
        for (int turn = 0; turn < 900; turn++) {
            state = state * 48271 % 2147483647;
            long number = state / 8 % (20 + seed % 200), choice = turn < 600 ? state % 8 : state % 3 + 5;
            Long key = number % 3 == 0 ? number << 32 | number : number * 64;
            if (choice < 3) map.put(key, key);
            else if (choice < 5) map.merge(key, key, Long::sum);
            else map.remove(key);
            if (turn % 300 == 299) map.keySet().removeIf(each -> each % 7 == 0);
            if (turn % 50 == 0) note(map);
        }
    }

    static int hash(Object item) { return Objects.hashCode(item); }
    static boolean isOdd(Object item) { return (hash(item) >>> 20 ^ hash(item)) % 2 != 0; }
    static Integer parity(Object item) { return isOdd(item) ? 1 : 0; }
    static String name(Object item) { return item == null ? null : "" + hash(item) % 10; }

    static long digest;

    static void note(long number) { digest = Math.floorMod(digest * 31 + number % 1000003 + 1, 9973); }
    static void note(double number) { note(Double.hashCode(number)); }
    static void note(boolean truth) { note(truth ? 1 : 0); }
    static void note(Object element) { note(hash(element)); }
    static void note(Object[] all) { for (Object each : all) note(each); }
    static void note(int[] all) { for (int each : all) note(each); }
    static void note(double[] all) { for (double each : all) note(each); }
    static void note(Collection<?> all) { for (Object each : all) note(each); }
    static void note(Map<?, ?> map) { note(map.entrySet()); }

    interface Source<C, T> { C make(T[] A, T[] B); }
    interface Operation<C, T> { void run(C c, T[] A, T[] B, T X, T Y, int i, int j); }

    /** Each trial is i, j, X, Y, the length of A, and then A and B, with each element as its place in the pool. */
    static <C, T> void edge(int[][] trials, IntFunction<T> pool, IntFunction<T[]> array, Source<C, T> source,
            Operation<C, T> operation, Consumer<C> noteSource) {
        for (int[] trial : trials) {
            T[] A = Arrays.stream(trial, 5, 5 + trial[4]).mapToObj(pool).toArray(array);
            T[] B = Arrays.stream(trial, 5 + trial[4], trial.length).mapToObj(pool).toArray(array);
            digest = 0;
            try {
                C c = source.make(A, B);
                operation.run(c, A, B, pool.apply(trial[2]), pool.apply(trial[3]), trial[0], trial[1]);
                noteSource.accept(c);
                System.out.print(digest + " ");
            } catch (RuntimeException exception) {
                System.out.print("! ");
            }
        }
        System.out.println();
    }
}
