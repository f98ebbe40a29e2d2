package java.lang;

import static java.lang.InquestIds.tryNaming;
import static java.lang.InquestLane.HEAD;

import java.lang.ref.Reference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** Records of the frames level: a head, and then up to three hashes. They change no shared slot. */
final class InquestFrames {
    private InquestFrames() {}

    /** `count` is a constant, and the objects past it are null. */
    @ForceInline
    static void append(int kind, int site, int slots, int count, Object a, Object b, Object c) {
        if (!tryAppending(kind, site, slots, count, a, b, c)) {
            appendSlowly(kind, site, slots, count, a, b, c);
        }
    }

    @ForceInline
    private static boolean tryAppending(
        int kind, int site, int slots, int count, Object a, Object b, Object c) {
        Inquest cell = Thread.currentThread().inquestCell;
        if (cell == null) {
            return false;
        }
        long lane = cell.lane;
        long at = InquestLane.cursor(lane);
        long limit = InquestLane.limit(lane);
        if (at + HEAD + 4 * count > limit) {
            return limit == InquestLane.IDLE;
        }
        if (count > 0 && !tryNaming(lane, at + HEAD, a)
            || count > 1 && !tryNaming(lane, at + HEAD + 4, b)
            || count > 2 && !tryNaming(lane, at + HEAD + 8, c)) {
            return false;
        }
        InquestLane.writeHead(at, kind, site, slots);
        InquestLane.publish(lane, at + HEAD + 4 * count);
        Reference.reachabilityFence(a);
        Reference.reachabilityFence(b);
        Reference.reachabilityFence(c);
        return true;
    }

    @DontInline
    private static void appendSlowly(
        int kind, int site, int slots, int count, Object a, Object b, Object c) {
        Inquest cell = Inquest.own();
        int window;
        int first;
        int second;
        int third;
        long at;
        do { // If we wait for room while a window opens, its trace may lack the objects.
            window = InquestVm.window;
            first = hashOf(cell, a);
            second = hashOf(cell, b);
            third = hashOf(cell, c);
            at = InquestLane.reserve(cell, InquestLane.RECORD);
        } while (window != InquestVm.window);
        if (at != 0) {
            InquestLane.writeHead(at, kind, site, slots);
            InquestLane.writeRest(at, first, second, third);
            InquestLane.publish(cell.lane, at + HEAD + 4 * count);
        }
        Reference.reachabilityFence(a);
        Reference.reachabilityFence(b);
        Reference.reachabilityFence(c);
    }

    @ForceInline
    private static int hashOf(Inquest cell, Object object) {
        return object == null ? 0 : InquestScan.identify(cell, object, 0, 0);
    }

    /** Constructors that were waiting for this one cannot catch, and so end with it. */
    static void constructorThrew(int site) {
        int unwound = site;
        for (int callers = 1; unwound != 0; callers++) {
            append(InquestLane.UNWIND, unwound, 0, 0, null, null, null);
            boolean records = InquestLane.reserve(Inquest.own(), 0) != 0;
            unwound = records ? InquestVm.delegatingCaller(callers) : 0;
        }
    }
}
