#include "threads/threads.h"

#include "threads/findings.h"

const char *const threads_finding_kinds[] = {
    "deadlock",       "possible_deadlock",     "blocking_thread", "hidden_owner",
    "exhausted_pool", "exhausted_connections", "pinned_carriers", "stuck",
    "spinning",       "multiplying",           "incomplete_dump", NULL};

typedef struct census {
    guint listed, java, virtual;
    guint in_state[THREAD_TERMINATED + 1];
} census;

static census census_of(const thread_dump *dump) {
    census all = {0};
    for (EACH_THREAD(thread, dump->threads)) {
        if (thread->is_unlisted)
            continue;
        all.listed++;
        all.java += thread->is_java;
        all.virtual += thread->is_virtual;
        all.in_state[thread->state]++;
    }
    return all;
}

static void list_dumps(const dump_set *set, report *out) {
    static const report_column columns[] = {{"file", "File", REPORT_NAME},
                                            {"line", "Line", REPORT_ID},
                                            {"time", "Time", REPORT_TEXT},
                                            {"thread_count", "Threads", REPORT_COUNT},
                                            {"states.runnable", NULL, REPORT_COUNT},
                                            {"states.blocked", "Blocked", REPORT_COUNT},
                                            {"states.waiting", NULL, REPORT_COUNT},
                                            {"states.timed_waiting", NULL, REPORT_COUNT},
                                            {"lock_cycles", "Deadlocks", REPORT_COUNT},
                                            {"deadlock_count", NULL, REPORT_COUNT},
                                            {"java_thread_count", NULL, REPORT_COUNT},
                                            {"virtual_thread_count", NULL, REPORT_COUNT},
                                            {"format", NULL, REPORT_TEXT},
                                            {"vm", NULL, REPORT_TEXT},
                                            {"pid", NULL, REPORT_ID},
                                            {"complete", NULL, REPORT_FLAG},
                                            {0}};
    report_table *table =
        report_add_table(out, "dumps", set->dumps->len > 1 ? "Dumps" : NULL, columns);
    for (guint i = 0; i < set->dumps->len; i++) {
        const thread_dump *dump = set->dumps->pdata[i];
        census all = census_of(dump);
        bool tells_java = all.java > 0 && dump->dialect != DUMP_JCONSOLE;
        REPORT_ROW(table, report_name(dump->file), report_id(dump->line), report_text(dump->time),
                   report_count(all.listed), report_count(all.in_state[THREAD_RUNNABLE]),
                   report_count(all.in_state[THREAD_BLOCKED]),
                   report_count(all.in_state[THREAD_WAITING]),
                   report_count(all.in_state[THREAD_TIMED_WAITING]),
                   dump->has_locks ? report_count(dump->cycles->len) : report_none(),
                   report_count(dump->reported_deadlocks),
                   tells_java ? report_count(all.java) : report_none(), report_count(all.virtual),
                   report_text(dump_dialect_name(dump->dialect)), report_text(dump->vm),
                   dump->pid ? report_id(dump->pid) : report_none(), report_flag(!dump->is_cut));
    }
}

/* A dump that is cut short gives way to a whole one before it. */
static bool is_latest(const thread_dump *dump) {
    const thread_dump *next = dump->later;
    if (dump->is_cut && !next)
        return !dump->earlier || dump->earlier->is_cut;
    return !next || (!dump->is_cut && next->is_cut && !next->later);
}

