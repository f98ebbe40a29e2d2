/* Deadlocks, and threads that hold up others. */
#include "threads/findings.h"

enum {
    MOST_LINKS_SAID = 6,
    MOST_CYCLES = 20
};

static GPtrArray *members_of(dump_thread *start) {
    GPtrArray *members = g_ptr_array_new();
    dump_thread *member = start;
    do
        g_ptr_array_add(members, member);
    while ((member = member->blocker) != start);
    return members;
}

/* In how many dumps in a row these threads have waited for each other. */
static standstill age_of_cycle(const thread_dump *dump, const GPtrArray *members) {
    standstill age = history_standstill(dump, members->pdata[0], false);
    for (EACH_THREAD(member, members)) {
        standstill own = history_standstill(dump, member, false);
        age = own.dumps < age.dumps ? own : age;
        if (!member->earlier || !member->earlier->is_in_cycle)
            age.dumps = 1;
    }
    return age;
}

static void report_cycle(inquiry *self, const GPtrArray *members) {
    const thread_dump *dump = self->dump;
    bool has_class = false, has_virtual = false, is_timed = false, is_inferred = false;
    size_t behind = 0;
    for (EACH_THREAD(member, members)) {
        has_class |= member->wait == WAIT_CLASS;
        has_virtual |= member->is_virtual;
        is_timed |= member->state == THREAD_TIMED_WAITING;
        is_inferred |= member->blocker_is_inferred;
        behind += member->blocked;
    }
    report_finding *finding = report_add_finding(
        self->out, REPORT_ERROR, "deadlock", "Deadlock%s: %s %s%s",
        has_virtual ? " among virtual threads" : "", say_threads(self, members),
        members->len == 1 ? "waits for itself" : "wait for each other",
        behind ? say(self, ", and block %s", say_count(self, behind, "more thread")) : "");
    for (guint i = 0; i < MIN(members->len, MOST_LINKS_SAID); i++) {
        const dump_thread *member = members->pdata[i];
        report_add_evidence(finding, "%s waits for %s, which %s holds", say_thread(self, member),
                            say_awaited(self, member), say_thread(self, member->blocker));
        if (i == 0 || member->stack != ((dump_thread *)members->pdata[i - 1])->stack)
            show_thread(self, finding, member);
    }
    standstill age = age_of_cycle(dump, members);
    bool is_sampled = thread_dump_is_sampled(dump) || (dump->is_merged && has_virtual);
    bool is_certain = !is_inferred && (age.dumps > 1 || !(is_sampled || is_timed));
    if (age.dumps > 1)
        report_add_evidence(finding, "It is the same %s", say_standstill(self, age));
    else if (is_sampled)
        report_add_evidence(finding, "The JVM read these threads one at a time: confirm it with a "
                                     "second dump");
    if (is_timed)
        report_add_evidence(finding, "One of the waits has a time limit, which will end it");
    if (is_inferred)
        report_add_evidence(finding, "The dump does not say who initializes which class: that is "
                                     "inferred from the stacks");
    if (has_class || has_virtual)
        report_add_evidence(finding, "The JVM's own deadlock check does not see %s",
                            has_class ? "class initialization" : "virtual threads");
    report_add_advice(finding, has_class ? "Make the static initializers independent, or "
                                           "initialize these classes on one thread at start-up"
                                         : "Take these locks in the same order everywhere, or "
                                           "release one before taking the next");
    report_add_detail(finding, "confidence", report_text(is_certain ? "certain" : "likely"));
    report_add_detail(finding, "blocked", report_count(behind));
    attribute(self, finding, members);
}

