import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/**
 * Everyday code that was written after the models were fitted, so it shows how well they predict.
 * scripts/twins/sample_jvm.lua is its literal port. Nothing may be fitted to it without drawing a new sample.
 */
public final class Sample implements Harness.Suite {
    static final class Ticket {
        final int id, priority, owner; final long opened; final String title; final List<String> labels = new ArrayList<>();
        Ticket(int k) {
            id = 5000 + k; priority = k * 7 % 5; owner = k % 4; opened = 100000L + k * 37 % 12 * 1000; title = "ticket " + k;
            for (int n = 0; n < 1 + k % 3; n++) labels.add("label" + (k + n) % 5);
        }
        int priority() { return priority; }
        long opened() { return opened; }
        String title() { return title; }
    }

    record Span(long from, long to) {
        Span widen(long by) { return new Span(from - by, to + by); }
        boolean holds(long time) { return time >= from && time < to; }
    }

    record Row(int id, String title) {}

    record Cell(int x, int y) {
        @Override public int hashCode() { return 31 * x + y; }
    }

    static final class Tally { int count; long total; }

    interface Rule { int score(Ticket t, Span window); }
    static final class Urgent implements Rule { public int score(Ticket t, Span window) { return t.priority > 2 ? 5 : 0; } }
    static final class Recent implements Rule { public int score(Ticket t, Span window) { return window.holds(t.opened) ? 3 : 0; } }

    static final class Countdown implements Iterable<Integer> {
        final int from;
        Countdown(int from) { this.from = from; }
        public Iterator<Integer> iterator() { return new Counter(from); }
    }

    static final class Counter implements Iterator<Integer> {
        int left;
        Counter(int left) { this.left = left; }
        public boolean hasNext() { return left > 0; }
        public Integer next() { return left--; }
    }

    abstract static class Desk extends Everyday.Shape {
        final List<Ticket> tickets = new ArrayList<>();
        final Map<String, Ticket> byTitle = new HashMap<>();
        final int[] minutes = new int[20];
        Desk() {
            for (int k = 0; k < 12; k++) tickets.add(new Ticket(k));
            for (Ticket t : tickets) byTitle.put(t.title, t);
            for (int k = 0; k < 20; k++) minutes[k] = k * 53 % 400;
        }
        Ticket pick(int i) { return tickets.get(i % 12); }
    }

    static Optional<String> labelAt(Ticket t, int index) {
        return index < t.labels.size() ? Optional.of(t.labels.get(index)) : Optional.empty();
    }

    static int countWhere(List<Ticket> tickets, Predicate<Ticket> test) {
        int count = 0;
        for (Ticket t : tickets) if (test.test(t)) count++;
        return count;
    }

    static long[] bounds(List<Ticket> tickets) {
        long low = Long.MAX_VALUE, high = 0;
        for (Ticket t : tickets) { low = Math.min(low, t.opened); high = Math.max(high, t.opened); }
        return new long[] {low, high};
    }

