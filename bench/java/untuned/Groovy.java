import groovy.lang.GroovyShell;
import java.io.IOException;

/**
 * Groovy compiles a script and runs it, each time in a new class loader, as a build server does.
 */
public final class Groovy {
    private static final int ROUNDS = 30;

    public static void main(String[] args) throws IOException {
        String script = Workload.resource("orders.groovy");
        long checksum = 0;
        for (long round = Workload.scaled(args, ROUNDS); round > 0; round--) {
            GroovyShell shell = new GroovyShell();
            shell.setVariable("seed", round);
            checksum =
                checksum * 31 + shell.evaluate(script, "orders.groovy").toString().hashCode();
        }
        System.out.printf("checksum %x%n", checksum);
    }
}
