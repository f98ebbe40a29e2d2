import java.util.SplittableRandom;

/**
 * Churn NODES LIVE: each of two threads makes NODES nodes and links them at random, which no trace
 * compresses well, while about LIVE nodes stay reachable.
 */
public final class Churn {
    private static final class Node {
        final int number;
        Node next;

        Node(int number) {
            this.number = number;
        }
    }

    private static final int THREADS = 2;
    private static final Churn[] CHURNS = new Churn[THREADS];

    private final SplittableRandom random = new SplittableRandom(1);
    private final Node[] table;
    private long checksum;

    Churn(int live) {
        table = new Node[live];
    }

    void run(int nodes) {
        for (int number = 0; number < nodes; number++) {
            Node node = new Node(number);
            node.next = table[random.nextInt(table.length)];
            int slot = random.nextInt(table.length);
            Node evicted = table[slot];
            if (evicted != null) {
                checksum = checksum * 31 + evicted.number;
                evicted.next = null;
            }
            table[slot] = node;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int nodes = Integer.parseInt(args[0]);
        int live = Integer.parseInt(args[1]);
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            Churn churn = new Churn(live / THREADS);
            CHURNS[i] = churn;
            threads[i] = new Thread(() -> churn.run(nodes));
            threads[i].start();
        }
        for (int i = 0; i < THREADS; i++) {
            threads[i].join();
            System.out.println(CHURNS[i].checksum);
        }
    }
}
