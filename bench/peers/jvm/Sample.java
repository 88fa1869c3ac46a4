import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.stream.*;

/**
 * Everyday code that was written after the models were fitted, so it shows how well they predict.
 * bench/peers/jvm/sample_jvm.lua is its literal port. Nothing may be fitted to it without drawing a new sample.
 */
public final class Sample implements Harness.Suite {
    static final class Track {
        final int id, seconds, album; final long plays; final double rating; final String artist;
        Track(int k) {
            id = 300 + k; seconds = 120 + k * 47 % 200; album = k % 5; plays = k * 7919L % 1000; rating = k * 3 % 10 / 2.0;
            artist = "artist " + k % 6;
        }
        int seconds() { return seconds; }
        long plays() { return plays; }
        double rating() { return rating; }
        String artist() { return artist; }
    }

    static final class Playlist {
        final List<Track> tracks = new ArrayList<>();
        List<Track> tracks() { return Collections.unmodifiableList(tracks); }
    }

    record Gain(double left, double right) {
        Gain scaled(double by) { return new Gain(left * by, right * by); }
        Gain plus(Gain other) { return new Gain(left + other.left, right + other.right); }
    }

    record Played(Track track, long at) {}

    static final class Slot {
        final int album, position;
        Slot(int album, int position) { this.album = album; this.position = position; }
        @Override public int hashCode() { return 31 * album + position; }
        @Override public boolean equals(Object o) { return o instanceof Slot s && s.album == album && s.position == position; }
    }

    abstract static class Effect { abstract long apply(Gain gain); }
    static final class Mute extends Effect { long apply(Gain gain) { return 0; } }
    static final class Left extends Effect { long apply(Gain gain) { return gain.left > 1 ? 1 : 0; } }
    static final class Right extends Effect { long apply(Gain gain) { return gain.right > 2 ? 2 : 0; } }

    static final class Query {
        int album = -1, longest = 1000;
        Query onAlbum(int wanted) { album = wanted; return this; }
        Query atMost(int seconds) { longest = seconds; return this; }
        boolean matches(Track t) { return (album < 0 || t.album == album) && t.seconds <= longest; }
    }

    abstract static class Player extends Everyday.Shape {
        final List<Track> tracks = new ArrayList<>();
        final Set<Track> liked = new LinkedHashSet<>();
        final Map<Integer, Track> byId = new HashMap<>();
        final List<Playlist> playlists = new ArrayList<>();
        Player() {
            for (int k = 0; k < 16; k++) tracks.add(new Track(k));
            for (int k = 0; k < 3; k++) playlists.add(new Playlist());
            for (Track t : tracks) {
                byId.put(t.id, t);
                playlists.get(t.id % 3).tracks.add(t);
                if (t.rating > 2) liked.add(t);
            }
        }
        Track pick(int i) { return tracks.get(i & 15); }
    }

    static long lengthOf(Collection<Track> tracks) {
        long sum = 0;
        for (Track t : tracks) sum += t.seconds;
        return sum;
    }

    static List<Track> onAlbum(List<Track> tracks, int album) {
        List<Track> found = new ArrayList<>();
        for (Track t : tracks) if (t.album == album) found.add(t);
        return found;
    }

    static Optional<Track> firstLongerThan(List<Track> tracks, int seconds) {
        for (Track t : tracks) if (t.seconds > seconds) return Optional.of(t);
        return Optional.empty();
    }

    static IntUnaryOperator faded(int by) { return volume -> Math.max(0, volume - by); }

