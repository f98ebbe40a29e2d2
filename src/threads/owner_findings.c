/* Waits for locks whose owner the dump does not show. */
#include "threads/findings.h"

static const void *key_of_ownerless(const dump_thread *thread) {
    return thread->activity == DOING_LOCK && !thread->blocker ? thread->stack : NULL;
}

static const char *why_hidden(const thread_dump *dump, const dump_thread *waiter) {
    bool is_parked = activity_top_traits(waiter->stack) & FRAME_LOCKS;
    const java_stack *stack = waiter->stack;
    for (unsigned depth = 0; depth < stack->site; depth++) {
        if (strstr(stack->frames[depth]->method, "$WriteLock."))
            return "Readers may hold it, and no dump names those. A thread that holds the read "
                   "lock and asks for the write lock waits for ever";
        if (strstr(stack->frames[depth]->method, "$ReadLock.") && dump->lists_synchronizers)
            return "No writer holds it, so these readers queue behind a writer that is waiting";
        if (strstr(stack->frames[depth]->method, ".StampedLock."))
            return "A StampedLock has no owner, and is not reentrant";
    }
    if (!dump->has_locks)
        return "Before JDK 25, Thread.dump_to_file says nothing of locks";
    if (is_parked && !dump->lists_synchronizers)
        return thread_dump_is_sampled(dump)
                   ? "This JDK's Thread.dump_to_file gives no owner for such locks. `jstack -l` "
                     "does, among platform threads"
                   : "The dump was taken without -l, which lists the owners of such locks";
    if (thread_dump_has_virtual_threads(dump))
        return "A virtual thread may hold it, which this dump would not show";
    return is_parked ? "No live thread holds it. Unless it was released just now, its owner ended "
                       "without unlock()"
                     : "It was released just now, or native code holds it";
}

static guint count_locks(const GPtrArray *waiters) {
    g_autoptr(GHashTable) locks = g_hash_table_new(lock_key_hash, lock_keys_equal);
    guint unnamed = 0;
    for (EACH_THREAD(waiter, waiters)) {
        if (lock_is_named(waiter->awaited))
            g_hash_table_add(locks, &waiter->awaited);
        else
            unnamed++;
    }
    return g_hash_table_size(locks) + unnamed;
}

/* Thread.print names a platform thread's locks by address, and Thread.dump_to_file the one that a
 * virtual thread waits for by hash. Only their classes can be compared. */
static bool may_block_its_root(const dump_thread *thread) {
    const dump_thread *root = thread->root;
    if (root == thread || !root->is_virtual || root->wait != WAIT_PARK || !key_of_ownerless(root))
        return false;
    for (guint i = 0; i < dump_thread_held_count(thread); i++) {
        held_lock lock = dump_thread_held(thread, i);
        if (lock.depth == HELD_SYNCHRONIZER && lock.name.type == root->awaited.type)
            return true;
    }
    return false;
}

static void report_unclosed_cycle(inquiry *self, dump_thread *holder) {
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (dump_thread *member = holder; member; member = member->blocker)
        g_ptr_array_add(members, member);
    report_finding *finding =
        report_add_finding(self->out, REPORT_WARNING, "possible_deadlock",
                           "Possible deadlock among %s", say_threads(self, members));
    report_add_evidence(finding, "%s is held up by %s, which waits for %s",
                        say_thread(self, holder), say_thread(self, holder->root),
                        say_awaited(self, holder->root));
    report_add_evidence(
        finding, "%s holds a lock of that class. This JDK does not say whether it is the same one",
        say_thread(self, holder));
    report_add_advice(finding, "Check whether the code below takes its locks in different orders");
    show_thread(self, finding, holder);
    show_thread(self, finding, holder->root);
    attribute(self, finding, members);
}

static void find_unclosed_cycles(inquiry *self) {
    guint found = 0;
    for (EACH_THREAD(thread, self->dump->threads)) {
        if (may_block_its_root(thread) && found++ < MOST_OF_A_KIND)
            report_unclosed_cycle(self, thread);
    }
}

/* Virtual threads that wait for good, for what may be several locks, may well hold each other's. */
static void find_possible_deadlock(inquiry *self) {
    g_autoptr(GPtrArray) frozen = g_ptr_array_new();
    standstill age = {0};
    bool has_virtual = false;
    for (EACH_THREAD(thread, self->dump->threads)) {
        bool is_entering = thread->carrier && thread->activity == DOING_RUN &&
                           thread->stack->depth > 1 &&
                           !(thread->stack->frames[0]->traits & FRAME_NATIVE);
        if (!is_entering &&
            !(key_of_ownerless(thread) && (thread->is_virtual || thread->state == THREAD_BLOCKED)))
            continue;
        standstill still = history_standstill(self->dump, thread, false);
        if (!standstill_is_frozen(still) || (is_entering && still.cpu_nanos < 0))
            continue;
        g_ptr_array_add(frozen, thread);
        has_virtual |= thread->is_virtual;
        age = age.dumps && age.dumps < still.dumps ? age : still;
    }
    if (!has_virtual || count_locks(frozen) < 2)
        return;
    report_finding *finding =
        report_add_finding(self->out, REPORT_WARNING, "possible_deadlock",
                           "Possible deadlock among %s", say_threads(self, frozen));
    report_add_evidence(finding, "They wait for locks, and have not moved %s",
                        say_standstill(self, age));
    report_add_evidence(finding, "The dump cannot decide: this JDK does not say which virtual "
                                 "thread holds these locks");
    report_add_advice(finding, "Check whether the code below takes its locks in different orders");
    g_autoptr(GPtrArray) groups = groups_by_stack(frozen);
    for (guint i = 0; i < MIN(groups->len, 4); i++)
        show_thread(self, finding, ((GPtrArray *)groups->pdata[i])->pdata[0]);
    attribute(self, finding, frozen);
}

void find_hidden_owners(inquiry *self) {
    if (self->dump->is_cut)
        return;
    find_unclosed_cycles(self);
    find_possible_deadlock(self);
    g_autoptr(GPtrArray) groups = groups_by(self->dump->threads, key_of_ownerless);
    for (guint i = 0, found = 0; i < groups->len && found < MOST_OF_A_KIND; i++) {
        const GPtrArray *waiters = groups->pdata[i];
        const dump_thread *first = waiters->pdata[0];
        if (first->is_explained || first->stack->depth == 0)
            continue;
        found++;
        standstill still = history_standstill(self->dump, first, false);
        bool is_frozen = standstill_is_frozen(still);
        bool is_one_lock = waiters->len == 1 || count_locks(waiters) == 1;
        bool may_be_cycle = first->is_virtual && !is_one_lock && self->dump->has_locks;
        report_finding *finding = report_add_finding(
            self->out,
            is_frozen || may_be_cycle || waiters->len >= MANY_BLOCKED ? REPORT_WARNING
                                                                      : REPORT_INFO,
            "hidden_owner", "%s %s for %s whose owner is not shown", say_threads(self, waiters),
            waiters->len == 1 ? "waits" : "wait", is_one_lock ? "a lock" : "locks");
        report_add_evidence(finding, "%s waits for %s at %s%s", say_thread(self, first),
                            say_awaited(self, first), say_site(self, first),
                            is_frozen ? say(self, ", %s", say_standstill(self, still)) : "");
        report_add_evidence(finding, "%s", why_hidden(self->dump, first));
        if (may_be_cycle)
            report_add_evidence(finding, "If they hold each other's, this is a deadlock");
        if (!self->dump->earlier)
            report_add_advice(finding, "Take several dumps, to tell a hang from a short wait");
        attribute(self, finding, waiters);
    }
}
