/** A native thread with no name attaches to the VM, before any Java thread has needed a number. */
public final class Attach {
    private static native boolean visit();

    public static void main(String[] args) {
        System.loadLibrary("test-natives");
        System.out.println(visit());
    }
}
