package java.lang;

import static java.lang.InquestVm.live;
import static java.lang.InquestVm.unsafe;

import java.lang.annotation.Native;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The hooks that rewritten code calls. An instance is one thread's cell: see classfile/context.h.
 * Hooks stay out of line, since their callers then compile faster and inline more of their own.
 */
public final class Inquest {
    /** Set in the number of a site in the application's own code, which is its own context. */
    @Native static final int APPLICATION_SITE = 1 << 23;
    @Native static final int UNKNOWN_CONTEXT = -1;

    /** Takes the writes of threads that have no cell yet. */
    @Stable private static Inquest nobody;

    public int context;
    public int pending;

    long lane;
    int namedInWindow;
    int walk;
    long visited;
    boolean hasDeferred;
    boolean hasStarted;
    boolean isAgent;
    private Object[] copyTarget;
    private int copyStart;
    private int copyEnd;
    private int copySite;

    private Inquest() {}

    static void prepare() {
        nobody = newCell();
    }

    private static Inquest newCell() {
        try { // A constructor would call a hook.
            Inquest cell = (Inquest) unsafe.allocateInstance(Inquest.class);
            cell.lane = InquestVm.unboundLane;
            return cell;
        } catch (InstantiationException impossible) {
            throw new InternalError(impossible);
        }
    }

    @ForceInline
    static Inquest own() {
        Inquest cell = Thread.currentThread().inquestCell;
        return cell != null ? cell : adopt();
    }

    @DontInline
    private static Inquest adopt() {
        Inquest cell = newCell();
        Thread.currentThread().inquestCell = cell;
        return cell;
    }

    @ForceInline
    int contextFor(int site) {
        if (context < 0 && site < APPLICATION_SITE) {
            context = InquestVm.findContext(site);
        }
        return context < 0 ? 0 : context;
    }

    // The sites that a thread carries

    @ForceInline
    public static Inquest cell() {
        Inquest cell = Thread.currentThread().inquestCell;
        return cell != null ? cell : nobody;
    }

    @ForceInline
    public static void constructing(int site) {
        if (live) {
            cell().pending = site;
        }
    }

    @ForceInline
    public static int takePending() {
        if (!live) {
            return 0;
        }
        Inquest cell = cell();
        int site = cell.pending;
        cell.pending = 0;
        return site;
    }

    @ForceInline
    public static int context() {
        return live ? cell().context : 0;
    }

    public static int swapContext(int site) {
        if (!live) {
            return 0;
        }
        Inquest cell = cell();
        int old = cell.context;
        cell.context = site;
        return old;
    }

    @DontInline
    public static void caught(Object thrown, int context) {
        if (!live) {
            return;
        }
        if (thrown instanceof StackOverflowError) { // It may have come in the middle of a hook.
            InquestVm.overflowed = !InquestVm.ignoresOverflows;
            unsafe.putInt(null, cell().lane + InquestLane.BUSY, 0);
        } else if (thrown instanceof OutOfMemoryError) {
            filled(thrown, 0);
        }
        cell().context = context;
    }

    /** Ends a method that had no room for hooks. */
    public static void missed() {
        InquestVm.missed = true;
    }

    // Allocations

    @DontInline
    public static void constructed(Object fresh) {
        if (live) {
            InquestObjects.constructed(fresh);
        }
    }

    /** With the values that its constructor has stored since. */
    @DontInline
    public static void constructed(Object fresh, Object a, int probe) {
        if (live) {
            InquestObjects.constructed(fresh);
            InquestStores.fields(fresh, probe, 1, a, null, null);
        }
    }

    @DontInline
    public static void constructed(Object fresh, Object a, Object b, int probe) {
        if (live) {
            InquestObjects.constructed(fresh);
            InquestStores.fields(fresh, probe, 2, a, b, null);
        }
    }

    @DontInline
    public static void constructed(Object fresh, Object a, Object b, Object c, int probe) {
        if (live) {
            InquestObjects.constructed(fresh);
            InquestStores.fields(fresh, probe, 3, a, b, c);
        }
    }

    /** Object's own constructor has no hook. */
    public static void reflected(Object fresh) {
        if (fresh.getClass() == Object.class) {
            constructed(fresh);
        }
    }

    @DontInline
    public static void madeInstance(Object fresh, int site) {
        if (live) {
            InquestObjects.allocated(fresh, false, site);
        }
    }

    @DontInline
    public static void madeArray(Object fresh, int site) {
        if (live) {
            InquestObjects.allocated(fresh, true, site);
        }
    }

    /** For an object that may be new, and then may hold new arrays. */
    @DontInline
    public static void made(Object result, int site) {
        if (live && InquestObjects.allocatedIfNew(result, site)) {
            InquestScan.contents(own(), result, site, InquestScan.FRESH);
        }
    }

