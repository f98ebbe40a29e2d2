import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** Leaks in six ways between two dumps, beside a bounded cache that is wholly replaced. */
public final class Piles {
    static final Queue<Job> QUEUE = new LinkedBlockingQueue<>();
    static final List<Listener> LISTENERS = new LinkedList<>();
    static final Map<Integer, Price> PRICES = new TreeMap<>();
    static final List<Object> PLUGINS = new ArrayList<>();
    static final StringBuilder LOG = new StringBuilder();
    static final ThreadLocal<List<Note>> NOTES = ThreadLocal.withInitial(ArrayList::new);
    static final Map<Object, byte[]> CACHE = new LinkedHashMap<>();
    static final Semaphore DONE = new Semaphore(0);

    private Piles() {}

    static class Load { final byte[] bytes = new byte[500]; }

    static final class Job extends Load {}

    static final class Listener extends Load {}

    static final class Price extends Load {}

    static final class Note extends Load {}

    static void work(Semaphore turn) {
        for (;;) {
            turn.acquireUninterruptibly();
            for (int i = 0; i < 1000; i++) {
                NOTES.get().add(new Note());
            }
            DONE.release();
        }
    }

    static void leak() throws Exception {
        for (int i = 0; i < 3000; i++) {
            QUEUE.add(new Job());
            LISTENERS.add(new Listener());
            PRICES.put(PRICES.size(), new Price());
            LOG.append(new char[500]);
            CACHE.put(new Object(), new byte[1000]);
            if (CACHE.size() > 2000) {
                CACHE.remove(CACHE.keySet().iterator().next());
            }
        }
        for (int i = 0; i < 500; i++) {
            PLUGINS.add(new Hoard.PluginLoader().newPlugin());
        }
    }

    public static void main(String[] paths) throws Exception {
        List<Semaphore> turns = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            while (turns.size() < 3 + round) {
                Semaphore turn = new Semaphore(0);
                turns.add(turn);
                new Thread(() -> work(turn)).start();
            }
            turns.forEach(Semaphore::release);
            DONE.acquire(turns.size());
            leak();
            Hoard.dump(paths, round);
        }
        System.exit(0);
    }
}
