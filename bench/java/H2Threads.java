/** The transactions of {@link H2}, shared among four clients at once. */
public final class H2Threads {
    public static void main(String[] args) throws Exception {
        H2.run(4, args);
    }
}
