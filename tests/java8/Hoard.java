import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.management.ObjectName;

/**
 * Holds objects in many ways, and leaks sessions. Given two paths, it dumps its heap before and
 * after most of the leak, and prints the JVM's own histogram.
 */
public final class Hoard {
    static final String SECRET = new StringBuilder("2retnuh").reverse().toString();
    static final Map<Integer, Session> SESSIONS = new HashMap<>();
    static final List<Row> TABLE = new ArrayList<>();
    static final List<Object> PLUGINS = new ArrayList<>();
    static final ThreadLocal<Scratch> SCRATCH = new ThreadLocal<>();
    static final SoftReference<Cached> CACHE = new SoftReference<>(new Cached());
    static WeakReference<Watched> watcher;
    static Link list;

    private Hoard() {}

    static final class Session {
        final byte[] state = new byte[400];
        final String password = SECRET + "-\u03c0";
        final long pin = 7355608L * SECRET.length();
    }

    static final class Row { final long[] cells = new long[100]; }

    static final class Link {
        Link next;
        Object item;
    }

    static final class Last {}

    static final class Scratch {}

    static final class Cached {}

    static final class Watched {
        byte flag;
        double level;
        Object other;
    }

    public static final class Plugin {}

    static final class PluginLoader extends ClassLoader {
        Object newPlugin() throws IOException, ReflectiveOperationException {
            try (InputStream in = Hoard.class.getResourceAsStream("Hoard$Plugin.class")) {
                byte[] code = new byte[in.available()];
                new DataInputStream(in).readFully(code);
                return defineClass(null, code, 0, code.length).getConstructor().newInstance();
            }
        }
    }

    static void logIn(int count) {
        for (int i = 0; i < count; i++) {
            SESSIONS.put(SESSIONS.size(), new Session());
        }
    }

    static void fill() throws IOException, ReflectiveOperationException {
        for (int i = 0; i < 5000; i++) {
            TABLE.add(new Row());
        }
        for (int i = 0; i < 1000; i++) {
            Link link = new Link();
            link.next = list;
            link.item = i == 0 ? new Last() : null;
            list = link;
        }
        PLUGINS.add(new PluginLoader().newPlugin());
    }

    static void dump(String[] paths, int which) throws IOException {
        if (which < paths.length) {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpHeap(paths[which], true);
        }
    }

    static Object histogram() throws Exception {
        return ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
            new Object[] {null}, new String[] {String[].class.getName()});
    }

    public static void main(String[] paths) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor(task -> {
            Thread thread = new Thread(task, "serving-" + SECRET);
            thread.setDaemon(true);
            return thread;
        });
        pool.submit(() -> SCRATCH.set(new Scratch())).get();
        Watched watched = new Watched();
        watcher = new WeakReference<>(watched);
        fill();
        logIn(100);
        dump(paths, 0);
        logIn(4000);
        dump(paths, 1);
        if (paths.length > 0) {
            System.out.println(histogram());
        }
        pool.execute(watched::hashCode);
    }
}
