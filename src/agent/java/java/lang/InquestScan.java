package java.lang;

import static java.lang.InquestClasses.SLOT_SIZE;
import static java.lang.InquestVm.unsafe;

import java.lang.annotation.Native;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** Brings objects that no hook saw into the trace, with all that they lead to. */
final class InquestScan {
    // The agent's thread walks the heap while the others wait at the gate.
    @Native static final int NO_WALK = 0;
    @Native static final int OPENING_WALK = 1; // the trace has no object yet
    @Native static final int REPAIRING_WALK = 2; // any slot in the trace may be wrong

    /** Added to a depth: arrays found from here were allocated by the call that is reporting. */
    static final int FRESH = 1 << 8;
    private static final int DEPTH_LIMIT = 12;
    private static final int FILLED_DEPTH_LIMIT = 3;

    private InquestScan() {}

    /** The object's hash, once the trace has the object. 0 if nothing is being recorded. */
    @ForceInline
    static int identify(Inquest cell, Object object, int site, int depth) {
        int hash = InquestIds.known(cell, object);
        return hash == 0 || isUnvisited(cell, hash) ? discover(cell, object, site, depth) : hash;
    }

    @DontInline
    static void identifyAll(
        Inquest cell, Object[] array, int start, int count, int site, int depth) {
        for (int i = start; i < start + count; i++) {
            Object value = array[i];
            if (value != null) {
                identify(cell, value, site, depth);
            }
        }
    }

    @ForceInline
    static boolean isUnvisited(Inquest cell, int hash) {
        return cell.walk != NO_WALK
            && (unsafe.getByte(null, visitedByte(cell, hash)) & bit(hash)) == 0;
    }

    @ForceInline
    private static long visitedByte(Inquest cell, int hash) {
        return cell.visited + (InquestIds.idOf(hash) >>> 3);
    }

    @ForceInline
    private static int bit(int hash) {
        return 1 << (InquestIds.idOf(hash) & 7);
    }

    @DontInline
    private static int discover(Inquest cell, Object object, int site, int depth) {
        int type = InquestClasses.typeOf(cell, object.getClass());
        boolean isFresh = depth >= FRESH && InquestClasses.isArray(type);
        boolean isOurFind = false;
        int hash = InquestIds.known(cell, object);
        while (hash == 0) {
            isOurFind = InquestIds.introduce(cell, object, isFresh, site);
            hash = InquestIds.known(cell, object);
            if (hash == 0 && InquestLane.reserve(cell, 0) == 0) {
                return 0;
            }
        }
        if (isUnvisited(cell, hash)) {
            long place = visitedByte(cell, hash);
            unsafe.putByte(null, place, (byte) (unsafe.getByte(null, place) | bit(hash)));
            if (cell.walk == OPENING_WALK && !isOurFind) {
                InquestLane.append(cell, InquestLane.FOUND_AGAIN, 0, hash,
                    InquestIds.extentOf(object, type), type & InquestClasses.ID);
            }
        } else if (!isOurFind) {
            return hash;
        }
        descend(cell, object, site, isFresh ? depth : depth % FRESH);
        return hash;
    }

    @ForceInline
    private static void descend(Inquest cell, Object object, int site, int depth) {
        if (depth % FRESH == DEPTH_LIMIT) {
            InquestVm.defer(cell.lane, object);
            cell.hasDeferred = true;
            return;
        }
        contents(cell, object, site, depth + 1);
        if (depth % FRESH == 0) {
            finishDeferred(cell, site);
        }
    }

    static void finishDeferred(Inquest cell, int site) {
        while (cell.hasDeferred) {
            Object later = InquestVm.takeDeferred(cell.lane);
            if (later == null) {
                cell.hasDeferred = false;
            } else {
                contents(cell, later, site, 1);
            }
        }
    }

    /** Records what the object's slots hold. */
    static void contents(Inquest cell, Object object, int site, int depth) {
        if (object instanceof Object[] array) {
            int end = array.length;
            while (cell.walk != REPAIRING_WALK && end > 0 && array[end - 1] == null) {
                end--;
            }
            InquestStores.range(cell, InquestLane.OBSERVE_ELEMENTS, site, array, 0, end, depth);
        } else {
            int type = InquestClasses.typeOf(cell, object.getClass());
            fields(cell, object, type, InquestClasses.INSTANCE, site, depth);
        }
    }

    /** The same after the VM has written to the object, and may have cleared a field. */
    static void rewritten(Inquest cell, Object object, int site, int depth) {
        contents(cell, object, site, depth);
        if (object instanceof Throwable
            && unsafe.getReference(object, InquestVm.stackTraceOffset) == null) {
            InquestObjects.storedAt(
                cell, InquestLane.OBSERVE, object, InquestVm.stackTraceOffset, site);
        }
    }

    static void fields(Inquest cell, Object holder, int type, int run, int site, int depth) {
        // JDK 17 keeps a class's initialization lock, an int[], in its componentType.
        boolean mayHoldLock = run == InquestClasses.INSTANCE && holder instanceof Class;
        long end = InquestClasses.endSlot(type, run);
        for (long slot = InquestClasses.firstSlot(type, run); slot < end; slot += SLOT_SIZE) {
            int offset = InquestClasses.get(slot, InquestClasses.OFFSET);
            Object value = InquestVm.load(holder, offset);
            if (value == null ? cell.walk == REPAIRING_WALK
                              : !(mayHoldLock && value instanceof int[])) {
                int field = InquestClasses.get(slot, InquestClasses.FIELD);
                InquestStores.slot(cell, InquestLane.OBSERVE, site, holder, offset, field, depth);
            }
        }
    }

    /** Records an object's slots, and those of the stack frames and the like that it holds. */
    static void filled(Inquest cell, Object object, int site, int depth) {
        contents(cell, object, site, 0);
        if (depth == FILLED_DEPTH_LIMIT) {
            return;
        }
        if (object instanceof Object[] array) {
            for (Object element : array) {
                filledIfByVm(cell, element, site, depth + 1);
            }
            return;
        }
        int type = object.getClass().inquestId;
        long end = InquestClasses.endSlot(type, InquestClasses.INSTANCE);
        for (long slot = InquestClasses.firstSlot(type, InquestClasses.INSTANCE); slot < end;
             slot += SLOT_SIZE) {
            int offset = InquestClasses.get(slot, InquestClasses.OFFSET);
            filledIfByVm(cell, InquestVm.load(object, offset), site, depth + 1);
        }
    }

    private static void filledIfByVm(Inquest cell, Object object, int site, int depth) {
        if (object != null && (object.getClass().inquestId & InquestClasses.FILLED_BY_VM) != 0) {
            filled(cell, object, site, depth);
        }
    }

    /** Called by the agent. */
    static void setWalk(int walk, long visited) {
        Inquest cell = Inquest.own();
        cell.walk = walk;
        cell.visited = visited;
    }

    /**
     * Called by the agent, for a root or an object that it met in the heap. A thread may be about
     * to report a new object that it holds, so the agent does not always want it discovered.
     */
    static int visit(Object object, boolean discovers, boolean rescans) {
        Inquest cell = Inquest.own();
        if (object instanceof Inquest || !discovers && InquestIds.known(cell, object) == 0) {
            return 0;
        }
        if (rescans && cell.walk == NO_WALK && InquestIds.known(cell, object) != 0) {
            contents(cell, object, 0, 0);
        }
        return identify(cell, object, 0, 0);
    }
}
