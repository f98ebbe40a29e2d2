#include "threads/activity.h"

/* A rule is a whole method name, or has one * that stands for anything. */
static const struct {
    frame_trait trait;
    const char *methods;
} rules[] = {
    {FRAME_PLUMBING,
     "java.* javax.* jdk.* sun.* com.sun.* kotlin.* scala.* groovy.* clojure.lang.* "
     "com.google.common.util.concurrent.*"},
    {FRAME_PARKS, "*.misc.Unsafe.park java.lang.VirtualThread.park* "
                  "java.util.concurrent.locks.LockSupport.park*"},
    {FRAME_WAITS, "java.lang.Object.wait*"},
    {FRAME_SLEEPS, "java.lang.Thread.sleep* java.lang.VirtualThread.sleep*"},
    {FRAME_IDLES,
     "*ThreadPoolExecutor.getTask *.ForkJoinPool.awaitWork *.ForkJoinPool.idleAwaitWork "
     "java.util.TimerThread.mainLoop java.lang.ref.Reference* java.util.concurrent.*ue.take "
     "java.util.concurrent.*ue.poll java.util.concurrent.*ue.takeFirst "
     "java.util.concurrent.*ue.pollFirst java.util.concurrent.DelayScheduler.loop "
     "java.awt.EventQueue.getNextEvent java.net.ServerSocket.accept java.net.*SocketImpl.accept "
     "java.net.PlainSocketImpl.socketAccept sun.nio.ch.*.accept sun.nio.ch.*.accept0 "
     "sun.nio.ch.SelectorImpl.* sun.nio.ch.*SelectorImpl.doSelect sun.nio.ch.Poller.*Loop "
     "sun.nio.ch.EPoll.wait sun.nio.ch.*Port$EventHandlerTask.poll sun.nio.ch.Iocp.* "
     "sun.nio.fs.*WatchService* java.lang.VirtualThread.takeVirtualThreadListToUnblock "
     "java.lang.ProcessHandleImpl.waitForProcessExit0 java.lang.UNIXProcess.waitForProcessExit "
     "sun.awt.*Toolkit.eventLoop sun.awt.*Toolkit.waitForEvents *.WinApplication._runLoop "
     "io.netty.channel.*.epollWait io.netty.channel.*.epollWait0 io.netty.channel.*.keventWait "
     "*.QueuedThreadPool.idleJobPoll *.QueuedThreadPool$Runner.idleJobPoll "
     "*.ReservedThreadExecutor$ReservedThread.reservedWait "
     "*.ReservedThreadExecutor$ReservedThread.waitForTask weblogic.*.ExecuteThread.waitForRequest "
     "*.EnhancedQueueExecutor$PoolThreadNode.park *.CoroutineScheduler$Worker.park "
     "com.intellij.rt.execution.application.AppMainV2$1.run *SocketMuxer.processSockets"},
    {FRAME_NETWORK,
     "java.net.SocketInputStream.* java.net.SocketOutputStream.* java.net.Socket.connect "
     "java.net.*SocketImpl.socketConnect "
     "java.net.Inet*.lookupAllHostAddr sun.nio.ch.NioSocketImpl.* sun.nio.ch.Net.poll "
     "sun.nio.ch.Net.connect* sun.nio.ch.SocketChannelImpl.park java.net.DatagramSocket.receive"},
    {FRAME_LOCKS, "java.util.concurrent.locks.*Lock.lock java.util.concurrent.locks.*Lock.tryLock "
                  "java.util.concurrent.locks.*Lock.lockInterruptibly "
                  "java.util.concurrent.locks.StampedLock.*"},
    {FRAME_BORROWS, "com.zaxxer.hikari.*.borrow *.GenericObjectPool.borrowObject "
                    "*.GenericKeyedObjectPool.borrowObject *.BasicResourcePool.awaitAvailable "
                    "*.jdbc.pool.ConnectionPool.borrowConnection *.DruidDataSource.takeLast "
                    "*.DruidDataSource.pollLast *.AbstractConnPool.getPoolEntryBlocking "
                    "*.PoolingHttpClientConnectionManager$3.get *.ConnPoolByRoute.getEntryBlocking "
                    "io.agroal.pool.ConnectionPool.handlerFromSharedCache"},
    {FRAME_ACQUIRES, "java.util.concurrent.Semaphore.* java.util.concurrent.*ue.put"},
    {FRAME_JOINS, "java.util.concurrent.FutureTask.get java.util.concurrent.CompletableFuture.get "
                  "java.util.concurrent.CompletableFuture.join java.util.concurrent.*.invokeAll "
                  "java.util.concurrent.ForkJoinTask.join java.util.concurrent.ForkJoinTask.get "
                  "java.util.concurrent.ExecutorCompletionService.take scala.concurrent.Await$.* "
                  "com.google.common.util.concurrent.AbstractFuture.get *.blockingGet"},
    {FRAME_WORKS, "*ThreadPoolExecutor$Worker.run *.ForkJoinWorkerThread.run "
                  "*.QueuedThreadPool$Runner.run *.QueuedThreadPool.runJob "
                  "weblogic.*.ExecuteThread.run *.EnhancedQueueExecutor$ThreadBody.run "
                  "*.CoroutineScheduler$Worker.run"},
    {FRAME_CARRIES, "jdk.internal.vm.Continuation.run"},
    {FRAME_PINNED, "java.lang.VirtualThread.parkOnCarrierThread"},
    {FRAME_VIRTUAL, "java.lang.VirtualThread.run"},
    {FRAME_INITIALIZES, "*.<clinit>"},
    {FRAME_MAPS,
     "java.util.HashMap* java.util.LinkedHashMap* java.util.WeakHashMap* java.util.TreeMap*"},
};

