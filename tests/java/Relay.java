import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Waves of short-lived threads hand objects on through the same fields, arrays and map. */
public final class Relay {
    private static final class Baton { Baton taken; }

    private static final int WAVES = 3;
    private static final int THREADS = 4;
    private static final int LAPS = 4000;
    private static final int LANES = 64;
    private static final Baton[] PLAIN = new Baton[LANES];
    private static final AtomicReferenceArray<Baton> ATOMIC = new AtomicReferenceArray<>(LANES);
    private static final ConcurrentHashMap<Integer, Baton[]> COPIES = new ConcurrentHashMap<>();

    private Relay() {}

    private static void run() {
        for (int lap = 0; lap < LAPS; lap++) {
            int lane = lap % LANES;
            Baton baton = new Baton();
            baton.taken = PLAIN[lane];
            PLAIN[lane] = baton;
            Baton earlier = ATOMIC.getAndSet(lane, baton);
            if (earlier != null) {
                earlier.taken = baton;
            }
            if (lane == 0) {
                COPIES.put(lap, PLAIN.clone());
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int wave = 0; wave < WAVES; wave++) {
            Thread[] threads = new Thread[THREADS];
            for (int i = 0; i < THREADS; i++) {
                threads[i] = new Thread(Relay::run);
                threads[i].start();
            }
            System.gc();
            for (Thread thread : threads) {
                thread.join();
            }
        }
    }
}
