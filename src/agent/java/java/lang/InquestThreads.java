package java.lang;

import static java.lang.InquestVm.unsafe;

/** The starts, names and ends of threads. */
final class InquestThreads {
    private InquestThreads() {}

    static long idOf(Inquest cell) {
        return cell.isAgent ? 0 : idOf(Thread.currentThread());
    }

    static long idOf(Thread thread) {
        return unsafe.getLong(thread, InquestVm.threadIdOffset);
    }

    static boolean isVirtual(Thread thread) {
        return (thread.getClass().inquestId & InquestClasses.VIRTUAL_THREAD) != 0;
    }

    static void name(Inquest cell, Thread thread) {
        Object name = unsafe.getReference(thread, InquestVm.threadNameOffset);
        if (name != null && idOf(thread) != 0 && InquestLane.reserve(cell, 0) != 0) {
            InquestVm.nameThread(cell.lane, idOf(thread), name, isVirtual(thread));
        }
    }

    /** Called by the agent, for a thread that may record nothing but has roots. */
    static void name(Thread thread) {
        name(Inquest.own(), thread);
    }

    /**
     * Called by the agent too. A native thread ran its Thread's constructor before it had an id.
     */
    static void started() {
        Inquest cell = Inquest.own();
        cell.lane = InquestVm.unboundLane;
        cell.namedInWindow = 0;
        cell.hasStarted = true;
        int hash = InquestScan.identify(cell, Thread.currentThread(), 0, 0);
        if (hash != 0) {
            InquestLane.append(cell, InquestLane.THREAD_START, 0, hash, 0, 0);
        }
    }

    /** Called by the agent too. */
    static void ended() {
        InquestLane.append(Inquest.own(), InquestLane.THREAD_END, 0, 0, 0, 0);
    }

    /** Called by the agent, whose own thread's events are no thread's. Returns its lane. */
    static long actAsAgent() {
        Inquest cell = Inquest.own();
        cell.isAgent = true;
        cell.lane = InquestVm.bind(0);
        return cell.lane;
    }
}
