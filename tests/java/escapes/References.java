package escapes;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/** References of each strength: some kept, some cleared by the program, some by the collector. */
final class References {
    private static final class Finalizable extends Cell {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            value = new Token(0);
            RESURRECTED.add(this);
        }
    }

    private static final int FINALIZABLE = 100;
    private static final Queue<Object> RESURRECTED = new ConcurrentLinkedQueue<>();
    private static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    private static final List<Reference<Object>> ALL = new ArrayList<>();
    private static final List<Reference<Object>> DOOMED = new ArrayList<>();

    static void collectUntil(BooleanSupplier done) throws InterruptedException {
        for (int attempt = 0; !done.getAsBoolean(); attempt++) {
            if (attempt == 50) {
                throw new AssertionError("something keeps unreachable objects alive");
            }
            System.gc();
            Thread.sleep(20);
        }
    }

    private static List<Reference<Object>> ofEachStrength(Object referent) {
        List<Reference<Object>> made = List.of(new WeakReference<>(referent, QUEUE),
            new PhantomReference<>(referent, QUEUE), new SoftReference<>(new Token(0)));
        ALL.addAll(made);
        return made;
    }

    private static void makeReferences(int round) {
        Token kept = new Token(round);
        for (Reference<Object> reference : ofEachStrength(kept)) {
            Route.KEPT.add(reference.get());
        }
        ofEachStrength(kept).forEach(round % 2 == 0 ? Reference::clear : Reference::enqueue);
        DOOMED.addAll(ofEachStrength(new Token(round)).subList(0, 2));
        if (round < FINALIZABLE) {
            new Finalizable();
        }
    }

    static Object run() throws InterruptedException {
        for (int round = 0; round < Math.max(FINALIZABLE, Route.ROUNDS / 2); round++) {
            makeReferences(round);
        }
        collectUntil(() -> DOOMED.stream().allMatch(reference -> reference.refersTo(null)));
        collectUntil(() -> RESURRECTED.size() == FINALIZABLE);
        Route.KEPT.add(QUEUE.remove());
        return ALL.stream().filter(r -> r instanceof WeakReference && r.get() != null).count();
    }
}