    public Harness.Case create(String name, int size) {
        return switch (name) {
            // ---- streams
            case "plays_of_album" -> new Player() { long op(int i) {
                int album = i % 5;
                return tracks.stream().filter(t -> t.album == album).mapToLong(Track::plays).sum();
            } };
            case "mean_rating" -> new Player() { long op(int i) {
                return (long) (100 * tracks.stream().mapToDouble(Track::rating).average().orElse(0));
            } };
            case "artists_sorted" -> new Player() { long op(int i) {
                return tracks.stream().map(Track::artist).distinct().sorted().toList().get(i % 6).length();
            } };
            case "liked_short_one" -> new Player() { long op(int i) {
                return liked.stream().filter(t -> t.seconds < 130 + (i & 127)).findFirst().isPresent() ? 1 : 0;
            } };
            case "all_playlists_length" -> new Player() { long op(int i) {
                return playlists.stream().flatMap(p -> p.tracks.stream()).mapToInt(Track::seconds).sum();
            } };
            case "none_unplayed" -> new Player() { long op(int i) { return tracks.stream().noneMatch(t -> t.plays == i) ? 1 : 0; } };
            case "albums_as_set" -> new Player() { long op(int i) {
                return tracks.stream().map(t -> t.album).collect(Collectors.toSet()).size();
            } };
            case "every_other_track" -> new Player() { long op(int i) {
                return IntStream.range(0, tracks.size()).filter(n -> n % 2 == 0).mapToObj(n -> tracks.get(n)).toList().size();
            } };
            case "most_played_by_reduce" -> new Player() { long op(int i) {
                return byId.values().stream().reduce(pick(i), (a, b) -> a.plays >= b.plays ? a : b).id;
            } };
            // ---- collections
            case "album_then_length" -> new Player() { long op(int i) { return lengthOf(onAlbum(tracks, i % 5)); } };
            case "length_of_two_kinds" -> new Player() { long op(int i) { return lengthOf(tracks) + lengthOf(liked); } };
            case "playlists_by_getter" -> new Player() { long op(int i) {
                long sum = 0;
                for (Playlist p : playlists) for (Track t : p.tracks()) sum += t.plays;
                return sum;
            } };
            case "history_of_ten" -> new Player() {
                final ArrayDeque<Played> history = new ArrayDeque<>();
                long op(int i) {
                    history.addLast(new Played(pick(i), i));
                    if (history.size() > 10) history.pollFirst();
                    return history.peekLast().track.seconds;
                }
            };
            case "top_three_by_heap" -> new Player() { long op(int i) {
                PriorityQueue<Track> best = new PriorityQueue<>(Comparator.comparingLong(Track::plays));
                for (Track t : tracks) {
                    best.offer(t);
                    if (best.size() > 3) best.poll();
                }
                return best.peek().plays;
            } };
            case "seconds_by_artist" -> new Player() { long op(int i) {
                Map<String, Long> totals = new LinkedHashMap<>();
                for (Track t : tracks) totals.put(t.artist, totals.getOrDefault(t.artist, 0L) + t.seconds);
                return totals.get(pick(i).artist);
            } };
            case "track_in_a_slot" -> new Player() {
                final Map<Slot, Track> slots = new HashMap<>();
                { for (int k = 0; k < 16; k++) slots.put(new Slot(k % 5, k / 5), tracks.get(k)); }
                long op(int i) {
                    Track t = slots.get(new Slot(i % 5, i >> 3 & 3));
                    return t == null ? 0 : t.id;
                }
            };
            case "next_cue_point" -> new Player() {
                final TreeMap<Long, Track> cues = new TreeMap<>();
                { for (Track t : tracks) cues.put(t.plays, t); }
                long op(int i) {
                    Long next = cues.ceilingKey((long) i);
                    return next == null ? -1 : next;
                }
            };
            case "notify_observers" -> new Player() {
                final List<Consumer<Played>> observers = new CopyOnWriteArrayList<>();
                long heard;
                { observers.add(p -> heard += p.at); observers.add(p -> heard += p.track.seconds); }
                long op(int i) {
                    heard = 0;
                    Played played = new Played(pick(i), i);
                    for (var observer : observers) observer.accept(played);
                    return heard;
                }
            };
            case "queue_without_album" -> new Player() { long op(int i) {
                List<Track> queue = new LinkedList<>(tracks.subList(0, 6));
                queue.removeIf(t -> t.album == (i & 3));
                return queue.size();
            } };
            // ---- optionals, boxes and lambdas
            case "long_track_artist" -> new Player() { long op(int i) {
                return firstLongerThan(tracks, 200 + (i & 127)).map(Track::artist).orElse("nobody").length();
            } };
            case "play_if_known" -> new Player() {
                long total;
                long op(int i) {
                    total = 0;
                    Optional.ofNullable(byId.get(300 + (i & 31))).ifPresent(t -> total += t.seconds);
                    return total;
                }
            };
            case "fade_out" -> new Player() { long op(int i) {
                IntUnaryOperator step = faded(1 + (i & 7));
                int volume = 100, steps = 0;
                while (volume > 0) { volume = step.applyAsInt(volume); steps++; }
                return steps;
            } };
            case "map_for_each_total" -> new Player() { long op(int i) {
                long[] total = {0};
                byId.forEach((id, t) -> total[0] += id + t.plays);
                return total[0];
            } };
            // ---- strings
            case "clock_label" -> new Player() { long op(int i) {
                int seconds = pick(i).seconds;
                String label = seconds / 60 + ":" + seconds % 60;
                Everyday.published = label;
                return label.length();
            } };
            case "search_lowered" -> new Player() {
                final String[] typed = {" Artist 1", "artist 2 ", "ARTIST", "x"};
                long op(int i) {
                    String wanted = typed[i & 3].trim().toLowerCase();
                    int hits = 0;
                    for (Track t : tracks) if (t.artist.contains(wanted)) hits++;
                    return hits;
                }
            };
            case "ids_as_text" -> new Player() { long op(int i) {
                StringBuilder text = new StringBuilder(32);
                for (Track t : liked) {
                    if (text.length() > 0) text.append(",");
                    text.append(t.id);
                }
                return text.toString().length();
            } };
            // ---- small objects
            case "mix_two_gains" -> new Player() { long op(int i) {
                Gain mixed = new Gain(1, 0.5).scaled(pick(i).rating).plus(new Gain(0.25, 1).scaled(i & 3));
                return (long) (4 * (mixed.left + mixed.right));
            } };
            case "three_effects" -> new Player() {
                final Effect[] effects = {new Mute(), new Left(), new Right()};
                long op(int i) {
                    long sum = 0;
                    for (Effect effect : effects) sum += effect.apply(new Gain(i & 3, i & 7));
                    return sum;
                }
            };
            case "fluent_query" -> new Player() { long op(int i) {
                Query query = new Query().atMost(250);
                if ((i & 1) == 0) query = query.onAlbum(i % 5);
                int hits = 0;
                for (Track t : tracks) if (query.matches(t)) hits++;
                return hits;
            } };
            case "album_counts_array" -> new Player() { long op(int i) {
                int[] counts = new int[5];
                for (Track t : liked) counts[t.album]++;
                return counts[i % 5];
            } };
            default -> null;
        };
    }
}
