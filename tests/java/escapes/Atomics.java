package escapes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Supplier;
import sun.misc.Unsafe;

/** Stores that end in Unsafe. Each has a slot to itself, so that none covers for another. */
final class Atomics {
    private static final class Volatile implements Supplier<Object> {
        volatile Object value;

        @Override
        public Object get() {
            return value;
        }
    }

    static final Unsafe UNSAFE;
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);
    private static final VarHandle FIELD;
    private static final VarHandle STATIC_FIELD;
    private static final long FIELD_OFFSET;
    private static final AtomicReferenceFieldUpdater<Volatile, Object> UPDATER =
        AtomicReferenceFieldUpdater.newUpdater(Volatile.class, Object.class, "value");

    private static Object shared;

    static {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        try {
            Field instance = Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = (Unsafe) instance.get(null);
            FIELD = lookup.findVarHandle(Cell.class, "value", Object.class);
            STATIC_FIELD = lookup.findStaticVarHandle(Atomics.class, "shared", Object.class);
            FIELD_OFFSET = UNSAFE.objectFieldOffset(Cell.class.getDeclaredField("value"));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object varHandles(int round) {
        Object token = new Token(round);
        Object absent = new Token(-1);
        Object[] slots = new Object[9];
        ELEMENT.set(slots, 0, token);
        ELEMENT.setVolatile(slots, 1, token);
        ELEMENT.setRelease(slots, 2, token);
        ELEMENT.setOpaque(slots, 3, token);
        ELEMENT.getAndSet(slots, 4, token);
        ELEMENT.compareAndExchange(slots, 5, null, token);
        ELEMENT.compareAndExchange(slots, 6, absent, token);
        ELEMENT.compareAndSet(slots, 7, absent, token);
        while (!ELEMENT.weakCompareAndSetPlain(slots, 8, null, token)) {
            Thread.onSpinWait();
        }
        Cell cell = new Cell();
        boolean won = FIELD.compareAndSet(cell, null, token);
        boolean wonAgain = FIELD.compareAndSet(cell, null, absent);
        STATIC_FIELD.setVolatile(cell);
        return new Object[] {slots, shared, won, wonAgain};
    }

    static Object unsafe(int round) {
        Object token = new Token(round);
        Cell[] cells = {new Cell(), new Cell(), new Cell(), new Cell(), new Cell(), new Cell()};
        UNSAFE.putObject(cells[0], FIELD_OFFSET, token);
        UNSAFE.putObjectVolatile(cells[1], FIELD_OFFSET, token);
        UNSAFE.putOrderedObject(cells[2], FIELD_OFFSET, token);
        UNSAFE.getAndSetObject(cells[3], FIELD_OFFSET, token);
        UNSAFE.compareAndSwapObject(cells[4], FIELD_OFFSET, null, token);
        UNSAFE.compareAndSwapObject(cells[5], FIELD_OFFSET, cells, token);
        Object[] array = new Object[2];
        long second = Unsafe.ARRAY_OBJECT_BASE_OFFSET + Unsafe.ARRAY_OBJECT_INDEX_SCALE;
        UNSAFE.putObject(array, second, token);
        return new Object[] {cells, array};
    }

    static Object fieldUpdaters(int round) {
        Object token = new Token(round);
        Volatile[] cells = {new Volatile(), new Volatile(), new Volatile(), new Volatile()};
        UPDATER.lazySet(cells[0], token);
        UPDATER.getAndSet(cells[1], token);
        UPDATER.compareAndSet(cells[2], null, token);
        UPDATER.compareAndSet(cells[3], cells, token);
        return cells;
    }
}
