import java.util.ArrayList;
import java.util.Random;

/** A service for making GC logs: `java Service leak|cache|steady|sessions SECONDS MIB_PER_S [REQUESTS_MIB_PER_S]`.
 * It holds `-Dbase` MiB, and makes `-Dgarbage` MiB of garbage a second. `leak` also keeps MIB_PER_S for ever; `cache` keeps
 * it for the first `-Dfill` percent of the run, and `sessions` for three seconds. Those two then replace entries at that
 * rate, unless `-Dhold=true`. Requests live for two seconds, which is long enough to reach the old generation. */
public class Service {
    static Object sink;
    static final int GARBAGE = Integer.getInteger("garbage", 20);
    static final boolean HOLD = Boolean.getBoolean("hold");

    public static void main(String[] args) throws Exception {
        String mode = args[0];
        double seconds = Double.parseDouble(args[1]), entriesPerSecond = Double.parseDouble(args[2]) * 1024;
        double limit = entriesPerSecond * (mode.equals("leak") ? 1e6 : mode.equals("cache") ? Integer.getInteger("fill", 40) / 100.0 * seconds : 3);
        byte[][] base = new byte[1000 * Integer.getInteger("base", 6)][1008];
        ArrayList<byte[]> kept = new ArrayList<>();
        double requestsPerSecond = args.length > 3 ? Double.parseDouble(args[3]) * 128 : 0;
        byte[][] requests = new byte[1 + (int) (2 * requestsPerSecond)][];
        Random random = new Random(1);
        long start = System.nanoTime(), made = 0, garbage = 0, served = 0;
        for (double now = 0; now < seconds; now = (System.nanoTime() - start) / 1e9) {
            for (; garbage < now * GARBAGE * 128; garbage++) sink = new byte[8176];
            for (; served < now * requestsPerSecond; served++) requests[(int) (served % requests.length)] = new byte[8176];
            for (; !mode.equals("steady") && made < now * entriesPerSecond; made++) {
                if (kept.size() < limit) kept.add(new byte[1004]);
                else if (!HOLD) kept.set(mode.equals("cache") ? random.nextInt(kept.size()) : (int) (made % kept.size()), new byte[1004]);
            }
            Thread.sleep(50);
        }
        sink = base;
        sink = kept;
    }
}
