package escapes;

/** The three bytecodes that store a reference. */
final class Stores {
    private static class Base {
        static Object inherited;
        Object shadowed;
    }

    private static final class Derived extends Base { Object shadowed; }

    private static Object shared;

    static Object putfield(int round) {
        Cell overwritten = new Cell(new Token(-1));
        overwritten.value = new Token(round);
        Cell cleared = new Cell(new Token(-1));
        cleared.value = null;
        Derived twoFields = new Derived();
        twoFields.shadowed = overwritten;
        ((Base) twoFields).shadowed = cleared;
        Route.KEPT.add(twoFields);
        return new Object[] {twoFields.shadowed, ((Base) twoFields).shadowed};
    }

    static Object putstatic(int round) {
        shared = new Token(round);
        Derived.inherited = new Token(-round);
        return new Object[] {shared, Base.inherited};
    }

    static Object aastore(int round) {
        Object[] array = Token.four(round);
        array[round % array.length] = null;
        array[(round + 1) % array.length] = "constant";
        return array;
    }

    /** A store that throws has not happened. */
    static Object refused(int round) {
        Object[] strings = new String[] {"before"};
        try {
            strings[round % 2] = new Token(round);
        } catch (ArrayStoreException | ArrayIndexOutOfBoundsException expected) {
            return strings;
        }
        throw new AssertionError();
    }

    /** Locking moves an object's header, and waiting inflates its monitor. */
    static Object locked(int round) throws InterruptedException {
        Cell cell = new Cell();
        Object[] array = new Object[1];
        int hash = round % 2 == 0 ? System.identityHashCode(cell) : 0;
        synchronized (cell) {
            synchronized (array) {
                if (round % 500 == 0) {
                    cell.wait(1);
                    array.wait(1);
                }
                cell.value = new Token(round);
                array[0] = cell;
                boolean sameHash = hash == 0 || hash == System.identityHashCode(cell);
                return new Object[] {array, sameHash};
            }
        }
    }
}
