import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.function.IntUnaryOperator;

/**
 * One of each thing that the JIT's log can tell. Arguments: how many shapes, how many retargets.
 */
public final class JitTour {
    private static final int HOT = 30_000;
    private static final MutableCallSite SITE =
        new MutableCallSite(MethodHandles.constant(int.class, 0));
    private static final MethodHandle SETTING = SITE.dynamicInvoker();
    private static int sink;

    private JitTour() {}

    static final class Point { int x; }

    static int apply(IntUnaryOperator shape, int size) {
        return shape.applyAsInt(size); // @apply
    }

    static int tooBig(int seed) {
        int x = seed;
        x = x * 1001 + (x >>> 7) ^ x << 1 ^ x / 301;
        x = x * 1003 + (x >>> 8) ^ x << 2 ^ x / 302;
        x = x * 1005 + (x >>> 9) ^ x << 3 ^ x / 303;
        x = x * 1007 + (x >>> 10) ^ x << 4 ^ x / 304;
        x = x * 1009 + (x >>> 11) ^ x << 5 ^ x / 305;
        x = x * 1011 + (x >>> 12) ^ x << 1 ^ x / 306;
        x = x * 1013 + (x >>> 13) ^ x << 2 ^ x / 307;
        x = x * 1015 + (x >>> 14) ^ x << 3 ^ x / 308;
        x = x * 1017 + (x >>> 15) ^ x << 4 ^ x / 309;
        x = x * 1019 + (x >>> 16) ^ x << 5 ^ x / 310;
        x = x * 1021 + (x >>> 17) ^ x << 1 ^ x / 311;
        x = x * 1023 + (x >>> 18) ^ x << 2 ^ x / 312;
        x = x * 1025 + (x >>> 19) ^ x << 3 ^ x / 313;
        x = x * 1027 + (x >>> 7) ^ x << 4 ^ x / 314;
        x = x * 1029 + (x >>> 8) ^ x << 5 ^ x / 315;
        x = x * 1031 + (x >>> 9) ^ x << 1 ^ x / 316;
        x = x * 1033 + (x >>> 10) ^ x << 2 ^ x / 317;
        x = x * 1035 + (x >>> 11) ^ x << 3 ^ x / 318;
        return x;
    }

    static int callsTooBig(int seed) {
        return tooBig(seed) + 1;
    }

    static int local(int bits) {
        Point point = new Point(); // @allocation
        synchronized (point) {
            point.x = Integer.bitCount(bits);
        }
        return point.x;
    }

    static int divide(int divisor) {
        try {
            return HOT / divisor;
        } catch (ArithmeticException zero) {
            return 0;
        }
    }

    static int setting() throws Throwable {
        return (int) SETTING.invokeExact();
    }

    public static void main(String[] args) throws Throwable {
        IntUnaryOperator[] shapes = {n -> n + 1, n -> n * n, n -> - n, n -> n / 2};
        int shapeCount = Integer.parseInt(args[0]);
        for (int i = 0; i < HOT; i++) {
            sink += apply(shapes[i % shapeCount], i) + callsTooBig(i) + local(i) + divide(i % 50);
        }
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            SITE.setTarget(MethodHandles.constant(int.class, round));
            for (int i = 0; i < HOT; i++) {
                sink += setting();
            }
        }
        if (args.length > 2) {
            System.out.println("waiting");
            sink += System.in.read();
        }
    }
}
