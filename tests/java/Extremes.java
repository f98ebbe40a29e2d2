import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;

/** Takes the JVM to one of its limits. The arguments name which, and how far. */
public final class Extremes {
    private record Link(Link next) {}

    static final class Early {
        Object kept;

        void keep() {
            kept = new Early();
        }
    }

    static final class Later {
        Object kept;

        void keep() {
            kept = new Later[1];
        }
    }

    private static final List<Object> HELD = new ArrayList<>();
    private static final AtomicReference<Link> CHAIN = new AtomicReference<>();
    private static Instrumentation instrumentation;

    private static void link() {
        Link first;
        do {
            first = CHAIN.get();
        } while (!CHAIN.compareAndSet(first, new Link(first)));
    }

    private static byte[] codeOf(Class<?> type) throws IOException {
        try (InputStream in = type.getResourceAsStream(type.getName() + ".class")) {
            return in.readAllBytes();
        }
    }

    private static Class<?> loadAgain(byte[] code) {
        return new ClassLoader() {
            Class<?> define() {
                return defineClass(null, code, 0, code.length);
            }
        }.define();
    }

    private static void exhaust(String what) throws IOException {
        byte[] code = codeOf(Early.class);
        try {
            while (true) {
                switch (what) {
                    case "heap":
                        link();
                        break;
                    case "array":
                        HELD.add(new Object[Integer.MAX_VALUE]);
                        break;
                    case "direct":
                        HELD.add(ByteBuffer.allocateDirect(1 << 16));
                        break;
                    default:
                        HELD.add(loadAgain(code));
                }
            }
        } catch (OutOfMemoryError error) {
            CHAIN.set(null);
            HELD.clear();
            System.gc();
            // The rest of the message may say which allocation it was.
            System.out.println(error.getMessage().split("[:0-9]")[0]);
        }
        link();
    }

    private static Link recurse(Link caller) {
        CHAIN.set(caller);
        return new Link(recurse(new Link(caller)));
    }

    private static void overflow(int times) {
        for (int i = 0; i < times; i++) {
            try {
                recurse(null);
            } catch (StackOverflowError error) {
                HELD.add(error.getStackTrace()[100].getMethodName());
            }
        }
        System.out.println(HELD.size() + " in " + HELD.get(0));
    }

    /** By name, since JDK 17 compiles this too. */
    private static ExecutorService virtualThreads() throws ReflectiveOperationException {
        Method factory = Executors.class.getMethod("newVirtualThreadPerTaskExecutor");
        return (ExecutorService) factory.invoke(null);
    }

    /** All of the threads are alive at once. */
    private static void crowd(ExecutorService threads, int count) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(count);
        CountDownLatch ended = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            threads.submit(() -> {
                started.countDown();
                started.await();
                link();
                ended.countDown();
                return null;
            });
        }
        ended.await();
        threads.shutdown();
        int links = 0;
        for (Link each = CHAIN.get(); each != null; each = each.next()) {
            links++;
        }
        System.out.println(links);
    }

    /** Each redefinition meets another thread in the old code. */
    private static void redefine(int times) throws Exception {
        byte[] later = new String(codeOf(Later.class), StandardCharsets.ISO_8859_1)
                           .replace("Later", "Early")
                           .getBytes(StandardCharsets.ISO_8859_1);
        Early subject = new Early();
        Thread user = new Thread(() -> {
            while (!Thread.interrupted()) {
                new Early().keep();
                Thread.yield();
            }
        });
        user.start();
        for (int i = 0; i < times; i++) {
            byte[] code = i % 2 == 0 ? later : codeOf(Early.class);
            instrumentation.redefineClasses(new ClassDefinition(Early.class, code));
            instrumentation.retransformClasses(ArrayList.class, Thread.class, Object.class);
            subject.keep();
            HELD.add(subject.kept);
            System.out.println(subject.kept.getClass().isArray());
        }
        user.interrupt();
    }

    private static void unload(int count) throws IOException {
        byte[] code = codeOf(Early.class);
        for (int i = 0; i < count; i++) {
            loadAgain(code).getDeclaredFields();
            if (i % 1000 == 999) {
                System.gc();
            }
        }
        System.out.println(count);
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.getInteger("count", 0);
        switch (args[0]) {
            case "overflow":
                overflow(count);
                break;
            case "die-of-overflow":
                recurse(null);
                break;
            case "halt":
                while (count-- > 0) {
                    link();
                }
                Runtime.getRuntime().halt(7);
                break;
            case "platform":
                crowd(Executors.newCachedThreadPool(), count);
                break;
            case "virtual":
                crowd(virtualThreads(), count);
                break;
            case "redefine":
                redefine(count);
                break;
            case "unload":
                unload(count);
                break;
            default:
                exhaust(args[0]);
        }
    }
}
