package escapes;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.function.Supplier;

/** Objects that are not made by a plain `new`, or that are stored into before super(). */
final class Construction {
    static final class Revived implements Serializable, Supplier<Object> {
        private static final long serialVersionUID = 1;
        private final String[] parts = {"serial", "form"};

        @Override
        public Object get() {
            return parts;
        }
    }

    static final class Unconstructed extends Cell {}

    static final class Reflective extends Cell {}

    static final class Nested extends Cell {}

    private static class Refuser extends Cell {
        Refuser(Cell witness) {
            witness.value = this;
            throw REFUSAL;
        }
    }

    /** javac stores the enclosing instance before it calls super(). */
    private final class Inner extends Cell {
        @Override
        public Object get() {
            return token;
        }
    }

    private static final IllegalStateException REFUSAL = new IllegalStateException();
    private static byte[] serialForm;

    private final Token token;

    private Construction(int round) {
        token = new Token(round);
    }

    static Object serialisation(int round) throws IOException, ClassNotFoundException {
        if (round == 0) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(new Revived());
            }
            serialForm = bytes.toByteArray();
        }
        return new ObjectInputStream(new ByteArrayInputStream(serialForm)).readObject();
    }

    static Object allocateInstance(int round) throws InstantiationException {
        Cell cell = (Cell) Atomics.UNSAFE.allocateInstance(Unconstructed.class);
        cell.value = new Token(round);
        return cell;
    }

    static Object earlyStores(int round) {
        Token captured = new Token(-round);
        Cell anonymous = new Cell() {
            @Override
            public Object get() {
                return captured;
            }
        };
        return new Object[] {new Construction(round).new Inner(), anonymous};
    }

    /** The object outlives its constructor, with a field that was set before super(). */
    static Object throwingConstructor(int round) {
        Token captured = new Token(round);
        Cell witness = new Cell();
        try {
            return new Refuser(witness) {
                @Override
                public Object get() {
                    return captured;
                }
            };
        } catch (IllegalStateException expected) {
            return witness;
        }
    }

    static Object arrayNewInstance(int round) {
        Object[] flat = (Object[]) Array.newInstance(Reflective.class, round % 3);
        Object[][] square = (Object[][]) Array.newInstance(Reflective.class, 2, 2);
        square[1][0] = new Reflective();
        return new Object[] {flat, square};
    }

    static Object multianewarray(int round) {
        Nested[][][] cube = new Nested[2][3][1];
        cube[round % 2][round % 3][0] = new Nested();
        Route.KEPT.add(new long[2][2][]);
        return cube;
    }
}
