package java.lang;

import static java.lang.InquestVm.unsafe;

import java.lang.annotation.Native;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** Appends records to a thread's lane. lanes.h describes both, and checks these numbers. */
final class InquestLane {
    @Native static final int CURSOR = 0;
    @Native static final int LIMIT = 8;
    @Native static final int BIAS = 16;
    @Native static final int NEXT_ID = 24;
    @Native static final int ID_LIMIT = 28;
    @Native static final int BUSY = 32;
    @Native static final int NUMBER = 36;
    @Native static final int STACK_LOW = 40;
    @Native static final int STACK_HIGH = 48;

    // Limits that leave no room.
    @Native static final int ASK = 0;
    @Native static final int IDLE = 1;

    @Native static final int RECORD = 20;
    @Native static final int HEAD = 8;
    @Native static final int VALUES_PER_RECORD = 1024;
    @Native static final int POSITION_BITS = 48;

    // Each way to store is followed by the way to observe the same slots.
    @Native static final int STORE = 0;
    @Native static final int OBSERVE = 1;
    @Native static final int STORE_ELEMENT = 2;
    @Native static final int OBSERVE_ELEMENT = 3;
    @Native static final int COPY = 4;
    @Native static final int OBSERVE_ELEMENTS = 5;
    @Native static final int REFERENT_CLEAR = 6;
    @Native static final int REFERENT_READ = 7;
    @Native static final int ALLOC = 8;
    @Native static final int ALLOC_ARRAY = 9;
    @Native static final int FOUND = 10;
    @Native static final int FOUND_AGAIN = 11;
    @Native static final int CLASS_LOAD = 12;
    @Native static final int THREAD_START = 13;
    @Native static final int THREAD_END = 14;
    @Native static final int END_OF_BLOCK = 15;
    @Native static final int AFTER = 16;
    @Native static final int THREAD = 17;
    @Native static final int EVENT = 18;
    // The records of frames. Their low two bits say how many hashes follow the head.
    @Native static final int ENTER = 32;
    @Native static final int EXIT = 36;
    @Native static final int RETURN = 37;
    @Native static final int UNWIND = 40;
    @Native static final int LOCAL = 41;
    @Native static final int PARAMETER = 45;

    private InquestLane() {}

    @ForceInline
    static long cursor(long lane) {
        return unsafe.getLong(null, lane + CURSOR);
    }

    @ForceInline
    static long limit(long lane) {
        return unsafe.getLong(null, lane + LIMIT);
    }

    @ForceInline
    static int number(long lane) {
        return unsafe.getInt(null, lane + NUMBER);
    }

    @ForceInline
    static void write(long at, int kind, int site, int context, int object, int value, int detail) {
        writeHead(at, kind, site, detail);
        writeRest(at, context, object, value);
    }

    @ForceInline
    static void writeHead(long at, int kind, int site, int detail) {
        unsafe.putInt(null, at, detail);
        unsafe.putInt(null, at + 4, site | kind << 24);
    }

    @ForceInline
    static void writeRest(long at, int context, int object, int value) {
        unsafe.putInt(null, at + 8, context);
        unsafe.putInt(null, at + 12, object);
        unsafe.putInt(null, at + 16, value);
    }

    @ForceInline
    static void publish(long lane, long end) {
        unsafe.putLongRelease(null, lane + CURSOR, end);
    }

    /** Where the next bytes go, or 0 if nothing is being recorded. May wait. */
    @ForceInline
    static long reserve(Inquest cell, int bytes) {
        long at = cursor(cell.lane);
        long limit = limit(cell.lane);
        if (at + bytes <= limit) {
            return at;
        }
        return limit == IDLE ? 0 : refill(cell, bytes);
    }

    @DontInline
    private static long refill(Inquest cell, int bytes) {
        if (cell.lane == InquestVm.unboundLane) {
            cell.lane = InquestVm.bind(InquestThreads.idOf(cell));
        }
        while (InquestVm.refill(cell.lane, bytes)) {
            if (cell.namedInWindow == InquestVm.window) {
                return cursor(cell.lane);
            }
            cell.namedInWindow = InquestVm.window;
            InquestThreads.name(cell, Thread.currentThread());
        }
        return 0;
    }

    /** For a record that changes no slot, and so needs no place among other threads' stores. */
    static void append(Inquest cell, int kind, int site, int object, int value, int detail) {
        long at = reserve(cell, RECORD);
        if (at != 0) {
            write(at, kind, site, cell.contextFor(site), object, value, detail);
            publish(cell.lane, at + RECORD);
        }
    }
}
