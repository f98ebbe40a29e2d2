package escapes;

import java.util.function.UnaryOperator;

/** Defined again and again by {@link Classes}. It names no other class outside java.*. */
public final class Plugin implements UnaryOperator<Object> {
    private static Object latest;
    private Object previous;

    @Override
    public Object apply(Object value) {
        previous = latest;
        latest = value;
        return new Object[] {previous, latest};
    }
}
