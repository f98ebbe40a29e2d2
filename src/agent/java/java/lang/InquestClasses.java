package java.lang;

import static java.lang.InquestVm.unsafe;

import java.lang.annotation.Native;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** Reads what the agent knows of classes and store instructions; classes.h has the structures. */
final class InquestClasses {
    // A type, as kept in Class.inquestId.
    @Native static final int ID = (1 << 24) - 1;
    @Native static final int ARRAY = 1 << 24;
    @Native static final int HAS_EARLY_STORES = 1 << 31;
    @Native static final int FILLED_BY_VM = 1 << 26;
    @Native static final int VIRTUAL_THREAD = 1 << 27;

    // A layout: runs of slots, each ending where the next starts.
    @Native static final int INSTANCE = 0;
    @Native static final int STATICS = 4;
    @Native static final int EARLY = 8;
    @Native static final int ANNOUNCED_IN = 16;

    // A slot. Each probe has one too.
    @Native static final int FIELD = 0;
    @Native static final int SITE = 4;
    @Native static final int OFFSET = 8;
    @Native static final int HOLDER = 12;
    @Native static final int SLOT_SIZE = 16;

    private InquestClasses() {}

    @ForceInline
    static boolean isArray(int type) {
        return (type & ARRAY) != 0;
    }

    @ForceInline
    static int typeOf(Inquest cell, Class<?> type) {
        return type.inquestId != 0 ? type.inquestId : register(cell, type);
    }

    @DontInline
    private static int register(Inquest cell, Class<?> type) {
        InquestVm.register(type);
        if (isArray(type.inquestId)) { // The VM announces only the others.
            announce(cell, type);
        }
        return type.inquestId;
    }

    /** Records the class, once in each window, and what its statics hold. */
    static void announce(Inquest cell, Class<?> mirror) {
        int type = typeOf(cell, mirror);
        int hash = InquestScan.identify(cell, mirror, 0, 0);
        long announcedIn = layoutOf(type) + ANNOUNCED_IN;
        if (hash != 0
            && unsafe.getAndSetInt(null, announcedIn, InquestVm.window) != InquestVm.window) {
            Object loader = unsafe.getReference(mirror, InquestVm.loaderOffset);
            int loaderHash = loader == null ? 0 : InquestScan.identify(cell, loader, 0, 0);
            InquestLane.append(cell, InquestLane.CLASS_LOAD, 0, hash, loaderHash, type & ID);
        }
        InquestScan.fields(cell, mirror, type, STATICS, 0, 0);
    }

    @ForceInline
    private static long layoutOf(int type) {
        return unsafe.getLong(null, InquestVm.layouts + 8L * (type & ID));
    }

    @ForceInline
    static long firstSlot(int type, int run) {
        long layout = layoutOf(type);
        return layout + unsafe.getInt(null, layout + run);
    }

    @ForceInline
    static long endSlot(int type, int run) {
        return firstSlot(type, run + 4);
    }

    @ForceInline
    static int get(long slot, int part) {
        return unsafe.getInt(null, slot + part);
    }

    /** The field at this offset, or 0. */
    static int fieldAt(int type, int run, long offset) {
        for (long slot = firstSlot(type, run), end = endSlot(type, run); slot < end;
             slot += SLOT_SIZE) {
            if (get(slot, OFFSET) == offset) {
                return get(slot, FIELD);
            }
        }
        return 0;
    }

    @ForceInline
    static long slotOfProbe(int probe) {
        return InquestVm.probes + (long) probe * SLOT_SIZE;
    }

    /** The probe's slot, with its field found in this class or above it. */
    @ForceInline
    static long resolved(Inquest cell, int probe, Class<?> type) {
        long slot = slotOfProbe(probe);
        if (unsafe.getIntAcquire(null, slot + FIELD) == 0) {
            InquestVm.resolve(probe, typeOf(cell, type) & ID);
        }
        return slot;
    }
}
