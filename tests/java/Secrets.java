import java.util.ArrayList;
import java.util.List;

/** Holds secrets from everywhere that a program gets them. */
public final class Secrets {
    private static final String CONSTANT = "hunter2-constant";
    private static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) {
        List<String> secrets =
            List.of(CONSTANT, args[0], System.getProperty("password"), System.getenv("PASSWORD"));
        for (String secret : secrets) {
            KEPT.add(secret.toCharArray());
            KEPT.add(new IllegalArgumentException(secret));
            System.out.println(secret);
        }
    }
}
