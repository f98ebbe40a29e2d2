import java.util.Arrays;
import java.util.stream.IntStream;

/** Two threads have the VM hash objects at once: one asks for it, and one makes the agent ask. */
public final class SharedHashes {
    private static final int COUNT = 100_000;

    /** The VM makes this array with no hook, so it has no id. */
    private static Object stranger() {
        return SharedHashes.class.getDeclaredClasses();
    }

    public static void main(String[] args) throws InterruptedException {
        Object[] locked = new Object[COUNT];
        Thread locker = new Thread(() -> {
            for (int i = 0; i < COUNT; i++) {
                Object each = stranger();
                synchronized (each) {
                    locked[i] = each;
                }
            }
        });
        IntStream.Builder hashes = IntStream.builder();
        locker.start();
        while (locker.isAlive()) {
            hashes.add(stranger().hashCode());
        }
        Arrays.stream(locked).forEach(each -> hashes.add(each.hashCode()));
        int[] all = hashes.build().sorted().toArray();
        System.out.println(
            IntStream.range(1, all.length).filter(i -> all[i] == all[i - 1]).count());
    }
}
