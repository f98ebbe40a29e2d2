import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;

/** Prints what a program can learn about its own code, none of which the agent may change. */
public final class Mirror {
    private interface Failure {
        void cause() throws Throwable;
    }

    @SuppressWarnings("serial")
    private static final class Node implements Serializable {
        static Node none;
        Node next;
        Object[] children;

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    private static void printMembers(Class<?> type) {
        Stream
            .<Member[]>of(
                type.getDeclaredFields(), type.getDeclaredMethods(), type.getDeclaredConstructors())
            .flatMap(Arrays::stream)
            .map(Member::toString)
            .sorted()
            .forEach(System.out::println);
    }

    private static void printFailure(Failure failure) {
        try {
            failure.cause();
        } catch (Throwable expected) {
            expected.printStackTrace(System.out);
            return;
        }
        throw new AssertionError("nothing was thrown");
    }

    private static void printNullPointers() {
        Node node = new Node();
        Node[] nodes = {null};
        printFailure(() -> node.next.next = node);
        printFailure(() -> Node.none.next = new Node());
        printFailure(() -> nodes[0].children = nodes);
        printFailure(() -> node.children[0] = node);
        printFailure(() -> node.children.clone());
        printFailure(() -> (node.next = Node.none).copy());
        printFailure(() -> (nodes[0] = node.next).copy());
        printFailure(() -> {
            Node local = node.next;
            local.next = node;
        });
    }

    private static void printArrayFailures() throws ReflectiveOperationException {
        Object[] strings = new String[1];
        Object[] numbers = {1};
        printFailure(() -> strings[0] = 1);
        printFailure(() -> strings[1] = "");
        printFailure(() -> Arrays.toString(new Object[1][-strings.length]));
        printFailure(() -> Array.newInstance(Node.class, -1));
        printFailure(() -> Array.set(strings, 0, 1));
        printFailure(() -> System.arraycopy(numbers, 0, strings, 0, 1));
        printFailure(() -> System.arraycopy(strings, 0, numbers, 0, 2));
        printFailure(() -> System.arraycopy(null, 0, numbers, 0, 1));

        Method arraycopy = System.class.getMethod(
            "arraycopy", Object.class, int.class, Object.class, int.class, int.class);
        MethodHandle handle = MethodHandles.lookup().unreflect(arraycopy);
        System.out.println(MethodHandles.lookup().revealDirect(handle));
        printFailure(() -> arraycopy.invoke(null, numbers, 0, strings, 0, 1));
        printFailure(() -> handle.invoke(numbers, 0, strings, 0, 1));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        List.of(Object.class, Thread.class, Class.class, System.class, HashMap.class, Node.class)
            .forEach(Mirror::printMembers);
        System.out.println(ObjectStreamClass.lookup(Node.class).getSerialVersionUID());
        printNullPointers();
        printArrayFailures();
        printFailure(() -> new Node().copy());
        printFailure(() -> new HashMap<>().computeIfAbsent("key", key -> List.of().get(0)));
        new HashMap<>().computeIfAbsent("key", key -> {
            StackWalker.getInstance().forEach(System.out::println);
            return key;
        });
        System.out.println(Thread.activeCount());
    }
}