static void state_facts(inquiry *self) {
    const thread_dump *dump = self->dump;
    census all = census_of(dump);
    const char *threads = say_value(self, report_count(all.listed));
    if (all.virtual)
        threads = say(self, "%s (%s virtual)", threads, say_value(self, report_count(all.virtual)));
    const char *separator = ": ";
    for (thread_state state = THREAD_NEW; state <= THREAD_TERMINATED; state++) {
        if (all.in_state[state] == 0)
            continue;
        threads = say(self, "%s%s%s %s", threads, separator,
                      say_value(self, report_count(all.in_state[state])), thread_state_name(state));
        separator = ", ";
    }
    if (dump->vm)
        report_add_fact(self->out, NULL, "JVM", report_text(dump->vm));
    if (dump->time)
        report_add_fact(self->out, NULL, "Taken", report_text(dump->time));
    report_add_fact(self->out, NULL, "Threads", report_text(threads));
    bool omits_virtual =
        !thread_dump_lists_virtual_threads(dump) && thread_dump_has_virtual_threads(dump);
    bool is_partial = !dump->has_locks || omits_virtual;
    if (!report_has_finding(self->out, "any"))
        report_add_fact(self->out, NULL, "Verdict",
                        report_text(is_partial ? "This kind of dump cannot decide: see the notes"
                                    : dump->earlier
                                        ? "No sign of a hang"
                                        : "No sign of a hang, as far as one dump can show"));
    if (omits_virtual)
        report_add_note(self->out, "This JVM has virtual threads, which this kind of dump leaves "
                                   "out: use `inquest threads --pid PID`, or Thread.dump_to_file.");
    if (!dump->has_locks)
        report_add_note(self->out, "Before JDK 25, Thread.dump_to_file has no locks, so it cannot "
                                   "show a deadlock. Thread.print can, among platform threads.");
}

static void report_cuts(const dump_set *set, report *out) {
    report_finding *finding = NULL;
    for (guint i = 0, said = 0; i < set->dumps->len && said < MOST_OF_A_KIND; i++) {
        const thread_dump *dump = set->dumps->pdata[i];
        if (!dump->is_cut)
            continue;
        if (said++ == 0)
            finding = report_add_finding(out, REPORT_WARNING, "incomplete_dump",
                                         "A dump stops short: threads and locks may be missing");
        const dump_thread *last = dump->threads->pdata[dump->threads->len - 1];
        report_add_evidence(finding,
                            "The one in %s from line %" G_GUINT64_FORMAT
                            " has no end. Its last thread is at line %" G_GUINT64_FORMAT,
                            dump->file, dump->line, last->line);
    }
}

/* An earlier dump still counts if it has a deadlock that those after it lack. */
static bool has_last_sight_of_deadlock(const thread_dump *dump) {
    const thread_dump *next = dump->later;
    return next ? !next->is_cut && MAX(dump->cycles->len, dump->reported_deadlocks) >
                                       MAX(next->cycles->len, next->reported_deadlocks)
                : dump->cycles->len > dump->earlier->cycles->len;
}

void threads_analyze(dump_set *set, report *out) {
    history_complete(set);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    guint jvms = 0, passing = 0;
    for (guint i = 0; i < set->dumps->len; i++)
        jvms += is_latest(set->dumps->pdata[i]);
    inquiry self = {.out = out, .texts = texts};
    const thread_dump *shown = set->dumps->pdata[0];
    for (guint i = 0; i < set->dumps->len; i++) {
        self.dump = set->dumps->pdata[i];
        self.names_dump = jvms > 1 || !is_latest(self.dump);
        if (!is_latest(self.dump)) {
            if (has_last_sight_of_deadlock(self.dump) && passing++ < MOST_OF_A_KIND)
                find_deadlocks(&self);
            continue;
        }
        find_deadlocks(&self);
        find_blocking_threads(&self);
        find_hidden_owners(&self);
        find_pinned_carriers(&self);
        find_exhausted_pools(&self);
        find_changes(&self);
        shown = self.dump;
    }
    if (passing > MOST_OF_A_KIND)
        report_add_note(out, "Of %u dumps with deadlocks that later went, only %d are explained.",
                        passing, MOST_OF_A_KIND);
    report_cuts(set, out);
    self.dump = shown;
    state_facts(&self);
    if (jvms > 1)
        report_add_note(out,
                        "These dumps are of %u JVMs, or of kinds that cannot be compared. The "
                        "findings cover all; the rest is of %s, line %" G_GUINT64_FORMAT ".",
                        jvms, shown->file, shown->line);
    show_lock_graph(&self, out);
    show_blockers(&self, out);
    show_stacks(&self, out);
    show_pools(&self, out);
    list_dumps(set, out);
}