static bool matches(slice method, slice rule) {
    slice start;
    if (!slice_cut(&rule, "*", &start))
        return slice_equal(method, rule);
    return method.length >= start.length + rule.length && slice_has_prefix(method, start) &&
           slice_equal(slice_from(method, method.length - rule.length), rule);
}

unsigned activity_traits_of(const java_frame *frame) {
    slice method = slice_of(frame->method);
    unsigned traits = g_ascii_strcasecmp(frame->source, "Native Method") == 0 ? FRAME_NATIVE : 0;
    traits |= slice_contains(method, "$$Lambda") ? FRAME_PLUMBING : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        slice rest = slice_of(rules[i].methods);
        bool found = false;
        for (slice rule; !found && slice_cut(&rest, " ", &rule);)
            found = matches(method, rule);
        traits |= found || matches(method, rest) ? rules[i].trait : 0;
    }
    return traits;
}

unsigned activity_telling_depth(const java_stack *stack) {
    static const unsigned telling =
        FRAME_IDLES | FRAME_NETWORK | FRAME_LOCKS | FRAME_ACQUIRES | FRAME_JOINS | FRAME_SLEEPS;
    unsigned depth = stack->site;
    if (depth < stack->depth)
        return depth;
    while (depth > 0 && !(stack->frames[--depth]->traits & telling))
        continue;
    return depth;
}

unsigned activity_top_traits(const java_stack *stack) {
    unsigned traits = 0;
    for (unsigned depth = MIN(stack->site + 1, stack->depth); depth-- > 0;)
        traits |= stack->frames[depth]->traits;
    return traits;
}

static thread_activity activity_asleep(const java_stack *stack) {
    unsigned top = activity_top_traits(stack);
    return stack->traits & FRAME_BORROWS ? DOING_CONNECTION
           : top & FRAME_LOCKS           ? DOING_LOCK
           : top & FRAME_JOINS           ? DOING_RESULT
           : top & FRAME_IDLES           ? DOING_IDLE
           : top & FRAME_NETWORK         ? DOING_NETWORK
           : top & FRAME_ACQUIRES        ? DOING_PERMIT
           : top & FRAME_SLEEPS          ? DOING_SLEEP
           : stack->traits & FRAME_IDLES ? DOING_IDLE
                                         : DOING_WAIT;
}

/* Some versions of the pool park in the worker's loop itself. */
static bool is_idle_worker(const java_stack *stack) {
    if (!(stack->traits & FRAME_WORKS))
        return false;
    for (unsigned depth = 0; depth < stack->depth; depth++) {
        const java_frame *frame = stack->frames[depth];
        if (!(frame->traits & FRAME_PARKS))
            return g_str_has_suffix(frame->method, ".ForkJoinPool.runWorker") ||
                   g_str_has_suffix(frame->method, ".ForkJoinPool.scan");
    }
    return false;
}

thread_activity activity_of(const dump_thread *thread) {
    const java_stack *stack = thread->stack;
    unsigned innermost = stack->depth ? stack->frames[0]->traits : 0;
    if (thread->carried_id || innermost & FRAME_CARRIES)
        return DOING_CARRY;
    if (thread->wait == WAIT_MONITOR || thread->wait == WAIT_CLASS || thread->blocker ||
        thread->state == THREAD_BLOCKED)
        return DOING_LOCK;
    if (stack->depth == 0)
        return DOING_NOTHING;
    if (innermost & (FRAME_PARKS | FRAME_WAITS | FRAME_SLEEPS) || thread->state == THREAD_WAITING ||
        thread->state == THREAD_TIMED_WAITING)
        return is_idle_worker(stack) ? DOING_IDLE : activity_asleep(stack);
    unsigned top = innermost & FRAME_NATIVE ? activity_top_traits(stack) : 0;
    return top & FRAME_IDLES ? DOING_IDLE : top & FRAME_NETWORK ? DOING_NETWORK : DOING_RUN;
}

const char *activity_words(thread_activity activity) {
    static const char *const words[] = {
        [DOING_NOTHING] = "outside Java",
        [DOING_IDLE] = "idle",
        [DOING_RUN] = "running",
        [DOING_NETWORK] = "waiting for the network",
        [DOING_LOCK] = "waiting for a lock",
        [DOING_CONNECTION] = "waiting for a connection",
        [DOING_PERMIT] = "waiting for a permit",
        [DOING_RESULT] = "waiting for a task",
        [DOING_SLEEP] = "sleeping",
        [DOING_WAIT] = "waiting",
        [DOING_CARRY] = "carrying a virtual thread",
    };
    return words[activity];
}

bool activity_is_stalled(thread_activity activity) {
    return activity >= DOING_NETWORK && activity <= DOING_RESULT;
}
