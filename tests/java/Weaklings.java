import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;

/** Reads weak references all through a concurrent collector's cycles, as their referents die. */
public final class Weaklings {
    private static final WeakReference<?>[] REFERENCES = new WeakReference<?>[ 1 << 14 ];

    /** Returns whether any referent is still there. */
    private static boolean readAll(boolean[] wasCleared) {
        boolean hasAny = false;
        for (int i = 0; i < REFERENCES.length; i++) {
            boolean isCleared = REFERENCES[i].get() == null;
            if (wasCleared[i] && !isCleared) {
                throw new AssertionError("a referent came back");
            }
            wasCleared[i] = isCleared;
            hasAny |= !isCleared;
        }
        return hasAny;
    }

    public static void main(String[] args) throws InterruptedException {
        for (int cycle = 0; cycle < 100; cycle++) {
            for (int i = 0; i < REFERENCES.length; i++) {
                REFERENCES[i] = new WeakReference<>(new int[8]);
            }
            boolean[] wasCleared = new boolean[REFERENCES.length];
            Thread collector = new Thread(System::gc);
            collector.start();
            // A read during marking keeps a referent, so each cycle starts to read a little later.
            LockSupport.parkNanos(cycle * 100_000L);
            while (collector.isAlive() && readAll(wasCleared)) {
                Thread.onSpinWait();
            }
            collector.join();
            readAll(wasCleared);
        }
        System.out.println("done");
    }
}
