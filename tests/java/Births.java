/** Threads that only construct objects, so that a pause finds some in the middle of getting ids. */
public final class Births {
    private static final int THREADS = 8;
    private static final long NANOS = 1_500_000_000;

    private static final class Child {
        final Object[] family = {this};
    }

    public static void main(String[] args) {
        long start = System.nanoTime();
        for (int i = 0; i < THREADS; i++) {
            new Thread(() -> {
                while (System.nanoTime() - start < NANOS) {
                    new Child();
                }
            }).start();
        }
        System.out.println("started");
    }
}
