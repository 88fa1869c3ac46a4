import java.util.*;
import java.util.stream.*;

/** A few cases for each rule of C2 that the JDK's library meets. The twins are in tests/models/jdk_rules.lua. */
public final class LibraryRules implements Harness.Suite {
    abstract static class Shape extends Everyday.Shape {
        final List<Everyday.Order> orders = Everyday.orders();
        final Map<Integer, Everyday.Order> byId = Everyday.ordersById();
        final Everyday.Repository repo = new Everyday.Repository();
        final int[] table = new int[64];
        final Everyday.Order[] slots = repo.slots;
    }

    static final Everyday.Line[] THREE = {new Everyday.Line(1, 1), new Everyday.Line(2, 1), new Everyday.Line(3, 1)};
    static final int[] FOUR = {1, 2, 3, 4};
    static long clock;

    static long noiseNoInline(int i) { return i; }
    static long total(int... values) { long sum = 0; for (int v : values) sum += v; return sum; }
    static long prices(Everyday.Order... all) { long sum = 0; for (var o : all) sum += o.price; return sum; }

    static final class Span implements AutoCloseable {
        final long began = clock;
        public void close() { clock += 1 + clock - began; }
    }

    /** Its iterator() is over 35 bytes. */
    static final class Steps implements Iterable<Everyday.Order> {
        final Everyday.Order[] slots = new Everyday.Repository().slots;
        int count = 100, first, step = 1;
        public Iterator<Everyday.Order> iterator() {
            if (count < 0 || first < 0 || step < 1 || first > count || step > count) throw new IllegalStateException();
            return new Stepper(slots, first, count + first * step);
        }
    }

    static final class Stepper implements Iterator<Everyday.Order> {
        final Everyday.Order[] slots; final int stop; int at; long padding, more;
        Stepper(Everyday.Order[] slots, int at, int stop) { this.slots = slots; this.at = at; this.stop = stop; }
        public boolean hasNext() { return at < stop; }
        public Everyday.Order next() { return slots[at++ & 7]; }
    }

    record Cell(int x, int y) { @Override public int hashCode() { return 31 * x + y; } }

    static final class Spot {
        final int x, y;
        Spot(int x, int y) { this.x = x; this.y = y; }
        @Override public int hashCode() { return 31 * x + y; }
        @Override public boolean equals(Object o) { return o instanceof Spot other && x == other.x && y == other.y; }
    }

    /** Eight keys with a bucket each, and one that is second in its bucket. */
    abstract static class Keyed extends Shape {
        final Set<Cell> cells = new HashSet<>();
        final Set<Spot> spots = new HashSet<>();
        {
            for (int y : new int[] {0, 1, 2, 3, 4, 5, 6, 7, 16}) { cells.add(new Cell(0, y)); spots.add(new Spot(0, y)); }
        }
    }

    abstract static class Fee { int cents; long on(Everyday.Line line) { return cents + line.price; } }
    static final class Postage extends Fee {}
    static final class Duty extends Fee {}
    static final class Levy extends Fee {}

    abstract static class Quote { abstract Everyday.Line line(int i); }
    static final class Usual extends Quote { Everyday.Line line(int i) { return new Everyday.Line(1, i); } }
    static final class Bulk extends Quote { Everyday.Line line(int i) { return new Everyday.Line(2, i); } }
    static final class Gift extends Quote { Everyday.Line line(int i) { return new Everyday.Line(3, 0); } }

    interface Maker { Everyday.Line make(int n); }

    static long descend(Everyday.Line line, int depth) { return depth == 0 ? line.price : descend(line, depth - 1) + 1; }

    abstract static class Stepping extends Shape {
        final Steps steps = new Steps();
    }

