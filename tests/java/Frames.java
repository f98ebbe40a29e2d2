import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Enters and leaves methods in every way, a known number of times, and then waits deep down. */
public final class Frames {
    private static class Base {
        Base(Object reason) {
            if (reason != null) {
                throw new IllegalStateException();
            }
        }
    }

    private static class Middle extends Base {
        Middle(Object reason) {
            super(reason);
        }
    }

    private static final class Leaf extends Middle {
        Leaf(Object reason, boolean failsEarly) {
            super(failsEarly ? new Base(reason) : reason);
        }
    }

    private static final int ROUNDS = 10_000;
    private static final int DEPTH = 50;
    private static final CountDownLatch DEEPEST = new CountDownLatch(1);

    private static Object pick(Object a, long gap, Object b, Object c, Object absent, Object e) {
        Object chosen = gap > 0 ? e : a; // @local
        return chosen; // @return
    }

    private static void fail(Object lock) {
        synchronized (lock) {
            throw new IllegalStateException();
        }
    }

    private static void construct(Object reason, boolean failsEarly) {
        try {
            new Leaf(reason, failsEarly).hashCode();
        } catch (IllegalStateException expected) {
            return;
        }
    }

    private static void round(Object token) {
        pick(token, 1, token, token, null, token);
        try {
            fail(token);
        } catch (IllegalStateException expected) {
            construct(null, false);
        }
        construct(token, false);
        construct(token, true);
    }

    private static Object descend(int depth, Object outer) {
        Object[] own = {outer};
        if (depth > 0) {
            descend(depth - 1, own);
        }
        DEEPEST.countDown();
        while (own.length > 0) {
            LockSupport.park();
        }
        return outer;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread deep = new Thread(() -> descend(DEPTH, args), "deep");
        deep.setDaemon(true);
        deep.start();
        DEEPEST.await();
        for (int i = 0; i < ROUNDS; i++) {
            round(new Object());
        }
        System.out.println("done");
        Thread.sleep(args.length == 0 ? 0 : Long.parseLong(args[0]));
    }
}
