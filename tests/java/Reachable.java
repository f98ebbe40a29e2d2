import java.lang.ref.PhantomReference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** Holds objects in every way, lets half of them go, and rests for checkpoints in between. */
public final class Reachable {
    static final class Link { Link next; }

    static final class Finalizable {
        final Link held = ring();

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            revived = held;
        }
    }

    private static final List<Object> HELD = new ArrayList<>();
    private static final Map<Object, Object> WEAK_KEYS = new WeakHashMap<>();
    private static final ThreadLocal<Link> OWN = new ThreadLocal<>();
    static volatile Link revived;

    static Link ring() {
        Link first = new Link();
        first.next = new Link();
        first.next.next = first;
        return first;
    }

    static void fill() {
        for (int i = 0; i < 100; i++) {
            HELD.add(ring());
            HELD.add(new WeakReference<>(ring()));
            HELD.add(new SoftReference<>(ring()));
            HELD.add(new PhantomReference<>(ring(), null));
            HELD.add(new Finalizable());
            WEAK_KEYS.put(ring(), ring());
        }
    }

    static void rest() {
        Link local = ring();
        OWN.set(ring());
        try {
            Thread.sleep(600);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        local.next = null;
    }

    public static void main(String[] args) throws InterruptedException {
        fill();
        Thread other = new Thread(Reachable::rest);
        other.start();
        rest();
        other.join();
        HELD.subList(0, HELD.size() / 2).clear();
        rest();
        System.gc();
        rest();
    }
}
