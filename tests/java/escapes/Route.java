package escapes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Each way in which a program can make an object or store a reference. Runs the routes named on the
 * command line, or all of them, keeps what they make until exit, and prints a digest of each.
 */
public enum Route {
    PUTFIELD(Stores::putfield),
    PUTSTATIC(Stores::putstatic),
    AASTORE(Stores::aastore),
    REFUSED_STORE(Stores::refused),
    LOCKED(Stores::locked),
    REFLECTION(Indirect::reflection),
    METHOD_HANDLES(Indirect::methodHandles),
    ARRAY_SET(Indirect::arraySet),
    ARRAYS_BY_HANDLE(Indirect::arraysByHandle),
    ARRAYS_BY_INVOKE(Indirect::arraysByInvoke),
    SERIALISATION(Construction::serialisation),
    ALLOCATE_INSTANCE(Construction::allocateInstance),
    EARLY_STORES(Construction::earlyStores),
    THROWING_CONSTRUCTOR(Construction::throwingConstructor),
    NEW_INSTANCE(Construction::arrayNewInstance),
    MULTIANEWARRAY(Construction::multianewarray),
    ARRAYCOPY(Copies::arraycopy),
    OVERLAPPING_COPY(Copies::overlapping),
    THROWING_COPY(Copies::throwing),
    CLONE(Copies::clones),
    COPY_OF(Copies::copyOf),
    VAR_HANDLES(Atomics::varHandles),
    UNSAFE(Atomics::unsafe),
    FIELD_UPDATERS(Atomics::fieldUpdaters),
    JNI_STORES(Natives::stores),
    JNI_ALLOCATIONS(Natives::allocations),
    LAMBDAS(Classes::lambdas),
    HIDDEN_CLASS(Classes::hidden),
    CUSTOM_LOADER(Classes::customLoader),
    THROWABLES(VmWrites::throwables, 10),
    STACK_WALKER(VmWrites::stackWalker, 10),
    CALL_SITES(VmWrites::callSites, 10),
    UNLOADING(Classes::unloading),
    REFERENCES(References::run),
    OVERFLOW(Overflow::run),
    RACES(Races::run);

    static final int ROUNDS = Integer.getInteger("rounds", 10_000);
    static final List<Object> KEPT = new ArrayList<>();

    /** One round. What it returns is kept and described. */
    interface Step {
        Object take(int round) throws Throwable;
    }

    /** A route that has a loop of its own. */
    interface Whole {
        Object take() throws Throwable;
    }

    private final Step step;
    private final int cost;

    /** A step that costs n times the usual is taken for an nth of the rounds. */
    Route(Step step, int cost) {
        this.step = step;
        this.cost = cost;
    }

    Route(Step step) {
        this(step, 1);
    }

    Route(Whole whole) {
        this(round -> whole.take(), Integer.MAX_VALUE);
    }

    private static String describe(Object result) {
        if (result instanceof Supplier<?>) {
            return "(" + describe(((Supplier<?>) result).get()) + ")";
        }
        if (result instanceof Object[]) {
            StringBuilder text = new StringBuilder("[");
            for (Object element : (Object[]) result) {
                text.append(describe(element)).append(' ');
            }
            return text.append(']').toString();
        }
        return String.valueOf(result);
    }

    private void run() throws Throwable {
        Object[] results = new Object[Math.max(1, ROUNDS / cost)];
        KEPT.add(results);
        for (int round = 0; round < results.length; round++) {
            results[round] = step.take(round);
        }
        System.out.println(
            this + " " + describe(results[0]) + " " + describe(results[results.length - 1]));
    }

    public static void main(String[] args) throws Throwable {
        Route[] named = Arrays.stream(args).map(Route::valueOf).toArray(Route[] ::new);
        for (Route route : named.length > 0 ? named : values()) {
            route.run();
        }
    }
}
