import java.util.Arrays;
import java.util.Locale;
import java.util.function.LongSupplier;

/**
 * Twins of scripts/latency.lua, with the same counts. Every operation is timed, so pauses and allocation stalls both show.
 * Usage: java -XX:+UseZGC -Xms768m -Xmx768m -XX:+AlwaysPreTouch Latency.java message_window [ROUNDS]
 * The heaps are 768m for message_window, 256m for cache_churn and 512m for session_tree.
 */
public final class Latency {
    static long nextRandom(long x) { return (x * 1664525 + 1013904223) & 0xffffffffL; }

    static final class Window implements LongSupplier {
        final byte[][] messages = new byte[200_000][];
        long sent;

        public long getAsLong() {
            byte[] message = new byte[1024];
            message[0] = (byte) (sent % 128);
            int slot = (int) (sent++ % messages.length);
            byte[] dropped = messages[slot];
            messages[slot] = message;
            return dropped == null ? 0 : dropped[0];
        }
    }

    record Entry(long value, Entry owner) {}

    static final class Cache implements LongSupplier {
        final Entry[] slots = new Entry[2_000_000];
        final Entry anchor = new Entry(0, null);
        long x = 1;

        Cache() { Arrays.setAll(slots, k -> new Entry(k, anchor)); }

        public long getAsLong() {
            long evicted = 0;
            for (int k = 0; k < 16; k++) {
                x = nextRandom(x);
                int slot = (int) (x >>> 8) % slots.length;
                evicted += slots[slot].value;
                slots[slot] = new Entry(x, anchor);
            }
            return evicted;
        }
    }

    static final class Node {
        Node left, right;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }

        static Node build(int depth) { return depth == 0 ? new Node(null, null) : new Node(build(depth - 1), build(depth - 1)); }

        int count() { return left == null ? 1 : 1 + left.count() + right.count(); }
    }

    static final class Server implements LongSupplier {
        final Node root = Node.build(21);
        long x = 1;

        public long getAsLong() {
            x = nextRandom(x);
            Node node = root;
            long path = x >>> 8;
            for (int k = 0; k < 16; k++, path >>>= 1) node = path % 2 == 0 ? node.left : node.right;
            if (path % 2 == 0) node.left = Node.build(4); else node.right = Node.build(4);
            return Node.build(7).count() + node.count();
        }
    }

    static long result;

    static void time(LongSupplier work, int[] ns, int ops) {
        long before = System.nanoTime();
        for (int k = 0; k < ops; k++) {
            result = work.getAsLong();
            long after = System.nanoTime();
            ns[k] = (int) Math.min(after - before, Integer.MAX_VALUE);
            before = after;
        }
    }

    static void measure(String name, LongSupplier work, int warmup, int ops) {
        int[] ns = new int[ops];
        for (int part = 0; part < 100; part++) time(work, ns, warmup / 100);
        time(work, ns, ops);
        Arrays.sort(ns);
        System.out.println(String.format(Locale.ROOT,
            "{\"case\":\"%s\",\"result\":%d,\"mean_ns_per_op\":%.1f,\"op_ms\":{\"p999\":%.4f,\"max\":%.4f},\"ops_over_1ms\":%d}",
            name, result, Arrays.stream(ns).asLongStream().sum() / (double) ops, ns[ops - ops / 1000] / 1e6, ns[ops - 1] / 1e6,
            Arrays.stream(ns).filter(n -> n > 1_000_000).count()));
    }

    public static void main(String[] args) {
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 3;
        switch (args[0]) {
            case "message_window" -> measure(args[0], new Window(), 400_000, rounds * 1_000_000);
            case "cache_churn" -> measure(args[0], new Cache(), 400_000, rounds * 500_000);
            case "session_tree" -> measure(args[0], new Server(), 200_000, rounds * 400_000);
            default -> throw new IllegalArgumentException("unknown case: " + args[0]);
        }
    }
}
