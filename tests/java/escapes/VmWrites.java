package escapes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.List;
import java.util.stream.Stream;

/** Objects whose fields the VM fills in. */
final class VmWrites {
    private static final StackWalker WALKER =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    static Object throwables(int round) {
        Throwable unread = new IllegalStateException();
        Throwable read = new IllegalStateException(unread);
        Route.KEPT.add(read);
        Route.KEPT.add(Thread.currentThread().getStackTrace());
        try {
            return round / (round - round);
        } catch (ArithmeticException madeByTheVm) {
            Route.KEPT.add(madeByTheVm);
            return read.getStackTrace();
        }
    }

    static Object stackWalker(int round) {
        List<StackWalker.StackFrame> frames = WALKER.walk(Stream::toList);
        Route.KEPT.add(frames);
        StackWalker.StackFrame frame = frames.get(round % frames.size());
        return new Object[] {
            frame.getMethodName(), frame.getDeclaringClass(), frame.toStackTraceElement()};
    }

    static Object callSites(int round) throws Throwable {
        MutableCallSite site = new MutableCallSite(MethodHandles.constant(Object.class, "first"));
        site.setTarget(MethodHandles.constant(Object.class, new Token(round)));
        Route.KEPT.add(site);
        return new Object[] {site.getTarget().invoke(), ("interned " + round).intern()};
    }
}
