package java.lang;

import static java.lang.InquestLane.RECORD;
import static java.lang.InquestVm.unsafe;

import java.lang.annotation.Native;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * An object's id is its identity hash, which we write into its header. An id enters a header only
 * after the record that introduces it is published, so whoever reads one may name it. Hashes below
 * FIRST_OWN_ID were made by the VM, and a table says which of them have been introduced.
 */
final class InquestIds {
    @Native static final int FIRST_OWN_ID = 1 << 30;
    @Native static final int VM_HASH_LIMIT = 1 << 26;
    @Native static final int BLOCK_BITS = 12;

    // Consecutive hashes make linear probing crawl, so our ids are multiplied, modulo 2^30.
    @Native static final int SCRAMBLE = 0x278dde6d;
    @Native static final int UNSCRAMBLE = 0xec0db65; // the inverse

    private static final long HASH_BITS = 0x7fffffffL;
    private static final long LOCK_BITS = 3;
    private static final long UNLOCKED = 1;
    private static final long INFLATED = 2;

    private InquestIds() {}

    @ForceInline
    private static int hashOfId(int id) {
        return id * SCRAMBLE & FIRST_OWN_ID - 1 | FIRST_OWN_ID;
    }

    @ForceInline
    static int idOf(int hash) {
        return hash < FIRST_OWN_ID ? hash : hash * UNSCRAMBLE & FIRST_OWN_ID - 1 | FIRST_OWN_ID;
    }

    @ForceInline
    static int blockOf(int hash) {
        return idOf(hash) >>> BLOCK_BITS;
    }

    /** The same for one of our ids, in two instructions and a constant. */
    @ForceInline
    static long blockOfOwn(int hash) {
        return (long) (hash * (UNSCRAMBLE << 2) >>> BLOCK_BITS + 2) + (FIRST_OWN_ID >>> BLOCK_BITS);
    }

    @ForceInline
    private static int hashIn(long header) {
        return (int) (header >>> InquestVm.hashShift) & (int) HASH_BITS;
    }

    @ForceInline
    private static boolean isBlank(long header) {
        return (header & (HASH_BITS << InquestVm.hashShift | LOCK_BITS)) == UNLOCKED;
    }

    @ForceInline
    private static boolean isDisplaced(long header) {
        return InquestVm.locking == InquestVm.DISPLACES_HEADER ? (header & UNLOCKED) == 0
                                                               : (header & INFLATED) != 0;
    }

    /** The hash if it is in the header, else 0. */
    @ForceInline
    static int peek(Object object) {
        long header = unsafe.getLong(object, 0);
        return isDisplaced(header) ? 0 : hashIn(header);
    }

    /** The same, but it also finds the header that this thread has saved in its own stack. */
    @ForceInline
    static int peek(long lane, Object object) {
        long header = unsafe.getLong(object, 0);
        if (!isDisplaced(header)) {
            return hashIn(header);
        }
        boolean isInOwnStack = (header & LOCK_BITS) == 0
            && header >= unsafe.getLong(null, lane + InquestLane.STACK_LOW)
            && header < unsafe.getLong(null, lane + InquestLane.STACK_HIGH);
        return isInOwnStack ? hashIn(unsafe.getLong(null, header)) : 0;
    }

    /** Writes the hash to a record, if the object is null or plainly has one of our ids. */
    @ForceInline
    static boolean tryNaming(long lane, long at, Object object) {
        if (object == null) {
            unsafe.putInt(null, at, 0);
            return true;
        }
        int hash = peek(lane, object);
        unsafe.putInt(null, at, hash);
        return hash >= FIRST_OWN_ID;
    }

    /** The hash, or 0 if the object has none and we can give it one. */
    @ForceInline
    private static int read(Inquest cell, Object object) {
        long header = unsafe.getLong(object, 0);
        return (header & LOCK_BITS) == UNLOCKED ? hashIn(header) : readLocked(cell, object);
    }

    @DontInline
    private static int readLocked(Inquest cell, Object object) {
        int hash = peek(cell.lane, object);
        return hash != 0 ? hash : InquestVm.hash(object);
    }

    /** The hash if the trace has it, else 0. Records nothing. */
    @ForceInline
    static int known(Inquest cell, Object object) {
        int hash = read(cell, object);
        return isIntroduced(hash) ? hash : 0;
    }

    @ForceInline
    static boolean isIntroduced(int hash) {
        return hash >= FIRST_OWN_ID || unsafe.getIntAcquire(null, makerOf(hash)) != 0;
    }

    @ForceInline
    private static long makerOf(int vmHash) {
        return InquestVm.vmIdMakers + 4L * (vmHash & VM_HASH_LIMIT - 1);
    }

    /** Gives a new object its id, if nothing is out of the ordinary. */
    @ForceInline
    static boolean tryStamp(Inquest cell, Object fresh, int type, boolean isArray, int site) {
        if (cell == null || type == 0) {
            return false;
        }
        long lane = cell.lane;
        unsafe.putInt(null, lane + InquestLane.BUSY, 1);
        long limit = InquestLane.limit(lane);
        long at = InquestLane.cursor(lane);
        int id = unsafe.getInt(null, lane + InquestLane.NEXT_ID);
        int hash = hashOfId(id);
        int context = cell.context;
        long header = unsafe.getLong(fresh, 0);
        if (id == unsafe.getInt(null, lane + InquestLane.ID_LIMIT) || !isBlank(header)) {
            return giveUp(lane);
        }
        // Behind the gate the agent may be withdrawing the lane's ids, so they are not written.
        if (at + RECORD <= limit && context >= 0) {
            unsafe.putInt(null, lane + InquestLane.NEXT_ID, id + 1);
            int length = isArray ? unsafe.getInt(fresh, InquestVm.lengthOffset) : 0;
            InquestLane.write(at, isArray ? InquestLane.ALLOC_ARRAY : InquestLane.ALLOC, site,
                context, hash, length, type & InquestClasses.ID);
            InquestLane.publish(lane, at + RECORD);
        } else if (limit == InquestLane.IDLE) {
            unsafe.putInt(null, lane + InquestLane.NEXT_ID, id + 1);
        } else {
            return giveUp(lane);
        }
        unsafe.putLongRelease(fresh, 0, header | (long) hash << InquestVm.hashShift);
        unsafe.putIntRelease(null, lane + InquestLane.BUSY, 0);
        return true;
    }

