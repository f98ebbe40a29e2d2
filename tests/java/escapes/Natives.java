package escapes;

/** Allocations and stores made by JNI code, which is in tests/jni. */
final class Natives {
    static final class Allocated extends Cell {}

    static final class Constructed extends Cell {
        Constructed(Object value) {
            super(value);
        }
    }

    private static Object shared;

    static {
        System.loadLibrary("test-natives");
    }

    private static native void setField(Cell holder, Object value);
    private static native void setStatic(Object value);
    private static native void setElement(Object[] array, int index, Object value);
    private static native Object[] newArray(Class<?> element, int length, Object fill);
    private static native Object allocate(Class<?> type);
    private static native Object construct(Class<?> type, Object value);

    static Object stores(int round) {
        Cell cell = new Cell();
        setField(cell, new Token(round));
        setStatic(cell);
        Object[] array = new Object[2];
        setElement(array, 1, shared);
        return array;
    }

    static Object allocations(int round) {
        return new Object[] {newArray(Allocated.class, 2, allocate(Allocated.class)),
            construct(Constructed.class, new Token(round))};
    }
}
