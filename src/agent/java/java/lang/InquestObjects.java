package java.lang;

import static java.lang.InquestClasses.SLOT_SIZE;
import static java.lang.InquestVm.unsafe;

import java.lang.ref.Reference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** What the hooks record about whole objects, and about slots known only by their offset. */
final class InquestObjects {
    private InquestObjects() {}

    /** False if the trace had the object already. */
    @ForceInline
    static boolean allocated(Object fresh, boolean isArray, int site) {
        return InquestIds.tryStamp(Thread.currentThread().inquestCell, fresh,
                   fresh.getClass().inquestId, isArray, site)
            || allocatedSlowly(fresh, site);
    }

    @DontInline
    private static boolean allocatedSlowly(Object fresh, int site) {
        return InquestIds.introduce(Inquest.own(), fresh, true, site);
    }

    /** For what a call returns, which may be old. */
    @ForceInline
    static boolean allocatedIfNew(Object result, int site) {
        return result != null && InquestIds.peek(result) < InquestIds.FIRST_OWN_ID
            && allocated(result, InquestClasses.isArray(result.getClass().inquestId), site);
    }

    /** For an object whose constructor has just called Object's. */
    @ForceInline
    static void constructed(Object fresh) {
        Inquest cell = Thread.currentThread().inquestCell;
        int site = cell == null ? 0 : cell.pending;
        int type = fresh.getClass().inquestId;
        if (site != 0 && type > 0 && InquestIds.tryStamp(cell, fresh, type, false, site)) {
            cell.pending = 0;
        } else {
            constructedSlowly(fresh);
        }
    }

    @DontInline
    private static void constructedSlowly(Object fresh) {
        Inquest cell = Inquest.own();
        int site = cell.pending;
        cell.pending = 0;
        if (site != 0) {
            allocated(fresh, false, site);
        } else if (InquestIds.peek(fresh) < InquestIds.FIRST_OWN_ID) { // by the VM or by JNI
            if (fresh instanceof ArrayStoreException) {
                cell.reportFailedCopy();
            }
            cell.context = Inquest.UNKNOWN_CONTEXT;
            InquestIds.introduce(cell, fresh, true, 0);
        }
        if ((fresh.getClass().inquestId & InquestClasses.HAS_EARLY_STORES) != 0) {
            initialStores(fresh, InquestClasses.EARLY, 0);
        }
    }

    /** Records a new object's references as stores: at their own sites, if `site` is 0. */
    @DontInline
    static void initialStores(Object fresh, int run, int site) {
        int type = fresh.getClass().inquestId;
        long end = InquestClasses.endSlot(type, run);
        for (long slot = InquestClasses.firstSlot(type, run); slot < end; slot += SLOT_SIZE) {
            Object value =
                unsafe.getReference(fresh, InquestClasses.get(slot, InquestClasses.OFFSET));
            if (value != null) {
                InquestStores.field(fresh, value, slot,
                    site != 0 ? site : InquestClasses.get(slot, InquestClasses.SITE));
            }
        }
    }

    static void storedAt(Inquest cell, int kind, Object holder, long offset, int site) {
        int type = InquestClasses.typeOf(cell, holder.getClass());
        int field = InquestClasses.fieldAt(type, InquestClasses.INSTANCE, offset);
        if (field == 0 && holder instanceof Class<?> mirror) {
            type = InquestClasses.typeOf(cell, mirror);
            field = InquestClasses.fieldAt(type, InquestClasses.STATICS, offset);
        }
        if (field != 0) {
            InquestStores.slot(cell, kind, site, holder, offset, field, 0);
        }
    }

    static void referentRead(Inquest cell, Reference<Object> reference, Object result, int site) {
        // An overriding get() may return anything.
        if (InquestLane.reserve(cell, 0) == 0 || !reference.refersTo(result)) {
            return;
        }
        int hash = InquestScan.identify(cell, reference, site, 0);
        int resultHash = result == null ? 0 : InquestScan.identify(cell, result, site, 0);
        if (hash != 0 && (result == null || resultHash != 0)) {
            InquestLane.append(cell, InquestLane.REFERENT_READ, site, hash, resultHash, 0);
        }
        Reference.reachabilityFence(reference);
        Reference.reachabilityFence(result);
    }

    /** A collector clears a referent, or for a finalizer links the reference to itself. */
    static void collected(Inquest cell, Object reference) {
        if (unsafe.getReference(reference, InquestVm.nextOffset) == reference) {
            storedAt(cell, InquestLane.OBSERVE, reference, InquestVm.nextOffset, 0);
        } else {
            storedAt(cell, InquestLane.REFERENT_CLEAR, reference, InquestVm.referentOffset, 0);
        }
    }
}