    @ForceInline
    private static boolean giveUp(long lane) {
        unsafe.putInt(null, lane + InquestLane.BUSY, 0);
        return false;
    }

    /** False if the trace has the object already, or another thread got there first. */
    @DontInline
    static boolean introduce(Inquest cell, Object object, boolean isFresh, int site) {
        int type = InquestClasses.typeOf(cell, object.getClass());
        int kind = !isFresh                ? InquestLane.FOUND
            : InquestClasses.isArray(type) ? InquestLane.ALLOC_ARRAY
                                           : InquestLane.ALLOC;
        while (true) {
            long at = InquestLane.reserve(cell, RECORD);
            long lane = cell.lane;
            int hash = read(cell, object); // only once: another thread may be stamping it
            if (isIntroduced(hash) || at == 0 && !isFresh) {
                return false;
            }
            boolean isOurs = hash == 0;
            if (isOurs) {
                hash = takeId(lane);
            }
            if (hash == 0 || at == 0 && !isOurs && !staysIdle(lane)) {
                continue;
            }
            if (at != 0) {
                int context = isFresh ? cell.contextFor(site) : 0;
                InquestLane.write(at, kind, site, context, hash, extentOf(object, type),
                    type & InquestClasses.ID);
                InquestLane.publish(lane, at + RECORD);
            }
            boolean won = isOurs
                ? stamp(object, hash) || isFresh && restamp(lane, object, hash)
                : unsafe.compareAndSetInt(null, makerOf(hash), 0, InquestLane.number(lane));
            unsafe.putIntRelease(null, lane + InquestLane.BUSY, 0);
            return won;
        }
    }

    /** If so, leaves the lane busy, so that a window that opens will wait. */
    private static boolean staysIdle(long lane) {
        unsafe.putInt(null, lane + InquestLane.BUSY, 1);
        return InquestLane.limit(lane) == InquestLane.IDLE || giveUp(lane);
    }

    /** An array's length, or the size of a class object, which holds the class's statics. */
    static int extentOf(Object object, int type) {
        if (InquestClasses.isArray(type)) {
            return unsafe.getInt(object, InquestVm.lengthOffset);
        }
        return object instanceof Class ? InquestVm.size(object) : 0;
    }

    /** Returns a hash and leaves the lane busy, or returns 0 to be asked again. */
    private static int takeId(long lane) {
        unsafe.putInt(null, lane + InquestLane.BUSY, 1);
        boolean mayGoOn = InquestLane.limit(lane) != InquestLane.ASK;
        int id = unsafe.getInt(null, lane + InquestLane.NEXT_ID);
        if (mayGoOn && id != unsafe.getInt(null, lane + InquestLane.ID_LIMIT)) {
            unsafe.putInt(null, lane + InquestLane.NEXT_ID, id + 1);
            return hashOfId(id);
        }
        unsafe.putIntRelease(null, lane + InquestLane.BUSY, 0);
        if (mayGoOn) {
            InquestVm.takeIds(lane);
        }
        return 0;
    }

    private static boolean stamp(Object object, int hash) {
        for (long header; isBlank(header = unsafe.getLongVolatile(object, 0));) {
            long stamped = header | (long) hash << InquestVm.hashShift;
            if (unsafe.compareAndSetLong(object, 0, header, stamped)) {
                return true;
            }
        }
        return false;
    }

    /** From JDK 21 a heap walk hashes what it tags, even a new object whose record we have made. */
    private static boolean restamp(long lane, Object fresh, int hash) {
        long header = unsafe.getLongVolatile(fresh, 0);
        long stamped = header ^ (long) (hashIn(header) ^ hash) << InquestVm.hashShift;
        return InquestLane.limit(lane) == InquestLane.ASK && (header & LOCK_BITS) == UNLOCKED
            && hashIn(header) < FIRST_OWN_ID && unsafe.compareAndSetLong(fresh, 0, header, stamped);
    }

    /** Returns what is wrong with this VM's object headers, or null. */
    static String checkHeaders() {
        Object sample = new Object();
        int hash = hashOfId(Integer.MAX_VALUE);
        if (!stamp(sample, hash) || System.identityHashCode(sample) != hash) {
            return "the identity hash is not where the VM says that it is";
        }
        synchronized (sample) {
            long header = unsafe.getLong(sample, 0);
            boolean stays = (header & LOCK_BITS) == 0 && hashIn(header) == hash;
            InquestVm.locking = stays ? InquestVm.KEEPS_HEADER : InquestVm.DISPLACES_HEADER;
            if (InquestVm.hash(sample) != hash) {
                return "a locked object loses its identity hash";
            }
        }
        int first = InquestVm.hash(new Object());
        int second = InquestVm.hash(new Object());
        return first < second && second < VM_HASH_LIMIT ? null : "it ignores -XX:hashCode=3";
    }
}
