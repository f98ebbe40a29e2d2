import java.util.ArrayList;
import java.util.List;

/** Constructors that branch, and store into this and other instances, before they call super(). */
public final class Prologues {
    private static final List<Prologues> KEPT = new ArrayList<>();

    private Object left;
    private Object right;

    private Prologues(Prologues other, int round) {
        if (round % 2 == 0) {
            left = new Object[] {other};
        } else {
            right = new Object[] {other};
        }
        if (other != null) {
            other.left = new Object();
        }
        super();
    }

    public static void main(String[] args) {
        Prologues latest = null;
        for (int round = 0; round < 10_000; round++) {
            latest = new Prologues(latest, round);
            KEPT.add(latest);
        }
        System.out.println(KEPT.stream().filter(kept -> kept.right != null).count());
    }
}
