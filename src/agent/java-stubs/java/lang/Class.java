package java.lang;

/** Lets the hooks compile against the field that the rewriter adds. Never loaded. */
public final class Class<T> {
    int inquestId;

    private Class() {}

    public native Class<?> getComponentType();
}
