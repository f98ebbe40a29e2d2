package escapes;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Threads store to the same slots at the same time. Each slot is raced once and then left alone, so
 * a recorder that puts two stores in the wrong order is wrong about it for good.
 */
final class Races {
    private static final int THREADS = 3;
    private static final int SLOTS_PER_HEAT = 64;
    private static final int SLOTS = Route.ROUNDS * 4;

    private static final Cell[] CELLS = new Cell[SLOTS];
    private static final Object[] STORED = new Object[SLOTS];
    private static final Object[] SWAPPED = new Object[SLOTS];
    private static final Object[] COPIED = new Object[SLOTS];
    private static final Object[] CLONED = new Object[SLOTS];
    private static final Object[] BUSY = new Object[2];
    private static final AtomicInteger ARRIVALS = new AtomicInteger();
    private static Object shared;

    private static void awaitOthers(int heat) {
        ARRIVALS.incrementAndGet();
        while (ARRIVALS.get() < (heat + 1) * THREADS) {
            Thread.yield();
        }
    }

    private static void contend(int slot) {
        Token mine = new Token(slot);
        CELLS[slot].value = mine;
        STORED[slot] = mine;
        shared = mine;
        Atomics.ELEMENT.compareAndSet(SWAPPED, slot, null, mine);
        BUSY[slot % BUSY.length] = mine;
        System.arraycopy(BUSY, 0, COPIED, slot, 1);
        CLONED[slot] = BUSY.clone();
    }

    private static void race() {
        for (int slot = 0; slot < SLOTS; slot++) {
            if (slot % SLOTS_PER_HEAT == 0) {
                awaitOthers(slot / SLOTS_PER_HEAT);
            }
            contend(slot);
        }
    }

    static Object run() throws InterruptedException {
        Arrays.setAll(CELLS, slot -> new Cell());
        Thread[] racers = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            racers[i] = new Thread(Races::race, "racer-" + i);
            racers[i].start();
        }
        for (Thread racer : racers) {
            racer.join();
        }
        return new Object[] {CELLS[SLOTS - 1], STORED[SLOTS - 1], SWAPPED[SLOTS - 1], shared};
    }
}
