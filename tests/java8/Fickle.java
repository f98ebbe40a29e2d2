import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Fails in the way that its argument names, and only with some part of the VM. */
public final class Fickle {
    private static final int CALLS = 30_000;
    private static boolean stopped;

    private Fickle() {}

    private static int lengthOf(String text) {
        return text.length();
    }

    /** C2 comes to throw one exception that it has made in advance, with no stack. */
    private static void fastThrow() {
        for (int i = 0; i < CALLS; i++) {
            try {
                lengthOf(null);
            } catch (NullPointerException e) {
                check(e.getStackTrace().length > 0, "the stack is gone");
            }
        }
    }

    private static boolean isStopped() {
        return stopped;
    }

    private static long spin(long limit) {
        long turns = 0;
        while (!isStopped() && turns < limit) {
            turns++;
        }
        return turns;
    }

    /** C2 reads the field once, before the loop, since it is not volatile. */
    private static void hoisting() throws InterruptedException {
        Thread spinner = new Thread(() -> spin(Long.MAX_VALUE));
        spinner.setDaemon(true);
        spinner.start();
        Thread.sleep(1000);
        stopped = true;
        spinner.join(2000);
        check(!spinner.isAlive(), "it never stops");
    }

    /** Takes a reference to be four bytes wide. */
    private static void narrowReference() throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        Object[] pair = {null, "second"};
        long first = unsafe.arrayBaseOffset(Object[].class);
        unsafe.putLong(pair, first, 0);
        check(pair[1] != null, "the neighbour is gone");
    }

    /** Counts on System.gc(). */
    private static void collection() {
        WeakReference<Object> weak = new WeakReference<>(new Object());
        System.gc();
        check(weak.get() == null, "it is still there");
    }

    /** With -Xmx64m this fits the heap, but not an old generation of two thirds of it. */
    private static void bigArray() {
        check(new byte[50 << 20].length > 0, "it is empty");
    }

    private static String sized(int capacity) {
        return new StringBuilder(capacity).toString();
    }

    /** JDK-8271459: C2 drops the check of a builder's capacity. */
    private static void negativeCapacity() {
        for (int i = 0; i < CALLS; i++) {
            try {
                sized(i % 2 - 1);
                check(i % 2 == 1, "no exception");
            } catch (NegativeArraySizeException e) {
                check(i % 2 == 0, "an exception");
            }
        }
    }

    private static void check(boolean holds, String complaint) {
        if (!holds) {
            throw new IllegalStateException(complaint);
        }
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "fast-throw":
                fastThrow();
                break;
            case "hoisting":
                hoisting();
                break;
            case "narrow-reference":
                narrowReference();
                break;
            case "collection":
                collection();
                break;
            case "big-array":
                bigArray();
                break;
            case "negative-capacity":
                negativeCapacity();
                break;
            default:
                check(false, "it always fails");
        }
    }
}
