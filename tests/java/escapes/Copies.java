package escapes;

import java.util.Arrays;

/** Bulk stores, all of which C2 replaces with code of its own. */
final class Copies {
    static final class Twin extends Cell implements Cloneable {
        Twin(Object value) {
            super(value);
        }

        @Override
        protected Object clone() throws CloneNotSupportedException {
            return super.clone();
        }
    }

    static final class Copied extends Cell {}

    static Object arraycopy(int round) {
        Object[] target = Token.four(-round);
        System.arraycopy(Token.four(round), 1, target, 2, round % 3);
        return target;
    }

    static Object overlapping(int round) {
        Object[] upwards = Token.four(round);
        System.arraycopy(upwards, 0, upwards, 1, 3);
        Object[] downwards = Token.four(round);
        System.arraycopy(downwards, 1, downwards, 0, 3);
        return new Object[] {upwards, downwards};
    }

    /** The elements before the one of the wrong type are copied. */
    static Object throwing(int round) {
        Object[] source = Token.four(round);
        source[2] = "not a token";
        Token[] target = new Token[source.length];
        try {
            System.arraycopy(source, 0, target, 0, source.length);
        } catch (ArrayStoreException expected) {
            return target;
        }
        throw new AssertionError();
    }

    static Object clones(int round) throws CloneNotSupportedException {
        Twin original = new Twin(new Token(round));
        Twin[] twins = {original, (Twin) original.clone()};
        original.value = null;
        return twins.clone();
    }

    static Object copyOf(int round) {
        Copied[] original = {new Copied(), null, new Copied()};
        original[0].value = new Token(round);
        return new Object[] {Arrays.copyOf(original, 4), Arrays.copyOfRange(original, 1, 3),
            Arrays.copyOf(original, 2, Object[].class)};
    }
}
