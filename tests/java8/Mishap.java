import java.lang.reflect.Field;
import java.util.concurrent.CountDownLatch;

/** Deadlocks, waits for ever or crashes, as its argument says. */
public final class Mishap {
    private static final CountDownLatch MEETING = new CountDownLatch(2);

    public static void main(String[] args) throws Exception {
        Mishap.class.getDeclaredMethod(args[0]).invoke(null);
    }

    static void deadlock() {
        Object savings = new Object();
        Object current = new Object();
        new Thread(() -> transfer(savings, current), "saver").start();
        transfer(current, savings);
    }

    static void transfer(Object from, Object to) {
        synchronized (from) {
            MEETING.countDown();
            while (MEETING.getCount() > 0) {
                Thread.yield();
            }
            synchronized (to) {
                System.out.println("transferred");
            }
        }
    }

    static void lonely() throws InterruptedException {
        MEETING.await();
    }

    static void crash() throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe.getMethod("putLong", long.class, long.class).invoke(instance.get(null), 0L, 1L);
    }
}
