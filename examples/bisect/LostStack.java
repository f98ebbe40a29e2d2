/** Fails once an exception comes without its stack, for {@code inquest bisect jvm} to explain. */
public final class LostStack {
    private static final int CALLS = 8_000;

    private LostStack() {}

    static int length(String text) {
        return text.length();
    }

    public static void main(String[] args) {
        for (int i = 0; i < CALLS; i++) {
            try {
                length(null);
            } catch (NullPointerException e) {
                if (e.getStackTrace().length == 0) {
                    throw new AssertionError("the stack is gone");
                }
            }
        }
    }
}
