import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;

/** On JDK 21 or later: parks virtual threads at many depths, dumps, and prints the histogram. */
public final class Parked {
    private Parked() {}

    private static final class Request {}

    private static void serve(int depth, Request request) {
        if (depth > 0) {
            serve(depth - 1, new Request());
        }
        while (request.hashCode() != 0) {
            LockSupport.park();
        }
    }

    public static void main(String[] path) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        for (int i = 0; i < 40; i++) {
            int depth = i;
            Runnable task = () -> serve(depth, new Request());
            Thread thread = (Thread) start.invoke(null, task);
            while (thread.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path[0], true);
        System.out.println(Hoard.histogram());
    }
}
