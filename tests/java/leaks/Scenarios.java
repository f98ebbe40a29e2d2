package leaks;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import vendor.Formatter;

/**
 * Runs the method that is named, again and again, beside a larger table that is built once and a
 * bounded cache. A comment that is a scenario's name marks the line to blame.
 */
public final class Scenarios {
    static final class Order { final byte[] details = new byte[200]; }

    static final class Scope {
        final Scope outer;

        Scope(Scope outer) {
            this.outer = outer;
        }
    }

    static final class Key {
        int number;

        Key(int number) {
            this.number = number;
        }

        @Override
        public int hashCode() {
            return number;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key key && key.number == number;
        }
    }

    static final class Screen {
        final int[] pixels = new int[100];

        final class Handler {
            int width() {
                return pixels.length;
            }
        }
    }

    /** An entry of a weak table that has a reference, rather than being one, as Groovy's do. */
    static final class Managed {
        static final ReferenceQueue<Object> DEAD = new ReferenceQueue<>();

        final class Watch extends WeakReference<Object> {
            Watch(Object key) {
                super(key, DEAD);
            }

            Managed entry() {
                return Managed.this;
            }
        }

        final Watch watch;
        final Order value;
        final int number;

        Managed(Object key, int number) {
            watch = new Watch(key);
            value = new Order();
            this.number = number;
        }
    }

    static final class Loader extends ClassLoader {
        Runnable start() throws IOException, ReflectiveOperationException {
            try (InputStream in = Scenarios.class.getResourceAsStream("Module.class")) {
                byte[] code = in.readAllBytes();
                return (Runnable) defineClass(null, code, 0, code.length)
                    .getConstructor()
                    .newInstance();
            }
        }
    }