void find_deadlocks(inquiry *self) {
    const GPtrArray *cycles = self->dump->cycles;
    for (guint i = 0; i < MIN(cycles->len, MOST_CYCLES); i++) {
        g_autoptr(GPtrArray) members = members_of(cycles->pdata[i]);
        report_cycle(self, members);
    }
    if (cycles->len > MOST_CYCLES)
        report_add_note(self->out, "Only the first %d of %u deadlocks are shown.", MOST_CYCLES,
                        cycles->len);
    if (cycles->len < self->dump->reported_deadlocks) {
        report_finding *finding = report_add_finding(
            self->out, REPORT_ERROR, "deadlock",
            "Deadlock: the JVM reports %u, of which the threads' lock lines show %u",
            self->dump->reported_deadlocks, cycles->len);
        report_add_evidence(finding, "Its report follows the threads in %s", self->dump->file);
        report_add_advice(finding, "Take the next dump with `jstack -l`, which lists the owners of "
                                   "java.util.concurrent's locks");
    }
    for (EACH_THREAD(thread, self->dump->threads))
        thread->is_explained |= thread->root->is_in_cycle;
}

static const void *key_of_root(const dump_thread *thread) {
    return thread->root != thread ? thread->root : NULL;
}

static const char *advice_for_holder(thread_activity activity) {
    switch (activity) {
    case DOING_NETWORK:
    case DOING_CONNECTION:
        return "Move the call out of the lock, and give it a time limit";
    case DOING_RUN:
        return "Do less while holding the lock, or split it";
    case DOING_IDLE:
        return "It has finished its task, yet holds the lock: look for a path that skips unlock()";
    default:
        return "Release the lock before waiting";
    }
}

static void report_holder(inquiry *self, const GPtrArray *waiters) {
    dump_thread *holder = ((dump_thread *)waiters->pdata[0])->root;
    standstill still = history_standstill(self->dump, holder, false);
    bool is_grave = waiters->len >= MANY_BLOCKED || (still.dumps > 1 && holder->earlier->blocked);
    report_finding *finding = report_add_finding(
        self->out, is_grave ? REPORT_WARNING : REPORT_INFO, "blocking_thread",
        "%s blocks %s, and is %s", say_thread(self, holder),
        say_count(self, waiters->len, "thread"), activity_words(holder->activity));
    g_autoptr(GPtrArray) groups = groups_by_stack(waiters);
    for (guint i = 0; i < MIN(groups->len, 3); i++) {
        const GPtrArray *group = groups->pdata[i];
        const dump_thread *first = group->pdata[0];
        report_add_evidence(finding, "%s %s at %s for %s, which %s holds", say_threads(self, group),
                            group->len == 1 ? "waits" : "wait", say_site(self, first),
                            say_awaited(self, first), say_thread(self, first->blocker));
    }
    if (still.dumps > 1)
        report_add_evidence(finding, "It is at the same place %s", say_standstill(self, still));
    report_add_advice(finding, "%s", advice_for_holder(holder->activity));
    show_thread(self, finding, holder);
    report_add_detail(finding, "blocked", report_count(waiters->len));
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, holder);
    attribute(self, finding, alone);
}

void find_blocking_threads(inquiry *self) {
    g_autoptr(GPtrArray) groups = groups_by(self->dump->threads, key_of_root);
    for (guint i = 0, found = 0; i < groups->len; i++) {
        const GPtrArray *waiters = groups->pdata[i];
        if (((dump_thread *)waiters->pdata[0])->root->is_in_cycle)
            continue;
        if (found++ < MOST_OF_A_KIND)
            report_holder(self, waiters);
        for (EACH_THREAD(waiter, waiters))
            waiter->is_explained = true;
    }
}

void show_blockers(inquiry *self, report *out) {
    static const report_column columns[] = {{"blocked", "Blocks", REPORT_COUNT},
                                            {"name", "Thread", REPORT_TEXT},
                                            {"id", NULL, REPORT_ID},
                                            {"activity", "Is", REPORT_TEXT},
                                            {"site", "At", REPORT_PLACE},
                                            {0}};
    g_autoptr(GPtrArray) groups = groups_by(self->dump->threads, key_of_root);
    report_table *table = report_add_table(
        out, "blockers", groups->len > MOST_OF_A_KIND ? "Threads that block others" : NULL,
        columns);
    for (guint i = 0; i < groups->len; i++) {
        const dump_thread *root = ((dump_thread *)((GPtrArray *)groups->pdata[i])->pdata[0])->root;

        REPORT_ROW(table, report_count(root->blocked), report_text(root->name),
                   root->id ? report_id(root->id) : report_none(),
                   report_text(activity_words(root->activity)), place_of(root));
    }
}