    @DontInline
    public static void cloned(Object result, int site) {
        if (!live || !InquestObjects.allocatedIfNew(result, site)) {
            return;
        }
        if (result instanceof Object[] array) {
            InquestStores.range(own(), InquestLane.COPY, site, array, 0, array.length, 0);
        } else {
            InquestObjects.initialStores(result, InquestClasses.INSTANCE, site);
        }
    }

    // Stores

    @DontInline
    public static void stored(Object holder, Object a, int probe) {
        if (live) {
            InquestStores.fields(holder, probe, 1, a, null, null);
        }
    }

    @DontInline
    public static void stored(Object holder, Object a, Object b, int probe) {
        if (live) {
            InquestStores.fields(holder, probe, 2, a, b, null);
        }
    }

    @DontInline
    public static void stored(Object holder, Object a, Object b, Object c, int probe) {
        if (live) {
            InquestStores.fields(holder, probe, 3, a, b, c);
        }
    }

    /** `named` is the class that the instruction names, or an array of it. */
    @DontInline
    public static void storedStatic(Object value, Object named, int probe) {
        if (!live) {
            return;
        }
        Inquest cell = own();
        Class<?> mirror =
            named instanceof Class<?> type ? type : named.getClass().getComponentType();
        long slot = InquestClasses.resolved(cell, probe, mirror);
        int holder = InquestClasses.get(slot, InquestClasses.HOLDER);
        if (holder != (mirror.inquestId & InquestClasses.ID)) {
            mirror = InquestVm.mirror(holder);
        }
        if (mirror != null) {
            InquestStores.field(mirror, value, slot, InquestClasses.get(slot, InquestClasses.SITE));
        }
    }

    @DontInline
    public static void storedElement(Object[] array, int index, int site) {
        if (live) {
            InquestStores.element(array, index, site);
        }
    }

    @ForceInline
    public static boolean same(Object witness, Object expected) {
        return witness == expected;
    }

    @DontInline
    public static void storedAt(boolean succeeded, Object holder, long offset, int site) {
        if (!live || !succeeded || holder == null) {
            return;
        }
        if (holder instanceof Object[] array) {
            long index = offset - InquestVm.firstElement >> InquestVm.elementShift;
            if (index >= 0 && index < array.length) {
                InquestStores.element(array, (int) index, site);
            }
        } else if (InquestLane.reserve(own(), 0) != 0) {
            InquestObjects.storedAt(own(), InquestLane.STORE, holder, offset, site);
        }
    }

    @ForceInline
    public static void arraycopy(
        Object from, int start, Object to, int index, int count, int site) {
        if (live && to instanceof Object[] array) {
            copyReferences(from, start, array, index, count, site);
        } else {
            System.arraycopy(from, start, to, index, count);
        }
    }

    /** Stands in for System.arraycopy behind a method handle or reflection. */
    public static void arraycopy(Object from, int start, Object to, int index, int count) {
        arraycopy(from, start, to, index, count, 0);
    }

    @DontInline
    private static void copyReferences(
        Object from, int start, Object[] to, int index, int count, int site) {
        if (from != null && from.getClass() == to.getClass()) {
            System.arraycopy(from, start, to, index, count);
        } else {
            own().copyChecked(from, start, to, index, count, site);
        }
        InquestStores.range(own(), InquestLane.COPY, site, to, index, index + count, 0);
    }

    /** The copy may fail half way, and then the exception's constructor is the next hook. */
    @ForceInline
    private void copyChecked(Object from, int start, Object[] to, int index, int count, int site) {
        copyTarget = to;
        copyStart = index;
        copyEnd = index + count;
        copySite = site;
        try {
            System.arraycopy(from, start, to, index, count);
        } catch (ArrayStoreException halfWay) {
            reportFailedCopy();
            throw halfWay;
        } finally {
            copyTarget = null;
        }
    }

    void reportFailedCopy() {
        Object[] target = copyTarget;
        copyTarget = null;
        if (target != null && copyStart >= 0 && copyEnd <= target.length) {
            InquestStores.range(
                this, InquestLane.OBSERVE_ELEMENTS, copySite, target, copyStart, copyEnd, 0);
        }
    }

    @ForceInline
    public static Object invoked(Object member) {
        boolean copies = live && ((Member) member).getDeclaringClass() == System.class
            && "arraycopy".equals(((Member) member).getName());
        return copies ? InquestVm.arraycopyLike(member, member instanceof Method) : member;
    }

    // Frames

    /** `slots` has a byte for each of the parameters. */
    @DontInline
    public static void entered(int site, int slots) {
        if (live) {
            InquestFrames.append(InquestLane.ENTER, site, slots, 0, null, null, null);
        }
    }

