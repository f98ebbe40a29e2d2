import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Unsafe;

/**
 * Keeps a thousand more requests for each line of input, while one thread works in the background
 * and one lies idle. At the end of input it exits, or crashes the JVM if its argument says so.
 */
public final class Service {
    private static final class Request {}

    private static final class Setting {}

    private static final int BATCH = 1000;
    private static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(32 << 20);
    private static final List<Object> SETTINGS = new ArrayList<>();
    private static final List<Object> REQUESTS = new ArrayList<>();
    private static final CountDownLatch CONFIGURED = new CountDownLatch(1);

    private static void configureThenIdle() {
        while (SETTINGS.size() < BATCH) {
            SETTINGS.add(new Setting());
        }
        CONFIGURED.countDown();
        while (true) {
            LockSupport.park();
        }
    }

    private static void work() {
        Churn churn = new Churn(BATCH);
        while (true) {
            churn.run(BATCH);
            LockSupport.parkNanos(2_000_000);
        }
    }

    private static void startDaemon(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
    }

    private static void crash() throws ReflectiveOperationException {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        ((Unsafe) instance.get(null)).putAddress(0, 0);
    }

    public static void main(String[] args)
        throws IOException, InterruptedException, ReflectiveOperationException {
        startDaemon("idle", Service::configureThenIdle);
        startDaemon("busy", Service::work);
        CONFIGURED.await();
        System.out.println("ready");
        while (System.in.read() == '\n') {
            for (int i = 0; i < BATCH; i++) {
                REQUESTS.add(new Request());
            }
            System.out.println("served " + REQUESTS.size());
        }
        if (List.of(args).contains("crash")) {
            crash();
        }
    }
}
