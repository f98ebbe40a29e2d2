package java.lang;

/** Lets the hooks compile against the field that the rewriter adds. Never loaded. */
public class Thread {
    Inquest inquestCell;

    public static native Thread currentThread();
}
