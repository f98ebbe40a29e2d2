import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Hangs in the ways that its arguments name, and prints "ready". Each line of input then makes it
 * start more threads and print a dump through JMX. It ends with its input.
 */
public final class Hangs {
    private static final List<Thread> SETTLING = new ArrayList<>();
    private static final List<Object> KEPT = new ArrayList<>();
    private static final CountDownLatch INITIALIZING = new CountDownLatch(2);
    private static volatile boolean done;

    interface Task {
        void run() throws Exception;
    }

    static final class Ledger {}

    static final class Left { static final int VALUE = meet(INITIALIZING) + Right.VALUE; }

    static final class Right { static final int VALUE = meet(INITIALIZING) + Left.VALUE; }

    public static void main(String[] args) throws Exception {
        for (String way : args) {
            Hangs.class.getDeclaredMethod(way).invoke(null);
        }
        settle();
        System.out.println("ready");
        for (int round = 1; System.in.read() >= 0; round++) {
            for (int i = 0; i < 15; i++) {
                start("leak-" + (100 * round + i), Hangs::rest);
            }
            settle();
            for (ThreadInfo info : ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)) {
                System.out.print(info);
            }
            System.out.println("round " + round);
        }
        Runtime.getRuntime().halt(0);
    }

    static void monitors() {
        monitorCycle("monitor", Thread::new, Thread::new);
    }

    static void locks() {
        lockCycle("lock", Thread::new);
    }

    static void classes() {
        start("class-a", () -> KEPT.add(Left.VALUE));
        start("class-b", () -> KEPT.add(Right.VALUE));
    }

    static void reader() {
        start("reader", Hangs::query);
    }

    static void convoy() throws Exception {
        Ledger ledger = new Ledger();
        Object outer = new Object();
        start("holder", () -> holding(ledger, Hangs::query));
        settle();
        start("middle", () -> holding(outer, () -> holding(ledger, Hangs::rest)));
        settle();
        for (int i = 0; i < 6; i++) {
            start("queued-" + i, () -> holding(outer, Hangs::rest));
        }
    }

    static void starved() {
        ExecutorService pool = Executors.newFixedThreadPool(3, named("starved-"));
        CountDownLatch all = new CountDownLatch(3);
        for (int i = 0; i < 3; i++) {
            pool.submit(() -> meet(all) + pool.submit((Callable<Integer>) () -> 1).get());
        }
    }

    static void exhausted() {
        ExecutorService pool = Executors.newFixedThreadPool(8, named("exhausted-"));
        Semaphore connections = new Semaphore(0);
        for (int i = 0; i < 20; i++) {
            pool.execute(connections::acquireUninterruptibly);
        }
    }

    static void abandoned() throws Exception {
        Lock lock = new ReentrantLock();
        Thread careless = new Thread(lock::lock);
        careless.start();
        careless.join();
        start("abandoned", lock::lock);
    }

    static void upgrade() {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        start("upgrader", () -> {
            lock.readLock().lock();
            lock.writeLock().lock();
        });
    }

    static void spin() {
        new Thread(Hangs::burn, "spinner").start();
    }

    /** What looks like trouble to a careless reader. */
    static void healthy() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(8, named("idle-"));
        for (int i = 0; i < 8; i++) {
            pool.submit(() -> 1).get();
        }
        Object shared = new Object();
        for (int i = 0; i < 6; i++) {
            start("a \"waiter\" #" + i, () -> holding(shared, shared::wait));
        }
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        start("acceptor", server::accept);
    }

    static void secret() {
        start("job " + System.getenv("PASSWORD"), Hangs::rest);
        start("two\n\tat lines." + System.getenv("PASSWORD") + "(A.java:1)\n", Hangs::rest);
    }

    static void virtualMonitors() throws Exception {
        monitorCycle("virtual-monitor", virtual(), virtual());
    }

    static void virtualAndPlatform() throws Exception {
        monitorCycle("mixed", virtual(), Thread::new);
    }

    static void virtualLocks() throws Exception {
        lockCycle("virtual-lock", virtual());
    }

    /** A class's initializer pins its thread on every JDK. */
    static final class Pin {
        static {
            rest();
        }
    }

    static void pinned() throws Exception {
        for (int i = 0; i < 6; i++) {
            virtual().newThread(Pin::new).start();
        }
    }

    static void crowd() throws Exception {
        ThreadFactory threads = virtual();
        CountDownLatch all = new CountDownLatch(Integer.getInteger("crowd", 2000));
        for (long i = all.getCount(); i > 0; i--) {
            threads
                .newThread(() -> {
                    all.countDown();
                    rest();
                })
                .start();
        }
        all.await();
    }

    private static void monitorCycle(String name, ThreadFactory first, ThreadFactory second) {
        Object a = new Object();
        Object b = new Ledger();
        CountDownLatch both = new CountDownLatch(2);
        start(first, name + "-a", () -> holding(a, () -> enterAfter(both, b)));
        start(second, name + "-b", () -> holding(b, () -> enterAfter(both, a)));
    }

    private static void enterAfter(CountDownLatch both, Object monitor) throws Exception {
        meet(both);
        holding(monitor, Hangs::rest);
    }

    private static void lockCycle(String name, ThreadFactory threads) {
        Lock[] locks = {new ReentrantLock(), new ReentrantLock()};
        CountDownLatch both = new CountDownLatch(2);
        for (int i = 0; i < 2; i++) {
            int own = i;
            start(threads,
                name + "-"
                    + "ab".charAt(i),
                () -> {
                    locks[own].lock();
                    meet(both);
                    locks[1 - own].lock();
                });
        }
    }

    private static void holding(Object monitor, Task task) throws Exception {
        synchronized (monitor) {
            task.run();
        }
    }

    private static int meet(CountDownLatch all) {
        all.countDown();
        while (all.getCount() > 0) {
            LockSupport.parkNanos(1000000);
        }
        return 1;
    }

    private static void query() throws IOException {
        try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket socket = new Socket(mute.getInetAddress(), mute.getLocalPort())) {
            socket.getInputStream().read();
        }
    }

    private static void burn() {
        while (!done) {
            continue;
        }
    }

    private static void rest() {
        while (!done) {
            LockSupport.park();
        }
    }

    private static ThreadFactory virtual() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
            .getMethod("factory")
            .invoke(builder);
    }

    private static ThreadFactory named(String prefix) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(task, prefix + count.incrementAndGet());
            SETTLING.add(thread);
            return thread;
        };
    }

    private static void start(String name, Task task) {
        start(Thread::new, name, task);
    }

    private static void start(ThreadFactory threads, String name, Task task) {
        Thread thread = threads.newThread(new FutureTask<>(() -> {
            task.run();
            return null;
        }));
        thread.setName(name);
        thread.start();
        SETTLING.add(thread);
    }

    /** Waits until no thread's stack changes any more. */
    private static void settle() throws InterruptedException {
        String before = "";
        for (int calm = 0; calm < 4; Thread.sleep(10)) {
            StringBuilder now = new StringBuilder();
            for (Thread thread : SETTLING) {
                StackTraceElement[] stack = thread.getStackTrace();
                now.append(stack.length == 0 ? System.nanoTime() : stack[0]).append(stack.length);
            }
            calm = before.contentEquals(now) ? calm + 1 : 0;
            before = now.toString();
        }
    }
}
