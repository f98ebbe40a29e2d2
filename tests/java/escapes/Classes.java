package escapes;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Classes that do not come from the class path, and that may go away. */
final class Classes {
    /** Like some module systems' loaders, it sees only java.* and its own class. */
    private static final class Isolated extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("java.")) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    private static final int UNLOADED_CLASSES = 20;

    private static UnaryOperator<Object> hiddenPlugin;
    private static UnaryOperator<Object> isolatedPlugin;

    private static byte[] pluginBytes() throws IOException {
        try (InputStream in = Classes.class.getResourceAsStream("Plugin.class")) {
            return in.readAllBytes();
        }
    }

    @SuppressWarnings("unchecked")
    private static UnaryOperator<Object> instantiate(Class<?> plugin) throws Exception {
        return (UnaryOperator<Object>) plugin.getConstructor().newInstance();
    }

    static Object lambdas(int round) {
        Token first = new Token(round);
        Token second = new Token(-round);
        Supplier<Object> inner = first::toString;
        Supplier<Object> outer = () -> new Object[] {inner, round, second};
        return outer;
    }

    static Object hidden(int round) throws Exception {
        if (round == 0) {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            hiddenPlugin = instantiate(lookup.defineHiddenClass(pluginBytes(), true).lookupClass());
        }
        return hiddenPlugin.apply(new Token(round));
    }

    static Object customLoader(int round) throws Exception {
        if (round == 0) {
            isolatedPlugin = instantiate(new Isolated().define(pluginBytes()));
        }
        return isolatedPlugin.apply(new Token(round));
    }

    private static WeakReference<Class<?>> useAndDrop(List<Object> results) throws Exception {
        Class<?> plugin = new Isolated().define(pluginBytes());
        results.add(instantiate(plugin).apply(new Token(results.size())));
        return new WeakReference<>(plugin);
    }

    /** Each class may take the place in the VM that the one before it left. */
    static Object unloading() throws Exception {
        List<Object> results = new ArrayList<>();
        while (results.size() < UNLOADED_CLASSES) {
            List<WeakReference<Class<?>>> dropped = new ArrayList<>();
            while (dropped.size() < UNLOADED_CLASSES / 2) {
                dropped.add(useAndDrop(results));
            }
            References.collectUntil(() -> dropped.stream().allMatch(type -> type.refersTo(null)));
        }
        return results.toArray();
    }
}