    public Harness.Case create(String name, int size) {
        return switch (name) {
            // ---- unrolling
            case "four_lines_stored_by_a_loop" -> new Shape() { long op(int i) {
                var lines = new Everyday.Line[4];
                for (int k = 0; k < 4; k++) lines[k] = new Everyday.Line(k, i);
                return lines[3].price + lines[1].qty;
            } };
            case "largest_of_3" -> new Shape() { long op(int i) { return Everyday.largest(i, i & 7, 5); } };
            case "largest_of_4" -> new Shape() { long op(int i) { return Everyday.largest(i, i & 7, 5, i & 3); } };
            case "total_of_4" -> new Shape() { long op(int i) { return total(i, i & 7, 5, i & 3); } };
            case "total_of_4_fields" -> new Shape() { long op(int i) { return total(slots[i & 7].qty, slots[1].qty, 5, i); } };
            case "total_of_8" -> new Shape() { long op(int i) { return total(i, i & 7, 5, i & 3, i, 1, 2, 3); } };
            case "literal_of_4" -> new Shape() { long op(int i) {
                long sum = 0;
                for (int v : new int[] {i, i & 7, 5, i & 3}) sum += v;
                return sum;
            } };
            case "literal_of_4_as_indexes" -> new Shape() { long op(int i) {
                long sum = 0;
                for (int v : new int[] {i, i + 1, i + 2, i + 3}) sum += table[v & 63] + v;
                return sum;
            } };
            case "prices_of_3" -> new Shape() { long op(int i) { return prices(slots[i & 7], slots[1], slots[2]); } };
            case "prices_of_4" -> new Shape() { long op(int i) { return prices(slots[i & 7], slots[1], slots[2], slots[3]); } };
            case "clone_of_3" -> new Shape() { long op(int i) {
                long sum = i;
                for (var l : THREE.clone()) sum += l.qty;
                return sum;
            } };
            case "clone_of_4_ints" -> new Shape() { long op(int i) { return FOUR.clone()[2] + i; } };
            case "list_of_3" -> new Shape() { long op(int i) {
                long sum = 0;
                for (var o : List.of(slots[i & 7], slots[1], slots[2])) sum += o.price;
                return sum;
            } };
            case "list_of_2" -> new Shape() { long op(int i) {
                long sum = 0;
                for (var o : List.of(slots[i & 7], slots[1])) sum += o.price;
                return sum;
            } };
            // ---- boxes
            case "box_read_after_a_call" -> new Shape() { long op(int i) { Integer n = i; return noiseNoInline(i) + n; } };
            case "long_box_read" -> new Shape() { long op(int i) { Long n = (long) i; return n + 1; } };
            case "box_as_key" -> new Shape() { long op(int i) { return byId.containsKey(i) ? 1 : 0; } };
            case "box_in_contains" -> new Shape() {
                final List<Integer> ids = new ArrayList<>(List.of(5, 500, 1000));
                long op(int i) { return ids.contains(i) ? 1 : 0; }
            };
            case "box_summed_over_a_list" -> new Shape() { long op(int i) {
                Long sum = 1000L;
                for (var o : orders) sum += o.price;
                return sum;
            } };
            case "box_summed_by_index" -> new Shape() { long op(int i) {
                Integer sum = i;
                for (int k = 0; k < slots.length; k++) sum += k;
                return sum;
            } };
            case "double_summed" -> new Shape() { long op(int i) {
                Double sum = 0.0;
                for (var o : orders) sum += o.price;
                return (long) (double) sum;
            } };
            case "merge_counts" -> new Shape() {
                final Map<Integer, Integer> counts = new HashMap<>();
                long op(int i) { counts.merge(1000 + (i & 7), 1, (a, b) -> 200 + (a + b) % 50); return 8; }
            };
            case "get_or_default_box" -> new Shape() {
                final Map<Integer, Integer> counts = new HashMap<>(Map.of(1000, 5, 1001, 500));
                long op(int i) { return counts.getOrDefault(1000 + (i & 3), 0); }
            };
            // ---- Optional
            case "optional_one_map" -> new Shape() { long op(int i) {
                return repo.find(i % 10).map(o -> o.customer).orElse(slots[0].customer).tier;
            } };
            case "optional_two_maps" -> new Shape() { long op(int i) {
                return repo.find(i % 10).map(o -> o.lines).map(l -> l.get(0)).orElse(THREE[0]).qty;
            } };
            case "optional_map_to_box" -> new Shape() { long op(int i) { return repo.find(i % 10).map(o -> o.qty).orElse(-1); } };
            case "optional_or_else_call" -> new Shape() { long op(int i) {
                return repo.find(i % 10).orElse(slots[(int) noiseNoInline(i) & 7]).qty;
            } };
            case "optional_filter" -> new Shape() { long op(int i) { return repo.find(i & 7).filter(o -> o.open).isPresent() ? 1 : 0; } };
            case "optional_filter_map" -> new Shape() { long op(int i) {
                return repo.find(i % 10).filter(o -> o.open).map(o -> o.customer).isPresent() ? 1 : 0;
            } };
            // ---- try
            case "try_round_a_call" -> new Shape() { long op(int i) { try (Span s = new Span()) { return noiseNoInline(i); } } };
            case "try_without_a_call" -> new Shape() { long op(int i) { try (Span s = new Span()) { return orders.get(i & 7).price; } } };
            case "call_after_a_try" -> new Shape() { long op(int i) {
                long price;
                try (Span s = new Span()) { price = slots[i & 7].price; }
                return price + noiseNoInline(i);
            } };
            // ---- fresh collections
            case "fresh_list_of_two" -> new Shape() { long op(int i) {
                List<Everyday.Order> list = new ArrayList<>();
                list.add(slots[i & 7]);
                list.add(slots[1]);
                return list.get(0).price + list.size();
            } };
            case "fresh_list_with_capacity" -> new Shape() { long op(int i) {
                List<Everyday.Order> list = new ArrayList<>(orders.size());
                for (var o : orders) list.add(o);
                return list.get(i & 7).price;
            } };
            case "fresh_list_with_room_to_spare" -> new Shape() { long op(int i) {
                List<Everyday.Line> list = new ArrayList<>(20);
                for (var l : slots[i & 7].lines) list.add(l);
                return list.get(1).price;
            } };
            case "fresh_list_grows" -> new Shape() { long op(int i) {
                List<Everyday.Line> list = new ArrayList<>();
                for (var o : orders) for (var l : o.lines) list.add(l);
                return list.get(i & 7).price;
            } };
            case "fresh_list_add_all" -> new Shape() { long op(int i) {
                List<Everyday.Line> list = new ArrayList<>();
                for (var o : orders) list.addAll(o.lines);
                return list.get(i & 7).price;
            } };
            case "fresh_copy_remove_if" -> new Shape() { long op(int i) {
                List<Everyday.Order> list = new ArrayList<>(orders);
                list.removeIf(o -> o.qty > (i & 7));
                return list.size();
            } };
            case "fresh_copy_sorted" -> new Shape() { long op(int i) {
                List<Everyday.Order> list = new ArrayList<>(orders);
                list.sort((a, b) -> (a.qty ^ i & 3) - (b.qty ^ i & 3));
                return list.get(0).price;
            } };
            case "fresh_linked_list" -> new Shape() { long op(int i) {
                LinkedList<Everyday.Order> list = new LinkedList<>();
                for (var o : orders) list.addFirst(o);
                return list.getFirst().price;
            } };
            case "fresh_tree_map" -> new Shape() { long op(int i) {
                TreeMap<Integer, Everyday.Order> map = new TreeMap<>();
                for (var o : orders) map.put(o.qty, o);
                return map.firstEntry().getValue().price;
            } };
            case "fresh_heap" -> new Shape() { long op(int i) {
                PriorityQueue<Everyday.Order> heap = new PriorityQueue<>(Comparator.comparingInt(o -> o.qty));
                for (var o : orders) heap.add(o);
                return heap.poll().price;
            } };
            case "fresh_map_values" -> new Shape() { long op(int i) {
                Map<Integer, Everyday.Order> map = new HashMap<>();
                for (var o : orders) map.put(o.id, o);
                long sum = 0;
                for (var o : map.values()) sum += o.price;
                return sum;
            } };
            case "map_for_each" -> new Shape() { long op(int i) {
                long[] sum = {0};
                byId.forEach((id, o) -> sum[0] += id + i);
                return sum[0];
            } };
            case "copy_of_a_list" -> new Shape() { long op(int i) { return List.copyOf(orders).get(i & 7).price; } };
            // ---- what the JVM's own start has put in the library's profile
            case "put_of_a_present_key" -> new Shape() { long op(int i) { return byId.put(1000 + (i & 7), slots[i & 7]).qty; } };
            case "add_of_a_present_key" -> new Shape() {
                final Set<Integer> ids = new HashSet<>(byId.keySet());
                long op(int i) { return ids.add(1000 + (i & 7)) ? 1 : 0; }
            };
            case "builder_that_never_grows" -> new Shape() { long op(int i) {
                StringBuilder text = new StringBuilder();
                for (var o : orders) text.append(o.qty);
                return text.toString().length();
            } };
            case "builder_with_capacity" -> new Shape() { long op(int i) {
                StringBuilder text = new StringBuilder(64);
                for (var o : orders) text.append(o.id).append(",");
                return text.length();
            } };
            case "builder_chain" -> new Shape() { long op(int i) {
                return new StringBuilder().append("id ").append(slots[i & 7].id).toString().charAt(i & 3);
            } };
            // ---- the two calls of equals in a hash lookup
            case "record_first_in_its_bucket" -> new Keyed() { long op(int i) { return cells.contains(new Cell(0, i & 7)) ? 1 : 0; } };
            case "record_seldom_second" -> new Keyed() { long op(int i) { return cells.contains(new Cell(0, (i & 7) == 0 ? 16 : i & 7)) ? 1 : 0; } };
            case "record_often_second" -> new Keyed() { long op(int i) { return cells.contains(new Cell(0, (i & 1) == 0 ? 16 : i & 7)) ? 1 : 0; } };
            case "record_seldom_there" -> new Keyed() { long op(int i) { return cells.contains(new Cell(0, (i & 7) == 0 ? 1 : 8 + (i & 7))) ? 1 : 0; } };
            case "key_first_in_its_bucket" -> new Keyed() { long op(int i) { return spots.contains(new Spot(0, i & 7)) ? 1 : 0; } };
            case "key_seldom_second" -> new Keyed() { long op(int i) { return spots.contains(new Spot(0, (i & 7) == 0 ? 16 : i & 7)) ? 1 : 0; } };
            case "key_often_second" -> new Keyed() { long op(int i) { return spots.contains(new Spot(0, (i & 1) == 0 ? 16 : i & 7)) ? 1 : 0; } };
            case "key_seldom_there" -> new Keyed() { long op(int i) { return spots.contains(new Spot(0, (i & 7) == 0 ? 1 : 8 + (i & 7))) ? 1 : 0; } };
            // ---- the class hierarchy
            case "one_body_for_three_classes" -> new Shape() {
                final Fee[] fees = {new Postage(), new Duty(), new Levy()};
                long op(int i) { return fees[i % 3].on(new Everyday.Line(1, i)); }
            };
            case "one_body_for_five_receivers" -> new Shape() {
                final Fee[] fees = {new Postage(), new Duty(), new Levy(), new Duty(), new Levy()};
                long op(int i) {
                    var line = new Everyday.Line(1, i);
                    long sum = 0;
                    for (var fee : fees) sum += fee.on(line);
                    return sum;
                }
            };
            case "result_of_a_dominant_subclass" -> new Shape() {
                final Quote[] quotes = {new Usual(), new Bulk(), new Gift()};
                long op(int i) { return quotes[i % 64 < 2 ? 1 + i % 2 : 0].line(i).price; }
            };
            case "unread_result_of_a_dominant_subclass" -> new Shape() {
                final Quote[] quotes = {new Usual(), new Bulk(), new Gift()};
                long op(int i) { quotes[i % 64 < 2 ? 1 + i % 2 : 0].line(i); return i; }
            };
            case "unread_result_of_a_dominant_lambda" -> new Shape() {
                final Maker[] makers = {n -> new Everyday.Line(1, n), n -> new Everyday.Line(2, n), n -> new Everyday.Line(3, 0)};
                long op(int i) { makers[i % 64 < 2 ? 1 + i % 2 : 0].make(i); return i; }
            };
            case "hundred_longs_read_back" -> new Shape() { long op(int i) {
                var all = new long[100];
                all[70] = i;
                return all[70];
            } };
            case "hundred_longs_read_back_early" -> new Shape() { long op(int i) {
                var all = new long[100];
                all[7] = i;
                return all[7];
            } };
            case "two_hundred_ints_read_back_at_95" -> new Shape() { long op(int i) {
                var all = new int[200];
                all[95] = i;
                return all[95];
            } };
            case "two_hundred_ints_read_back_at_96" -> new Shape() { long op(int i) {
                var all = new int[200];
                all[96] = i;
                return all[96];
            } };
            case "fresh_plain_list_of_an_order" -> new Shape() { long op(int i) {
                var list = new ArrayList<Everyday.Order>();
                list.add(slots[i & 7]);
                return list.size();
            } };
            case "recursion_of_four" -> new Shape() { long op(int i) { return descend(new Everyday.Line(1, i), 3); } };
            case "one_order_stored_by_a_loop" -> new Shape() { long op(int i) {
                var all = new Everyday.Order[16];
                var order = slots[i & 7];
                for (int k = 0; k < 16; k++) all[k] = order;
                return all[3].price + all[12].qty;
            } };
            // ---- factories of iterators
            case "factory_at_a_cool_site" -> new Stepping() { long op(int i) {
                long sum = 0;
                if ((i & 7) == 0) for (var o : steps) sum += o.price;
                return sum;
            } };
            case "factory_at_a_rare_site" -> new Stepping() { long op(int i) {
                long sum = 0;
                if ((i & 127) == 0) for (var o : steps) sum += o.price;
                return sum;
            } };
            // ---- streams
            case "stream_count" -> new Shape() { long op(int i) { return orders.stream().count(); } };
            case "stream_filter_count" -> new Shape() { long op(int i) { return orders.stream().filter(o -> o.qty > (i & 7)).count(); } };
            case "stream_int_sum" -> new Shape() { long op(int i) { return orders.stream().mapToInt(o -> o.qty).sum(); } };
            case "stream_long_sum" -> new Shape() { long op(int i) { return orders.stream().mapToLong(o -> o.price).sum(); } };
            case "stream_three_stages" -> new Shape() { long op(int i) {
                return orders.stream().filter(o -> o.open).map(o -> o.customer).mapToInt(c -> c.tier).sum();
            } };
            case "stream_all_match" -> new Shape() { long op(int i) { return orders.stream().allMatch(o -> o.qty > (i & 3)) ? 1 : 0; } };
            case "stream_map_any_match" -> new Shape() { long op(int i) {
                return orders.stream().map(o -> o.customer).anyMatch(c -> c.tier == (i & 3)) ? 1 : 0;
            } };
            case "stream_for_each" -> new Shape() { long op(int i) { orders.stream().forEach(o -> table[o.qty] = i); return table[1]; } };
            case "stream_filter_for_each" -> new Shape() { long op(int i) {
                orders.stream().filter(o -> o.open).forEach(o -> table[o.qty] = i);
                return table[1];
            } };
            case "stream_first" -> new Shape() { long op(int i) { return orders.stream().findFirst().get().price; } };
            case "stream_filter_first" -> new Shape() { long op(int i) {
                return orders.stream().filter(o -> o.qty > (i & 3)).findFirst().get().price;
            } };
            case "stream_max" -> new Shape() { long op(int i) { return orders.stream().max(Comparator.comparingInt(o -> o.qty)).get().price; } };
            case "stream_filter_max" -> new Shape() { long op(int i) {
                return orders.stream().filter(o -> o.open).max(Comparator.comparingInt(o -> o.qty)).get().price;
            } };
            case "stream_reduce" -> new Shape() { long op(int i) { return orders.stream().map(o -> o.price).reduce(0L, Long::sum); } };
            case "stream_map_list" -> new Shape() { long op(int i) { return orders.stream().map(o -> o.customer).toList().size(); } };
            case "stream_page" -> new Shape() { long op(int i) { return orders.stream().skip(2).limit(3).toList().get(0).price; } };
            case "stream_limit_sum" -> new Shape() { long op(int i) { return orders.stream().limit(3).mapToLong(o -> o.price).sum(); } };
            case "stream_sorted_first" -> new Shape() { long op(int i) {
                return orders.stream().sorted(Comparator.comparingInt(o -> o.qty)).findFirst().get().price;
            } };
            case "stream_distinct_count" -> new Shape() { long op(int i) { return orders.stream().map(o -> o.customer.tier).distinct().count(); } };
            case "stream_flat_map_sum" -> new Shape() { long op(int i) {
                return orders.stream().flatMap(o -> o.lines.stream()).mapToLong(l -> l.price).sum();
            } };
            case "stream_grouping_by" -> new Shape() { long op(int i) {
                return orders.stream().collect(Collectors.groupingBy(o -> o.customer.tier)).size();
            } };
            case "stream_collect_list" -> new Shape() { long op(int i) {
                return orders.stream().filter(o -> o.open).collect(Collectors.toList()).size();
            } };
            case "stream_of_map_values" -> new Shape() { long op(int i) { return byId.values().stream().mapToInt(o -> o.qty).sum(); } };
            case "range_sum" -> new Shape() { long op(int i) { return IntStream.range(0, 20 + (i & 3)).sum(); } };
            case "range_filter_count" -> new Shape() { long op(int i) { return IntStream.range(0, 8).filter(k -> slots[k].open).count(); } };
            case "range_boxed_list" -> new Shape() { long op(int i) { return IntStream.range(0, 8).boxed().toList().size(); } };
            default -> null;
        };
    }
}
