package java.lang;

import static java.lang.InquestClasses.SLOT_SIZE;
import static java.lang.InquestLane.RECORD;
import static java.lang.InquestLane.VALUES_PER_RECORD;
import static java.lang.InquestVm.unsafe;

import java.lang.annotation.Native;
import java.lang.ref.Reference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Records stores so that, however threads race, a slot's last record holds its final value.
 *
 * <p>Each block of ids has an owner: at first, the lane that allocated it. The owner records with
 * no fence, and then checks that it is still the owner. Any other thread first revokes the block
 * (ids.c), which puts the owner's records so far into the trace, and leaves the block shared. A
 * thread that then stores to it many times, and no other does, claims it in the same way.
 *
 * <p>Records about a shared object form a chain through one word, its stripe, which names the lane
 * and position of the latest. A thread reads the stripe, reads the slot again, writes "after that
 * position" and its record, and swaps its own position in; if the swap fails it starts over. Each
 * swap follows its thread's store, so the last record in the chain read the slot after them all.
 */
final class InquestStores {
    @Native static final int SHARED = -1;
    @Native static final int STRIPE_COUNT = 1 << 16;

    /** What a try returns when it leaves nothing to record. */
    private static final int DONE = -1;
    private static final long OWNED = -1;
    /** So many shared stores cost several times what claiming and revoking a block do. */
    private static final int STREAK_TO_CLAIM = 1 << 11;

    private InquestStores() {}

    @ForceInline
    private static int ownerOf(int block) {
        return unsafe.getIntAcquire(null, InquestVm.owners + 4L * block);
    }

    @ForceInline
    private static long stripeOf(int hash) {
        return InquestVm.stripes + 8L * (hash & STRIPE_COUNT - 1);
    }

    /** The kind that says what a slot holds, without claiming a second store. */
    @ForceInline
    private static int correction(int kind) {
        return kind == InquestLane.REFERENT_CLEAR ? InquestLane.OBSERVE : kind | 1;
    }

    /**
     * The common case: an object in this thread's own block, and values with our ids.
     * `head` is the first record's first word, and those of the others follow `slot`. Returns the
     * kind left to record. Every instruction here counts, so `kind` and `count` are constants.
     */
    @ForceInline
    private static int tryOwned(
        int kind, long head, long slot, Object holder, int count, Object a, Object b, Object c) {
        Inquest cell = Thread.currentThread().inquestCell;
        if (cell == null || holder == null) {
            return kind;
        }
        long lane = cell.lane;
        long at = InquestLane.cursor(lane);
        long limit = InquestLane.limit(lane);
        if (at + count * RECORD > limit) {
            return limit == InquestLane.IDLE ? DONE : kind;
        }
        int hash = InquestIds.peek(lane, holder);
        int context = cell.context;
        if (hash < InquestIds.FIRST_OWN_ID || context < 0
            || !tryWriting(lane, kind, at, head, context, hash, a)
            || count > 1
                && !tryWriting(lane, kind, at + RECORD, unsafe.getLong(null, slot + SLOT_SIZE),
                    context, hash, b)
            || count > 2
                && !tryWriting(lane, kind, at + 2 * RECORD,
                    unsafe.getLong(null, slot + 2 * SLOT_SIZE), context, hash, c)) {
            return kind;
        }
        long owner = InquestVm.owners + 4 * InquestIds.blockOfOwn(hash);
        int me = InquestLane.number(lane);
        if (unsafe.getInt(null, owner) != me) {
            return kind;
        }
        InquestLane.publish(lane, at + count * RECORD);
        return unsafe.getIntOpaque(null, owner) == me ? DONE : correction(kind);
    }

    @ForceInline
    private static boolean tryWriting(
        long lane, int kind, long at, long head, int context, int hash, Object value) {
        unsafe.putLong(null, at, head);
        unsafe.putInt(null, at + InquestLane.HEAD, context);
        unsafe.putInt(null, at + InquestLane.HEAD + 4, hash);
        boolean knowsSlot = kind != InquestLane.STORE || (int) head != 0;
        return knowsSlot && InquestIds.tryNaming(lane, at + InquestLane.HEAD + 8, value);
    }

