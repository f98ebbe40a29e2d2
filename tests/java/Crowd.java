import java.util.concurrent.locks.LockSupport;

/** Many threads store to the same objects for two seconds, so each pause finds some in a hook. */
public final class Crowd {
    private static final int THREADS = 100;
    private static final Object[] SHARED = new Object[64];

    private static void work(long end) {
        while (System.nanoTime() < end) {
            for (int i = 0; i < SHARED.length; i++) {
                SHARED[i] = new Object[] {SHARED};
            }
            LockSupport.parkNanos(1_000_000);
        }
    }

    public static void main(String[] args) {
        long end = System.nanoTime() + 2_000_000_000L;
        for (int i = 0; i < THREADS; i++) {
            new Thread(() -> work(end)).start();
        }
    }
}
