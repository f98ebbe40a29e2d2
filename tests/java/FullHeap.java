import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;

/** Fills the heap. With an argument it dies of that; without, it needs the reference handler. */
public final class FullHeap {
    private static Object[] chain;

    public static void main(String[] args) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        SoftReference<Object> soft = new SoftReference<>(new Object(), queue);
        Thread.sleep(1);
        try {
            while (true) {
                chain = new Object[] {chain};
            }
        } catch (OutOfMemoryError full) {
            if (args.length > 0) {
                throw full;
            }
            Thread.sleep(200);
            chain = null;
        }
        System.out.println(queue.remove(5000) == soft);
    }
}
