package escapes;

/** Stores at every depth until the stack runs out, so that the last has no room to be recorded. */
final class Overflow {
    private static final int DIVES = 120;
    private static final int STACK_BYTES = 256 * 1024;
    private static final Object[] TOKENS = Token.four(0);

    private static int overflows;
    private static int hookFrames;

    private static void storeFields(Cell cell, int depth) {
        cell.value = TOKENS[depth % TOKENS.length];
        storeFields(cell, depth + 1);
    }

    private static void storeElements(Object[] array, int depth) {
        array[0] = TOKENS[depth % TOKENS.length];
        storeElements(array, depth + 1);
    }

    private static void storeNewObjects(Cell cell) {
        cell.value = new Object[] {new Cell(cell)};
        storeNewObjects(cell);
    }

    /** The padding varies how much stack the last frame finds. */
    private static void dive(Runnable recursion, int padding) {
        if (padding > 0) {
            dive(recursion, padding - 1);
            return;
        }
        try {
            recursion.run();
        } catch (StackOverflowError expected) {
            overflows++;
            for (StackTraceElement frame : expected.getStackTrace()) {
                hookFrames += frame.getClassName().contains("Inquest") ? 1 : 0;
            }
        }
    }

    private static void diveOften() {
        for (int padding = 0; padding < DIVES / 3; padding++) {
            Cell[] cells = {new Cell(), new Cell()};
            Object[] array = new Object[1];
            Route.KEPT.add(new Object[] {cells, array});
            dive(() -> storeFields(cells[0], 0), padding);
            dive(() -> storeElements(array, 0), padding);
            dive(() -> storeNewObjects(cells[1]), padding);
        }
    }

    static Object run() throws InterruptedException {
        Thread diver = new Thread(null, Overflow::diveOften, "diver", STACK_BYTES);
        diver.start();
        diver.join();
        return overflows + " overflows show " + hookFrames + " frames of hooks";
    }
}
