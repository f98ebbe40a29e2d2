/**
 * A deoptimization storm: a hot method catches a NullPointerException where it should test for
 * null. It needs the option that many servers set to keep their stack traces:
 *
 * <pre>inquest jit -- java -XX:-OmitStackTraceInFastThrow NullStorm.java</pre>
 */
public final class NullStorm {
    private static final int WARM_UP = 200_000;

    private NullStorm() {}

    static int length(String text) {
        try {
            return text.length();
        } catch (NullPointerException missing) {
            return 0;
        }
    }

    public static void main(String[] args) {
        int nulls = args.length == 0 ? 50_000 : Integer.parseInt(args[0]);
        long total = 0;
        for (int i = 0; i < WARM_UP + 100 * nulls; i++) {
            total += length(i >= WARM_UP && i % 100 == 0 ? null : "x");
        }
        System.out.println(total);
    }
}
