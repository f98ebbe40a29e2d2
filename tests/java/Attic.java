import java.util.ArrayList;
import java.util.List;

/** Keeps every tenth of a thousand boxes. */
public final class Attic {
    private static class Labelled {
        byte shelf = 1;
        Object label = new StringBuilder();
    }

    private static final class Box extends Labelled {
        long weight = 7;
        long[] contents = new long[1000];
    }

    private static final List<Box> KEPT = new ArrayList<>();

    private static void pack(int number) {
        Box box = new Box(); // @box
        if (number % 10 == 0) {
            KEPT.add(box); // @keep
        }
    }

    public static void main(String[] args) {
        for (int number = 0; number < 1000; number++) {
            pack(number);
        }
    }
}
