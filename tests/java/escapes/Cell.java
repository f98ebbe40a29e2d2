package escapes;

import java.util.function.Supplier;

/** One reference field. A route that counts its allocations has a subclass of its own. */
class Cell implements Supplier<Object> {
    Object value;

    Cell() {}

    Cell(Object value) {
        this.value = value;
    }

    @Override
    public Object get() {
        return value;
    }
}
