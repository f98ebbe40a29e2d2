/** Keeps 20 million objects alive while it goes on allocating for the given number of seconds. */
public final class LiveHeap {
    private static final class Node {
        final Node next;

        Node(Node next) {
            this.next = next;
        }
    }

    private static final int CHAIN_LENGTH = 100;
    private static final Node[] CHAINS = new Node[20_000_000 / CHAIN_LENGTH];
    private static Node garbage;

    private static Node chain() {
        Node head = null;
        for (int i = 0; i < CHAIN_LENGTH; i++) {
            head = new Node(head);
        }
        return head;
    }

    public static void main(String[] args) {
        for (int i = 0; i < CHAINS.length; i++) {
            CHAINS[i] = chain();
        }
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
        while (System.nanoTime() < end) {
            garbage = chain();
        }
    }
}
