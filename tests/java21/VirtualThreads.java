import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads that move between carriers, and one that stays parked with a local variable. */
public final class VirtualThreads {
    private static final class Link {
        final Link next;

        Link(Link next) {
            this.next = next;
        }
    }

    private static final class Local {}

    private static final int THREADS = 100;
    private static final int LINKS = 500;
    private static final Link[] CHAINS = new Link[THREADS];
    private static Thread parked;
    private static Object garbage;

    private static void holdLocal() {
        Local local = new Local();
        LockSupport.parkNanos(1_000_000); // JDK 21 loads its timer's classes while it switches.
        LockSupport.park();
        Reference.reachabilityFence(local);
    }

    private static void buildChain(int index) {
        for (int i = 0; i < LINKS; i++) {
            CHAINS[index] = new Link(CHAINS[index]); // @link
            if (i % 10 == 0) {
                Thread.yield();
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        parked = Thread.ofVirtual().name("parked").start(VirtualThreads::holdLocal);
        while (parked.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int index = i;
            threads.add(Thread.ofVirtual().name("virtual-" + i).start(() -> buildChain(index)));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        // Root snapshots are paced by allocation.
        for (int i = 0; i < 2_000_000; i++) {
            garbage = new byte[256];
        }
        System.out.println(parked.getState() + " " + threads.size());
    }
}