    @ForceInline
    private static long head(int kind, int site, int detail) {
        return (long) (site | kind << 24) << 32 | detail & 0xffffffffL;
    }

    /** For consecutive probes, whose fields may not be known yet. */
    @ForceInline
    static void fields(Object holder, int probe, int count, Object a, Object b, Object c) {
        long slot = InquestClasses.slotOfProbe(probe);
        int kind =
            tryOwned(InquestLane.STORE, unsafe.getLong(null, slot), slot, holder, count, a, b, c);
        if (kind != DONE) {
            finishFields(holder, probe, count, kind);
            // A value must outlive any record that names it.
            Reference.reachabilityFence(a);
            Reference.reachabilityFence(b);
            Reference.reachabilityFence(c);
        }
    }

    @DontInline
    private static void finishFields(Object holder, int firstProbe, int count, int kind) {
        Inquest cell = Inquest.own();
        for (int probe = firstProbe; probe < firstProbe + count; probe++) {
            long slot = InquestClasses.resolved(cell, probe, holder.getClass());
            slot(cell, kind, InquestClasses.get(slot, InquestClasses.SITE), holder,
                InquestClasses.get(slot, InquestClasses.OFFSET),
                InquestClasses.get(slot, InquestClasses.FIELD), 0);
        }
    }

    @ForceInline
    static void field(Object holder, Object value, long slot, int site) {
        int field = InquestClasses.get(slot, InquestClasses.FIELD);
        int kind = tryOwned(InquestLane.STORE, head(InquestLane.STORE, site, field), 0, holder, 1,
            value, null, null);
        if (kind != DONE) {
            slot(Inquest.own(), kind, site, holder, InquestClasses.get(slot, InquestClasses.OFFSET),
                field, 0);
            Reference.reachabilityFence(value);
        }
    }

    @ForceInline
    static void element(Object[] array, int index, int site) {
        Object value = array[index];
        int kind = tryOwned(InquestLane.STORE_ELEMENT, head(InquestLane.STORE_ELEMENT, site, index),
            0, array, 1, value, null, null);
        if (kind != DONE) {
            finishElement(array, index, site, value, kind);
        }
    }

    @DontInline
    private static void finishElement(Object[] array, int index, int site, Object value, int kind) {
        long offset = InquestVm.firstElement + ((long) index << InquestVm.elementShift);
        slot(Inquest.own(), kind, site, array, offset, index, 0);
        Reference.reachabilityFence(value);
    }

    /** Returns the stripe's latest record, or OWNED. Read the slots after this. */
    @ForceInline
    private static long begin(Inquest cell, int hash) {
        int block = InquestIds.blockOf(hash);
        int owner = ownerOf(block);
        if (owner == InquestLane.number(cell.lane) || cell.walk != InquestScan.NO_WALK) {
            return OWNED;
        }
        if (owner != SHARED) {
            InquestVm.share(block);
        }
        return unsafe.getLongVolatile(null, stripeOf(hash));
    }

    /** Returns where the record itself goes. */
    @ForceInline
    private static long follow(Inquest cell, long at, long latest) {
        long lane = latest >>> InquestLane.POSITION_BITS;
        if (latest == OWNED || lane == 0 || lane == InquestLane.number(cell.lane)) {
            return at;
        }
        InquestLane.write(at, InquestLane.AFTER, 0, 0, (int) latest, (int) (latest >>> 32), 0);
        return at + RECORD;
    }

    /** Publishes what was written, if it may. Returns the kind left to record. */
    @ForceInline
    private static int commit(Inquest cell, int kind, int hash, long latest, long end) {
        long lane = cell.lane;
        int owner = InquestLane.number(lane);
        if (latest == OWNED) {
            InquestLane.publish(lane, end);
        } else {
            long position = end + unsafe.getLong(null, lane + InquestLane.BIAS);
            long mine = (long) owner << InquestLane.POSITION_BITS | position;
            if (!unsafe.compareAndSetLong(null, stripeOf(hash), latest, mine)) {
                return kind;
            }
            // No deeper call than the swap: a StackOverflowError must not come between them.
            unsafe.putLong(null, lane + InquestLane.CURSOR, end);
            owner = SHARED;
            countSharedStore(lane, InquestIds.blockOf(hash));
        }
        boolean holds =
            ownerOf(InquestIds.blockOf(hash)) == owner || cell.walk != InquestScan.NO_WALK;
        return holds ? DONE : correction(kind);
    }

