import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;

/**
 * Two threads that its argument names deadlock on objects of a class whose name is markup, and it
 * prints "ready". Once its input has ended, a third such thread leaks objects of that class.
 */
public final class Impostor {
    private static final List<Object> KEPT = new ArrayList<>();
    private static final Phaser MEETING = new Phaser(2);

    private Impostor() {}

    /** The bytes of this class are defined again, under a name of the same length. */
    public static final class Me { final byte[] load = new byte[128]; }

    private static Class<?> disguised() throws Exception {
        byte[] bytes = Impostor.class.getResourceAsStream("Impostor$Me.class").readAllBytes();
        String renamed =
            new String(bytes, StandardCharsets.ISO_8859_1).replace("Impostor$Me", "<img src=y>");
        return MethodHandles.lookup().defineClass(renamed.getBytes(StandardCharsets.ISO_8859_1));
    }

    private static Object leak(Class<?> type) throws Exception {
        for (int i = 0; i < 30_000; i++) {
            KEPT.add(type.getConstructor().newInstance());
        }
        return null;
    }

    private static Object lockBoth(Object first, Object second) {
        synchronized (first) {
            MEETING.arriveAndAwaitAdvance();
            synchronized (second) {
                return null;
            }
        }
    }

    private static Thread start(String name, Callable<Object> task) {
        Thread thread = new Thread(new FutureTask<>(task), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Class<?> type = disguised();
        Object left = type.getConstructor().newInstance();
        Object right = type.getConstructor().newInstance();
        Thread one = start(args[0], () -> lockBoth(left, right));
        Thread other = start(args[0], () -> lockBoth(right, left));
        while (one.getState() != Thread.State.BLOCKED || other.getState() != Thread.State.BLOCKED) {
            Thread.sleep(5);
        }
        System.out.println("ready");
        System.in.readAllBytes();
        start(args[0], () -> leak(type)).join();
    }
}