    @DontInline
    public static void entered(Object a, int site, int slots) {
        if (live) {
            InquestFrames.append(InquestLane.ENTER + 1, site, slots, 1, a, null, null);
        }
    }

    @DontInline
    public static void entered(Object a, Object b, int site, int slots) {
        if (live) {
            InquestFrames.append(InquestLane.ENTER + 2, site, slots, 2, a, b, null);
        }
    }

    @DontInline
    public static void entered(Object a, Object b, Object c, int site, int slots) {
        if (live) {
            InquestFrames.append(InquestLane.ENTER + 3, site, slots, 3, a, b, c);
        }
    }

    @DontInline
    public static void parameter(Object value, int site, int slot) {
        if (live) {
            InquestFrames.append(InquestLane.PARAMETER, site, slot, 1, value, null, null);
        }
    }

    @DontInline
    public static void storedLocal(Object value, int site, int slot) {
        if (live) {
            InquestFrames.append(InquestLane.LOCAL, site, slot, 1, value, null, null);
        }
    }

    @DontInline
    public static void exited(int site) {
        if (live) {
            InquestFrames.append(InquestLane.EXIT, site, 0, 0, null, null, null);
        }
    }

    @DontInline
    public static void returned(Object value, int site) {
        if (live) {
            InquestFrames.append(InquestLane.RETURN, site, 0, 1, value, null, null);
        }
    }

    @DontInline
    public static void threw(int site) {
        if (live) {
            InquestFrames.append(InquestLane.UNWIND, site, 0, 0, null, null, null);
        }
    }

    @DontInline
    public static void constructorThrew(int site) {
        if (live) {
            InquestFrames.constructorThrew(site);
        }
    }

    // What the VM writes

    @DontInline
    public static void filled(Object object, int site) {
        if (live && object != null && InquestScan.identify(own(), object, site, 0) != 0) {
            InquestScan.rewritten(own(), object, site, InquestScan.FRESH);
        }
    }

    @DontInline
    public static void filledDeeply(Object object, int site) {
        if (live && object != null && InquestLane.reserve(own(), 0) != 0) {
            InquestScan.filled(own(), object, site, 0);
        }
    }

    @DontInline
    public static void filledStatics(Object object, int site) {
        if (live && object instanceof Class<?> type) {
            prepared(type);
        }
    }

    /** Called by the agent. */
    static void prepared(Class<?> type) {
        InquestClasses.announce(own(), type);
    }

    // References

    @ForceInline
    public static void got(Object receiver, Object result, int site) {
        if (live && receiver instanceof Reference) {
            gotReferent(receiver, result, site);
        }
    }

    @DontInline
    @SuppressWarnings("unchecked")
    private static void gotReferent(Object reference, Object result, int site) {
        InquestObjects.referentRead(own(), (Reference<Object>) reference, result, site);
    }

    @DontInline
    public static void cleared(Object reference, int site) {
        if (live) {
            InquestObjects.storedAt(
                own(), InquestLane.REFERENT_CLEAR, reference, InquestVm.referentOffset, site);
        }
    }

    /** The reference handler has taken a reference off the collector's list. */
    @DontInline
    public static void collected(Object reference, Object unused, int probe) {
        if (live) {
            InquestObjects.collected(own(), reference);
        }
    }

    // Threads

    @DontInline
    public static void storedThreadName(Object thread, Object name, int probe) {
        stored(thread, name, probe);
        if (live) {
            InquestThreads.name(own(), (Thread) thread);
        }
    }

    /** A virtual thread was mounted or unmounted. Lanes belong to native threads. */
    @DontInline
    public static void switchedThread() {
        Inquest cell = live ? own() : null;
        if (cell != null) {
            cell.lane = InquestVm.unboundLane;
        }
        if (cell != null && !cell.hasStarted && InquestThreads.isVirtual(Thread.currentThread())) {
            InquestVm.trackVirtualThread(Thread.currentThread());
            InquestThreads.started();
        }
    }

    /** The last thing that a virtual thread does. */
    @DontInline
    public static void leftScopes() {
        if (live && InquestThreads.isVirtual(Thread.currentThread())) {
            InquestThreads.ended();
        }
    }

    // Keeping out of the program's sight

    public static Class<?> ourClass(String name) {
        return "java.lang.Inquest".equals(name) ? Inquest.class : null;
    }

    /** Each field that the rewriter adds is its class's last. */
    public static Object withoutOurFields(Object declared) {
        Field[] fields = (Field[]) declared;
        Field last = fields.length == 0 ? null : fields[fields.length - 1];
        if (last == null || !last.isSynthetic()
            || last.getDeclaringClass() != Thread.class
                && last.getDeclaringClass() != Class.class) {
            return fields;
        }
        Field[] others = new Field[fields.length - 1];
        System.arraycopy(fields, 0, others, 0, others.length);
        return others;
    }
}
