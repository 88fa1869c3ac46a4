// usage: java Trouble MODE LIVE_MIB SECONDS
// Keeps LIVE_MIB alive and makes garbage at a gentle pace, while MODE adds one kind of trouble.
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import javax.management.ObjectName;

public class Trouble {
    static final int BLOCK = 4096, BLOCKS_PER_MIB = 256;
    static Object sink;

    static Object command(String name) throws Exception {
        return ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), name, new Object[] {new String[0]},
            new String[] {String[].class.getName()});
    }

    public static void main(String[] args) throws Exception {
        String mode = args[0];
        int live = Integer.parseInt(args[1]) * BLOCKS_PER_MIB, steps = Integer.parseInt(args[2]) * 50;
        ArrayDeque<byte[]> held = new ArrayDeque<>();
        List<Object> leaked = new ArrayList<>();
        while (held.size() < live) held.add(new byte[BLOCK]);
        for (int step = 1; step <= steps; step++) {
            for (int i = 0; i < BLOCKS_PER_MIB; i++) {
                sink = new byte[BLOCK];
                if (mode.equals("hoard") && i % 2 == 0) leaked.add(sink);
                if (mode.equals("queue") || mode.equals("rush")) {
                    held.add((byte[]) sink);
                    held.remove();
                }
            }
            for (int i = 0; mode.equals("loaders") && i < 12; i++)
                leaked.add(Proxy.newProxyInstance(new URLClassLoader(new URL[0]), new Class<?>[] {List.class},
                                                  (proxy, method, arguments) -> null));
            if (mode.equals("inspected") && step % 60 == 0) command("gcClassHistogram");
            if (mode.equals("explicit") && step % 40 == 0) System.gc();
            if (!mode.equals("rush")) Thread.sleep(20);
        }
        if (args.length > 3) System.out.println(command("vmInfo"));
    }
}
