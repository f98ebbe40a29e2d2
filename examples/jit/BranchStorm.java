/**
 * A deoptimization storm under the JIT's default limits, on JDK 11 and later. {@code cell} is
 * deoptimized once, but C2 counts that for each of its 210 copies in {@code sum}. It concludes that
 * recompiling does not help, and from then on each branch that it left out traps for ever.
 *
 * <pre>inquest jit -- java -Xbatch BranchStorm.java</pre>
 */
public final class BranchStorm {
    private static final int[] CELLS = new int[1];
    private static int index;
    private static int total;

    private BranchStorm() {}

    static int cell() {
        return CELLS[index];
    }

    static void sum(int phase) {
        total += cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell() + cell()
            + cell() + cell() + cell();
        if (phase == 1) {
            total += 1;
        }
        if (phase == 2) {
            total += 2;
        }
    }

    static void deoptimizeCell() {
        for (int i = 0; i < 40_000; i++) {
            total += cell();
        }
        index = 1;
        try {
            cell();
        } catch (ArrayIndexOutOfBoundsException expected) {
            index = 0;
        }
    }

    public static void main(String[] args) {
        deoptimizeCell();
        for (int phase = 0; phase < 3; phase++) {
            long start = System.nanoTime();
            for (int i = 0; i < 20_000; i++) {
                sum(phase);
            }
            System.out.println((System.nanoTime() - start) / 20_000 + " ns a call");
        }
    }
}
