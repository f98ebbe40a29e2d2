import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Allocates known numbers of objects on marked lines, many of which C2 could do without. Prints how
 * many bytes the JVM says that the thread allocated.
 */
public final class Counts {
    private static final class Point implements Cloneable {
        final int x;
        Object label;

        Point(int x) {
            this.x = x;
        }

        Point copy() throws CloneNotSupportedException {
            return (Point) clone(); // @clone
        }
    }

    private static final int ROUNDS = 100_000;
    private static final Map<Integer, String> NAMES = new HashMap<>();
    private static Object kept;
    private static long sum;

    private static void objects(int round) throws CloneNotSupportedException {
        sum += new Point(round).x; // @local
        Point escaping = new Point(round); // @escaping
        escaping.label = NAMES; // @putfield
        kept = escaping.copy(); // @putstatic
        if (round % 10 == 0) {
            kept = new Point(new Point(round).x); // @nested
        }
        Integer boxed = round + 1000; // @boxed
        sum += boxed;
    }

    private static void arrays(int round) {
        sum += new int[4].length; // @ints
        kept = new long[round % 8]; // @longs
        Point[] points = new Point[3]; // @points
        points[1] = new Point(round); // @aastore
        kept = Arrays.copyOf(points, 5); // @copyOf
        kept = new short[2][3]; // @matrix
    }

    private static void strings(int round) {
        NAMES.put(round % 1000, "name " + round);
        kept = new StringBuilder().append(round).append('x').toString(); // @builder
        kept = new String(new char[] {'\u03b1', (char) round}); // @wide
    }

    private static void work(ThreadMXBean threads) {
        try {
            for (int round = 0; round < ROUNDS; round++) {
                objects(round);
                arrays(round);
                strings(round);
            }
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
        System.out.println(threads.getCurrentThreadAllocatedBytes());
    }

    public static void main(String[] args) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        kept =
            new StringBuilder(); // Loading its class would count on the line that first names it.
        new Thread(() -> work(threads), "counted").start();
    }
}
