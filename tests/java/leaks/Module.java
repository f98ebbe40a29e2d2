package leaks;

/** Loaded again and again, each time by a new loader. */
public final class Module implements Runnable {
    private static final long[] TABLE = new long[100];

    @Override
    public void run() {
        TABLE[0]++;
    }
}
