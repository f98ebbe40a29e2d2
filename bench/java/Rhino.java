import java.io.IOException;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Scriptable;

/** Rhino compiles a script to classes and runs it: trees, text, closures and JSON. */
public final class Rhino {
    private static final int ROUNDS = 800;

    public static void main(String[] args) throws IOException {
        String script = Workload.resource("script.js");
        try (Context context = Context.enter()) {
            Scriptable scope = context.initStandardObjects();
            scope.put("rounds", scope, (double) Workload.scaled(args, ROUNDS));
            System.out.println(context.evaluateString(scope, script, "script.js", 1, null));
        }
    }
}