    private static final int STEPS = 6000;
    private static final Map<Integer, Order> CATALOGUE = new HashMap<>();
    private static final Map<Integer, Order> RECENT = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Integer, Order> eldest) {
            return size() > 1000;
        }
    };

    private static final Map<Integer, Object> MAP = new HashMap<>();
    private static final Map<Integer, Object> CONCURRENT_MAP = new ConcurrentHashMap<>();
    private static final Map<Object, Object> WEAK_MAP = new WeakHashMap<>();
    private static final Map<Key, String> BY_IDENTITY = new IdentityHashMap<>();
    private static final List<Runnable> LISTENERS = new CopyOnWriteArrayList<>();
    private static final Set<Key> KEYS = new HashSet<>();
    private static final Queue<Order> WINDOW = new ArrayDeque<>();
    private static final Queue<Key> BY_PRIORITY =
        new PriorityQueue<>((a, b) -> b.number - a.number);
    private static final StringBuilder LOG = new StringBuilder();
    private static final ThreadLocal<List<Order>> SEEN = ThreadLocal.withInitial(ArrayList::new);
    private static final ExecutorService POOL = Executors.newFixedThreadPool(3);
    private static final Random RANDOM = new Random(1);
    private static List<Object> list = new ArrayList<>();
    private static Object[] buffer = new Object[16];
    private static int used;
    private static Scope scope;
    static volatile Object garbage;

    private final Queue<Order> inbox = new LinkedBlockingQueue<>();

    static Order order() {
        return new Order();
    }

    void staticMap(int step) {
        Order order = order();
        MAP.put(step, order); // staticMap
    }

    void slowly(int step) {
        staticMap(step);
        LockSupport.parkNanos(200_000);
    }

    void listeners(int step) {
        Screen screen = new Screen();
        Runnable listener = () -> screen.pixels[0]++;
        if (step % 4 == 0) {
            LISTENERS.add(listener); // listeners
        }
        Runnable polite = () -> screen.pixels[1]++;
        LISTENERS.add(polite);
        LISTENERS.remove(polite);
    }

    void threadLocal(int step) throws Exception {
        Order order = order();
        POOL.submit(() -> {
                SEEN.get().add(order); // threadLocal
            })
            .get();
    }

    void classLoader(int step) throws Exception {
        if (step % 40 == 0) {
            Runnable module = new Loader().start();
            module.run();
            list.add(module); // classLoader
        }
    }

    /** Only a local of main holds this one. */
    void queue(int step) {
        for (int i = 0; i < 3; i++) {
            inbox.add(order()); // queue
        }
        inbox.remove();
        inbox.remove();
    }

    void mutatedKey(int step) {
        Key key = new Key(step);
        KEYS.add(key); // mutatedKey
        key.number = -1 - step;
        KEYS.remove(key);
    }

    void innerClass(int step) {
        Screen.Handler handler = new Screen().new Handler();
        list.add(handler); // innerClass
    }

    /** A queue whose reader moves on without clearing the slot. */
    void staleSlot(int step) {
        if (used == buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * used);
        }
        Order order = order();
        buffer[used++] = order; // staleSlot
        garbage = buffer[used - 1];
    }

    /** The innocent line does most of the storing, and all of the resizing. */
    void twoLines(int step) {
        for (int i = 1; i <= 3; i++) {
            CONCURRENT_MAP.put(-3 * step - i, order());
            CONCURRENT_MAP.remove(-3 * (step - 500) - i);
        }
        CONCURRENT_MAP.remove(-3 * step - 1);
        CONCURRENT_MAP.put(step, order()); // twoLines
    }

    void library(int step) {
        String pattern = "#" + step;
        garbage = Formatter.of(pattern).width(); // library
    }

    /** Each order passes through other lists, and the last thing to touch them all is a copy. */
    void copied(int step) {
        List<Order> batch = new ArrayList<>();
        batch.add(order());
        list.add(batch.get(0)); // copied
        WINDOW.add(batch.get(0));
        if (step > 100) {
            WINDOW.remove();
        }
        if (step % 100 == 99) {
            list = new ArrayList<>(list);
        }
    }

    void copiedMap(int step) {
        MAP.put(step, order()); // copiedMap
        if (step % 500 == 499) {
            Map<Integer, Object> copy = new HashMap<>(MAP);
            MAP.clear();
            MAP.putAll(copy);
        }
    }

    void sifted(int step) {
        BY_PRIORITY.add(new Key(RANDOM.nextInt())); // sifted
        BY_PRIORITY.add(new Key(-1));
        BY_PRIORITY.remove(new Key(-1));
    }

    void prepended(int step) {
        Scope inner = new Scope(scope);
        scope = inner; // prepended
    }

    void builder(int step) {
        LOG.append("x".repeat(200)); // builder
    }

    void identityMap(int step) {
        BY_IDENTITY.put(new Key(step), Integer.toString(step)); // identityMap
    }

    /** The other line's keys die, though no collector may come to say so. */
    void weakValue(int step) {
        weak(step);
        Screen screen = new Screen();
        WEAK_MAP.put(screen, screen.new Handler()); // weakValue
    }

    void weak(int step) {
        WEAK_MAP.put(new Object(), order());
    }

    /** After each resize, the window's copied nodes give way to new ones. */
    void besideWindow(int step) {
        CONCURRENT_MAP.put(-1 - step, order());
        CONCURRENT_MAP.remove(2000 - step);
        if (step % 6 == 0) {
            CONCURRENT_MAP.put(STEPS + step, order()); // besideWindow
        }
    }

    void fewAndSmall(int step) {
        if (step % 20 == 0) {
            KEYS.add(new Key(step)); // fewAndSmall
        }
    }

    /** Each has a class of another name. */
    void proxies(int step) {
        if (step % 40 == 0) {
            Class<?>[] types = {Runnable.class};
            Object proxy =
                Proxy.newProxyInstance(new Loader(), types, (self, method, args) -> null);
            list.add(proxy); // proxies
        }
    }

    void directBuffers(int step) {
        if (step % 20 == 0) {
            ByteBuffer direct = ByteBuffer.allocateDirect(1 << 16);
            list.add(direct); // directBuffers
        }
    }

    static void waitForEver() {
        byte[] scratch = new byte[4096];
        while (scratch[0] == 0) {
            LockSupport.park();
        }
    }

    static Thread daemon(Thread thread) {
        thread.setDaemon(true);
        return thread;
    }

    void threads(int step) {
        if (step % 100 == 0) {
            daemon(new Thread(Scenarios::waitForEver)).start(); // threads
        }
    }

    /** Lookalikes, none of which is a leak. */
    void innocent(int step) {
        WEAK_MAP.put(order(), step % 7);
        if (step % 1000 == 0) {
            list.clear();
            WEAK_MAP.clear();
        }
        list.add(order());
        MAP.computeIfAbsent(RANDOM.nextInt(STEPS / 4), unused -> order());
        if (step < STEPS / 2) {
            CONCURRENT_MAP.put(step, order());
        }
    }

    void soft(int step) {
        if (step == 0) {
            garbage = new SoftReference<>(new ArrayList<Order>());
            list.add(garbage);
        }
        @SuppressWarnings("unchecked")
        List<Order> cache = ((SoftReference<List<Order>>) list.get(0)).get();
        cache.add(order());
    }

    void softKey(int step) {
        Object key = new Object();
        if (step == 0) {
            list.add(new SoftReference<>(new ArrayList<Object>()));
        }
        @SuppressWarnings("unchecked")
        List<Object> keys = ((SoftReference<List<Object>>) list.get(0)).get();
        keys.add(key);
        WEAK_MAP.put(key, order());
    }

    void managed(int step) {
        MAP.put(step, new Managed(new Object(), step));
        for (Managed.Watch dead; (dead = (Managed.Watch) Managed.DEAD.poll()) != null;) {
            MAP.remove(dead.entry().number);
        }
    }

    /** The same table, but nobody empties its queue. */
    void unmanaged(int step) {
        MAP.put(step, new Managed(new Object(), step)); // unmanaged
        if (step % 250 == 249) {
            System.gc();
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Scenarios scenarios = new Scenarios();
        var scenario = Scenarios.class.getDeclaredMethod(args[0], int.class);
        for (int i = 0; i < 40_000; i++) {
            CATALOGUE.put(i, order());
        }
        for (int step = 0; step < STEPS; step++) {
            scenario.invoke(scenarios, step);
            RECENT.put(step, order());
            garbage = new byte[2000];
            if (step % 25 == 0) {
                LockSupport.parkNanos(1_000_000);
            }
        }
        POOL.shutdown();
    }
}
