import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/** Parks the given number of threads, prints its process id, and lasts until its input ends. */
public final class Idle {
    private Idle() {}

    private static void park() {
        while (true) {
            LockSupport.park();
        }
    }

    public static void main(String[] args) throws IOException {
        for (int left = Integer.parseInt(args[0]); left > 0; left--) {
            Thread thread = new Thread(Idle::park);
            thread.setDaemon(true);
            thread.start();
        }
        System.out.println(ProcessHandle.current().pid());
        System.in.readAllBytes();
    }
}
