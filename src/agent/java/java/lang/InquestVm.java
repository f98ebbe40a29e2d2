package java.lang;

import java.lang.ref.Reference;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The hooks' view of the agent. The JIT treats the stable fields as constants once they are set.
 *
 * <p>No class of the hooks has a static initializer, and none calls rewritten code on a path that
 * records: they run before the JDK is initialized, and inside everything that it does.
 */
final class InquestVm {
    // What locking does. Neither is 0, which the JIT would not take for a constant.
    static final int KEEPS_HEADER = 1;
    static final int DISPLACES_HEADER = 2;

    @Stable static boolean live;
    @Stable static Unsafe unsafe;

    // Set by the agent.
    @Stable static long unboundLane;
    @Stable static long owners;
    @Stable static long stripes;
    @Stable static long streaks;
    @Stable static long vmIdMakers;
    @Stable static long probes;
    @Stable static long layouts;
    @Stable static long firstElement;
    @Stable static int hashShift;
    @Stable static boolean ignoresOverflows;
    static volatile int window;

    // Measured by start().
    @Stable static int locking;
    @Stable static long lengthOffset;
    @Stable static int elementShift;
    @Stable static long threadIdOffset;
    @Stable static long threadNameOffset;
    @Stable static long referentOffset;
    @Stable static long nextOffset;
    @Stable static long loaderOffset;
    @Stable static long stackTraceOffset;

    /** Stores went unrecorded, so the agent should look at the whole heap again. */
    static volatile boolean overflowed;
    static volatile boolean missed;

    private InquestVm() {}

    /** Checks what the hooks assume about this VM. Returns what is wrong, or null. */
    static String start() {
        registerNatives();
        Unsafe u = Unsafe.getUnsafe();
        unsafe = u;
        elementShift = Integer.numberOfTrailingZeros(u.arrayIndexScale(Object[].class));
        threadIdOffset = u.objectFieldOffset(Thread.class, "tid");
        threadNameOffset = u.objectFieldOffset(Thread.class, "name");
        referentOffset = u.objectFieldOffset(Reference.class, "referent");
        nextOffset = u.objectFieldOffset(Reference.class, "next");
        loaderOffset = u.objectFieldOffset(Class.class, "classLoader");
        stackTraceOffset = u.objectFieldOffset(Throwable.class, "stackTrace");
        Inquest.prepare();
        return findsLength() ? InquestIds.checkHeaders() : "an array's length is not in its header";
    }

    private static boolean findsLength() {
        Object[] sample = new Object[7];
        for (long offset = 8; offset < firstElement; offset += 4) {
            if (unsafe.getInt(sample, offset) == sample.length) {
                lengthOffset = offset;
                return true;
            }
        }
        return false;
    }

    /** Compiled, Unsafe takes a referent for strong, and under ZGC would bring a dead one back. */
    @ForceInline
    static Object load(Object holder, long offset) {
        return offset == referentOffset && holder instanceof Reference
            ? referent(holder)
            : unsafe.getReference(holder, offset);
    }

    private static native void registerNatives();

    /** Gives the lane of this native thread to the Java thread with this id. */
    static native long bind(long threadId);

    static native void nameThread(long lane, long threadId, Object name, boolean virtual);

    static native void trackVirtualThread(Thread thread);

    /** Waits at the gate, then makes room. False if nothing is being recorded. */
    static native boolean refill(long lane, int bytes);

    static native void takeIds(long lane);

    static native void share(int block);

    static native void claim(long lane, int block);

    /** The identity hash, which the VM makes if there is none. */
    static native int hash(Object object);

    static native int size(Object object);

    private static native Object referent(Object reference);

    /** Sets the class's inquestId, or fails the recording. */
    static native void register(Class<?> type);

    static native Class<?> mirror(int classId);

    static native void resolve(int probe, int classId);

    /** The nearest application frame's site, 0 if there is none, or -1 if it is unsafe to look. */
    static native int findContext(int site);

    /** The site of the program's nth caller if that is calling super() or this(), else 0. */
    static native int delegatingCaller(int nth);

    /** Keeps an object for later, so that scanning a long chain needs no deep recursion. */
    static native void defer(long lane, Object object);

    static native Object takeDeferred(long lane);

    /** The Method or MemberName of Inquest.arraycopy, whichever the given member is. */
    static native Object arraycopyLike(Object member, boolean isMethod);
}
