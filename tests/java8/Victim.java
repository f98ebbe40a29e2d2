import java.lang.reflect.Field;
import java.util.concurrent.locks.LockSupport;

/**
 * Dies, for its core to be read: {@code Victim LIBRARY FAULT}. It first prints what Java itself
 * says of its stacks, a line for each thread.
 */
public final class Victim {
    private static final int SLEEPERS = 3;
    private static final int WARM_UP = 10_000;

    private static volatile long spins;
    private static sun.misc.Unsafe unsafe;

    private Victim() {}

    /** Returns unless {@code countdown} is 0. */
    private static native int fault(int kind, int countdown);

    private static int print(String thread, StackTraceElement[] frames) {
        StringBuilder line = new StringBuilder(thread);
        for (StackTraceElement frame : frames) {
            line.append(' ').append(frame.getClassName()).append('.').append(frame.getMethodName());
            line.append(':').append(Math.max(frame.getLineNumber(), 0));
        }
        System.out.println(line);
        return 0;
    }

    /** Looks now and then, so that the last time does not surprise the compiled code. */
    private static int look(int countdown) {
        return countdown % 1000 == 0 ? print("main", new Throwable().getStackTrace()) : 0;
    }

    private static int inner(int kind, int countdown) {
        return look(countdown) + fault(kind, countdown);
    }

    private static int outer(int kind, int countdown) {
        return inner(kind, countdown) + 1;
    }

    private static int peek(long address) {
        return unsafe.getInt(address);
    }

    private static void sleep() {
        while (true) {
            LockSupport.park();
        }
    }

    private static void spin() {
        while (true) {
            spins++;
        }
    }

    private static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void startOthers() throws InterruptedException {
        for (int i = 0; i < SLEEPERS; i++) {
            Thread sleeper = start("sleeper-" + i, Victim::sleep);
            while (sleeper.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
            print(sleeper.getName(), sleeper.getStackTrace());
        }
        start("spinner", Victim::spin);
        while (spins < 10 * WARM_UP) {
            Thread.sleep(1);
        }
    }

    private static void readNowhere() throws ReflectiveOperationException {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (sun.misc.Unsafe) field.get(null);
        long memory = unsafe.allocateMemory(Integer.BYTES);
        for (int i = 0; i <= WARM_UP; i++) {
            // Branching here would send the last call back to the interpreter.
            spins = peek(memory + i / WARM_UP * (0x12340 - memory));
        }
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        startOthers();
        if (args[1].equals("compiled")) {
            readNowhere();
        }
        int kind = Integer.parseInt(args[1]);
        for (int i = WARM_UP; i >= 0; i--) {
            outer(kind, i);
        }
    }
}
