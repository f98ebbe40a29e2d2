import java.io.File;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import sun.misc.Unsafe;

/** Brings the JVM down in the way that its first argument names. */
public final class Die {
    private static final long UNMAPPED = 0x1234_5678_9000L;
    private static final Unsafe UNSAFE = unsafe();
    private static final List<Object> KEPT = new ArrayList<>();

    /** Something to damage. */
    static final class Link { Object next = new Object(); }

    /** The same, but collectors have other code for it. */
    static final class Loader extends ClassLoader { Object next = new Object(); }

    private Die() {}

    /** In tests/jni/die.c. The text is there to be in a register at the crash. */
    private static native void natively(String way, String text);

    private static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long peek(long address) {
        return UNSAFE.getLong(address);
    }

    private static void peekWhenCompiled() {
        long good = UNSAFE.allocateMemory(8);
        for (int i = 0; i < 20_000; i++) {
            peek(good);
        }
        peek(UNMAPPED);
    }

    /** Needs -XX:-UseCompressedOops. */
    private static void scribble(Object holder, long offset) {
        UNSAFE.putLong(holder, offset, UNSAFE.getLong(holder, offset) + (1L << 51) + 3);
    }

    private static Link damagedLink() throws ReflectiveOperationException {
        Link link = new Link();
        KEPT.add(link);
        System.gc();
        scribble(link, UNSAFE.objectFieldOffset(Link.class.getDeclaredField("next")));
        return link;
    }

    /** The damage is in the old generation, where only marking will look. */
    private static void damageOld(String what) throws ReflectiveOperationException {
        Link link = new Link();
        Object[] array = {new Object()};
        KEPT.add(link);
        KEPT.add(array);
        Loader loader = new Loader();
        KEPT.add(loader);
        System.gc();
        System.gc();
        if (what.equals("field")) {
            scribble(link, UNSAFE.objectFieldOffset(Link.class.getDeclaredField("next")));
        } else if (what.equals("element")) {
            scribble(array, UNSAFE.arrayBaseOffset(Object[].class));
        } else {
            scribble(loader, UNSAFE.objectFieldOffset(Loader.class.getDeclaredField("next")));
        }
        System.gc();
    }

    private static void readTruncatedMapping(String path) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            ByteBuffer mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
            file.setLength(0);
            new CRC32().update(mapped);
        }
    }

    /** Up to JDK 8, the directory of an open zip file is mapped. */
    private static void readOverwrittenJar(String path) throws Exception {
        File jar = new File(path);
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(jar))) {
            out.putNextEntry(new ZipEntry("entry"));
        }
        try (ZipFile open = new ZipFile(jar)) {
            new FileOutputStream(jar).close();
            open.getEntry("entry");
        }
    }

    private static void fillMetaspace() throws ClassNotFoundException {
        URL[] path = {Die.class.getProtectionDomain().getCodeSource().getLocation()};
        while (true) {
            KEPT.add(new URLClassLoader(path, null).loadClass("Die"));
        }
    }

    private static void fillHeap() {
        while (true) {
            KEPT.add(new long[1 << 17]);
        }
    }

    /** A counted loop has no safepoint poll under the serial collector. */
    private static int spin(int count) {
        int sum = 1;
        for (int i = 0; i < count; i++) {
            sum = sum / 3 + sum * 31 + i;
        }
        return sum;
    }

    private static void missSafepoint() throws InterruptedException {
        for (int i = 0; i < 20_000; i++) {
            spin(10);
        }
        new Thread(() -> KEPT.add(spin(Integer.MAX_VALUE))).start();
        Thread.sleep(200);
        System.gc();
    }

    private static void inJava(String way, String text) throws Exception {
        switch (way) {
            case "unsafe-null":
                UNSAFE.putLong(16, 0);
                break;
            case "unsafe-wild":
                peek(0x4141_4141_4141_4141L);
                break;
            case "unsafe-compiled":
                peekWhenCompiled();
                break;
            case "damage-then-collect":
                damagedLink();
                System.gc();
                break;
            case "damage-then-use":
                damagedLink().next.toString();
                break;
            case "damage-old":
                damageOld(text);
                break;
            case "truncated-mapping":
                readTruncatedMapping(text);
                break;
            case "overwritten-jar":
                readOverwrittenJar(text);
                break;
            case "full-heap":
                fillHeap();
                break;
            case "full-metaspace":
                fillMetaspace();
                break;
            case "missed-safepoint":
                missSafepoint();
                break;
            case "wait":
                System.out.println("waiting");
                Thread.sleep(Long.MAX_VALUE);
                break;
            case "exception":
                throw new ArithmeticException(text);
            default:
                throw new IllegalArgumentException(way);
        }
    }

    public static void main(String[] arguments) throws Exception {
        String way = arguments[0];
        String text = arguments.length > 1 ? arguments[1] : "";
        if (!way.startsWith("native-")) {
            inJava(way, text);
            return;
        }
        System.load(System.getProperty("natives"));
        natively(way.substring("native-".length()), text);
        if (way.startsWith("native-use-up-")) {
            fillHeap();
        }
        System.exit(0);
    }
}