    public Harness.Case create(String name, int size) {
        return switch (name) {
            // ---- streams
            case "open_rows" -> new Desk() { long op(int i) {
                return tickets.stream().filter(t -> t.owner == (i & 3)).map(t -> new Row(t.id, t.title)).toList().size();
            } };
            case "oldest_three" -> new Desk() { long op(int i) {
                return tickets.stream().sorted(Comparator.comparingLong(Ticket::opened)).limit(3).toList().get(i % 3).id;
            } };
            case "distinct_labels" -> new Desk() { long op(int i) {
                return tickets.stream().flatMap(t -> t.labels.stream()).distinct().count();
            } };
            case "all_assigned" -> new Desk() { long op(int i) { return byTitle.values().stream().allMatch(t -> t.owner >= 0) ? 1 : 0; } };
            case "longest_wait" -> new Desk() { long op(int i) { return Arrays.stream(minutes).filter(m -> m > (i & 63)).max().orElse(0); } };
            case "second_page" -> new Desk() { long op(int i) {
                return tickets.stream().skip(4).limit(4).mapToInt(Ticket::priority).sum();
            } };
            case "owners_board" -> new Desk() { long op(int i) {
                return tickets.stream().collect(Collectors.groupingBy(t -> t.owner)).get(i & 3).size();
            } };
            case "squares_boxed" -> new Desk() { long op(int i) {
                return IntStream.range(0, 16).map(n -> n * n).boxed().toList().get(i & 15);
            } };
            case "most_urgent_title" -> new Desk() { long op(int i) {
                return tickets.stream().max(Comparator.comparingInt(Ticket::priority)).map(Ticket::title).orElse("").length();
            } };
            // ---- collections
            case "label_histogram" -> new Desk() { long op(int i) {
                Map<String, Integer> counts = new HashMap<>();
                for (Ticket t : tickets) for (String label : t.labels) counts.merge(label, 1, Integer::sum);
                return counts.get("label2");
            } };
            case "seen_owners" -> new Desk() { long op(int i) {
                Set<Integer> seen = new HashSet<>();
                int repeats = 0;
                for (Ticket t : tickets) if (!seen.add(t.owner)) repeats++;
                return repeats;
            } };
            case "tally_by_priority" -> new Desk() {
                final Map<Integer, Tally> tallies = new TreeMap<>();
                long op(int i) {
                    Ticket t = pick(i);
                    Tally tally = tallies.computeIfAbsent(t.priority, p -> new Tally());
                    tally.count++;
                    tally.total += t.opened;
                    return t.priority;
                }
            };
            case "undo_stack" -> new Desk() { long op(int i) {
                ArrayDeque<Ticket> undo = new ArrayDeque<>();
                for (int k = 0; k < 5; k++) undo.push(pick(i + k));
                long sum = 0;
                while (!undo.isEmpty()) sum += undo.pop().priority;
                return sum;
            } };
            case "recently_viewed" -> new Desk() {
                final Map<Integer, Ticket> recent = new LinkedHashMap<>();
                long op(int i) {
                    Ticket t = tickets.get(i & 7);
                    recent.remove(t.id);
                    recent.put(t.id, t);
                    if (recent.size() > 4) recent.remove(recent.keySet().iterator().next());
                    return t.owner;
                }
            };
            case "defensive_copy" -> new Desk() { long op(int i) {
                List<String> labels = new ArrayList<>(pick(i).labels);
                labels.add("triaged");
                return labels.size();
            } };
            case "visited_cells" -> new Desk() {
                final Set<Cell> walls = new HashSet<>();
                { for (int k = 0; k < 10; k++) walls.add(new Cell(k, k * 3 % 8)); }
                long op(int i) {
                    int blocked = 0;
                    for (int dx = -1; dx <= 1; dx++) if (walls.contains(new Cell((i & 7) + dx, i >> 3 & 7))) blocked++;
                    return blocked;
                }
            };
            case "titles_by_entry" -> new Desk() { long op(int i) {
                long sum = 0;
                for (var entry : byTitle.entrySet()) if (entry.getValue().owner == (i & 3)) sum += entry.getKey().length();
                return sum;
            } };
            case "allowed_states" -> new Desk() { long op(int i) {
                return List.of("label0", "label3", "label4").contains(pick(i).labels.get(0)) ? 1 : 0;
            } };
            // ---- optionals, boxes and lambdas
            case "second_label" -> new Desk() { long op(int i) { return labelAt(pick(i), 1).orElse("none").length(); } };
            case "urgent_if_known" -> new Desk() { long op(int i) {
                return Optional.ofNullable(byTitle.get(pick(i).title)).filter(t -> t.priority > 1).isPresent() ? 1 : 0;
            } };
            case "countdown_sum" -> new Desk() { long op(int i) {
                long sum = 0;
                for (int n : new Countdown(200 + (i & 3))) sum += n;
                return sum;
            } };
            case "count_with_predicate" -> new Desk() { long op(int i) {
                int least = i & 3;
                return countWhere(tickets, t -> t.priority >= least) + countWhere(tickets, t -> t.owner == least);
            } };
            case "timestamps_boxed" -> new Desk() { long op(int i) {
                List<Long> times = new ArrayList<>();
                for (Ticket t : tickets) if (t.priority > 1) times.add(t.opened);
                long sum = 0;
                for (long time : times) sum += time;
                return sum;
            } };
            // ---- strings
            case "lookup_by_number" -> new Desk() { long op(int i) { return byTitle.get("ticket " + i % 12).id; } };
            case "number_in_title" -> new Desk() { long op(int i) {
                String title = pick(i).title;
                return Integer.parseInt(title.substring(title.indexOf(" ") + 1));
            } };
            case "labels_line" -> new Desk() { long op(int i) {
                StringBuilder line = new StringBuilder();
                for (String label : pick(i).labels) line.append(label).append("; ");
                Everyday.published = line.toString();
                return line.length();
            } };
            case "shouted_prefix" -> new Desk() { long op(int i) { return pick(i).title.toUpperCase().startsWith("TICKET 1") ? 1 : 0; } };
            // ---- small objects
            case "window_rules" -> new Desk() {
                final List<Rule> rules = List.of(new Urgent(), new Recent());
                long op(int i) {
                    Span window = new Span(102000, 106000).widen(i);
                    int score = 0;
                    for (Rule rule : rules) score += rule.score(pick(i), window);
                    return score;
                }
            };
            case "two_results" -> new Desk() { long op(int i) {
                long[] range = bounds(tickets);
                return range[1] - range[0];
            } };
            case "covering_span" -> new Desk() { long op(int i) {
                Span span = null;
                for (Ticket t : tickets) {
                    if (span == null) span = new Span(t.opened, t.opened + 1);
                    else if (!span.holds(t.opened)) span = new Span(Math.min(span.from, t.opened), Math.max(span.to, t.opened + 1));
                }
                return span.to - span.from;
            } };
            default -> null;
        };
    }
}