    @ForceInline
    private static void countSharedStore(long lane, int block) {
        long place = InquestVm.streaks + 4L * block;
        int streak = unsafe.getInt(null, place);
        int first = InquestLane.number(lane) << 16;
        streak = (streak ^ first) >>> 16 == 0 ? streak + 1 : first;
        unsafe.putInt(null, place, streak & ~STREAK_TO_CLAIM);
        if ((streak & STREAK_TO_CLAIM) != 0) {
            InquestVm.claim(lane, block);
        }
    }

    /** Records what a field or an element holds now. */
    @DontInline
    static void slot(
        Inquest cell, int firstKind, int site, Object holder, long offset, int detail, int depth) {
        for (int kind = firstKind; kind != DONE;) {
            int hash = InquestScan.identify(cell, holder, site, depth);
            if (hash == 0 || InquestLane.reserve(cell, 2 * RECORD) == 0) {
                return;
            }
            long latest = begin(cell, hash);
            Object value = InquestVm.load(holder, offset);
            int valueHash = value == null ? 0 : InquestScan.identify(cell, value, site, depth);
            long at = InquestLane.reserve(cell, 2 * RECORD);
            if (at == 0 || value != null && valueHash == 0) {
                return;
            }
            if (kind == InquestLane.REFERENT_CLEAR && value != null) {
                kind = InquestLane.OBSERVE;
            }
            at = follow(cell, at, latest);
            InquestLane.write(at, kind, site, cell.contextFor(site), hash, valueHash, detail);
            kind = commit(cell, kind, hash, latest, at + RECORD);
            Reference.reachabilityFence(value);
        }
        Reference.reachabilityFence(holder);
    }

    /** Records what a range of elements holds now. */
    @DontInline
    static void range(
        Inquest cell, int kind, int site, Object[] array, int from, int to, int depth) {
        for (int start = from, count; start < to; start += count) {
            count = to - start < VALUES_PER_RECORD ? to - start : VALUES_PER_RECORD;
            if (!piece(cell, kind, site, array, start, count, depth)) {
                return;
            }
        }
    }

    @ForceInline
    private static boolean piece(
        Inquest cell, int firstKind, int site, Object[] array, int start, int count, int depth) {
        boolean hasStrangers = cell.walk != InquestScan.NO_WALK;
        for (int kind = firstKind; kind != DONE;) {
            int hash = InquestScan.identify(cell, array, site, depth);
            if (hasStrangers) {
                InquestScan.identifyAll(cell, array, start, count, site, depth);
            }
            long at = InquestLane.reserve(cell, 2 * RECORD + 4 * count);
            if (at == 0 || hash == 0) {
                return false;
            }
            // A value may die once it is read, so a census must wait for the record that names it.
            unsafe.putInt(null, cell.lane + InquestLane.BUSY, 1);
            if (InquestLane.limit(cell.lane) == InquestLane.ASK) {
                unsafe.putIntRelease(null, cell.lane + InquestLane.BUSY, 0);
                continue;
            }
            long latest = begin(cell, hash);
            at = follow(cell, at, latest);
            hasStrangers = !writeValues(cell, at + RECORD, array, start, count);
            if (!hasStrangers) {
                InquestLane.write(at, kind, site, cell.contextFor(site), hash, count, start);
                kind = commit(cell, kind, hash, latest, at + RECORD + 4L * count);
            }
            unsafe.putIntRelease(null, cell.lane + InquestLane.BUSY, 0);
        }
        Reference.reachabilityFence(array);
        return true;
    }

    /** False if the trace lacks one of them. */
    @ForceInline
    private static boolean writeValues(
        Inquest cell, long at, Object[] array, int start, int count) {
        for (int i = 0; i < count; i++) {
            Object value = array[start + i];
            int hash = value == null ? 0 : InquestIds.known(cell, value);
            if (value != null && (hash == 0 || InquestScan.isUnvisited(cell, hash))) {
                return false;
            }
            unsafe.putInt(null, at + 4L * i, hash);
        }
        return true;
    }
}
