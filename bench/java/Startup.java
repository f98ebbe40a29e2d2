/** Does nothing, to show the cost of starting. */
public final class Startup {
    public static void main(String[] args) {
        System.out.println("hello");
    }
}
