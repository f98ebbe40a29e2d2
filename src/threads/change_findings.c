/* What only several dumps can show: threads that are stuck, that spin, or that multiply. */
#include "threads/findings.h"

enum {
    LEAST_GROWTH = 10,
    MOST_COUNTS_SAID = 8
};

static bool is_in_java_code(const dump_thread *thread) {
    return thread->activity == DOING_RUN && !(thread->stack->frames[0]->traits & FRAME_NATIVE);
}

/* Without CPU times, a RUNNABLE thread that stays in Java code can only be running. */
static bool is_spinning(const dump_thread *thread, standstill still) {
    if (still.dumps < 2 || thread->activity != DOING_RUN)
        return false;
    if (still.cpu_nanos < 0 || still.nanos < 0)
        return still.cpu_nanos < 0 && thread->state == THREAD_RUNNABLE && !thread->is_virtual &&
               is_in_java_code(thread) && !(thread->stack->traits & FRAME_INITIALIZES);
    /* A starved host may give a loop little. But a thread in native code may be waiting there. */
    return still.cpu_nanos >= still.nanos / (is_in_java_code(thread) ? 50 : 3);
}

static void report_spinning(inquiry *self, const GPtrArray *threads) {
    const dump_thread *first = threads->pdata[0];
    standstill still = history_standstill(self->dump, first, true);
    report_finding *finding = report_add_finding(
        self->out, REPORT_WARNING, "spinning", "%s %s spinning at %s", say_threads(self, threads),
        threads->len == 1 ? "is" : "are", say_site(self, first));
    report_add_evidence(finding, "%s runs in the same code %s", say_thread(self, first),
                        say_standstill(self, still));
    if (still.cpu_nanos >= 0)
        report_add_evidence(finding, "It used %s of CPU in that time",
                            say_value(self, report_nanos((uint64_t)still.cpu_nanos)));
    else
        report_add_evidence(finding, "These dumps have no CPU times to confirm it");
    bool is_in_map = activity_top_traits(first->stack) & FRAME_MAPS;
    report_add_advice(finding, is_in_map ? "A map that threads change without a lock can loop for "
                                           "ever: use a ConcurrentHashMap"
                                         : "Unless that is a long computation, look at what should "
                                           "end the loop");
    show_thread(self, finding, first);
    attribute(self, finding, threads);
}

static bool is_stuck(const dump_thread *thread, standstill still) {
    bool has_own_code = thread->stack->site < thread->stack->depth;
    return !thread->is_explained && has_own_code && standstill_is_frozen(still) &&
           (activity_is_stalled(thread->activity) ||
            (thread->activity == DOING_RUN && (still.cpu_nanos >= 0 || !is_in_java_code(thread))) ||
            (thread->activity == DOING_WAIT && thread->state == THREAD_WAITING && thread->is_java &&
             thread->stack->traits & FRAME_WORKS));
}

static void report_stuck(inquiry *self, const GPtrArray *threads) {
    const dump_thread *first = threads->pdata[0];
    standstill still = history_standstill(self->dump, first, false);
    /* A thread of its own that stays in a read may be a listener, but a task should end. */
    bool is_task =
        first->stack->traits & (FRAME_WORKS | FRAME_VIRTUAL) || g_str_equal(first->name, "main");
    report_finding *finding = report_add_finding(
        self->out, is_task && first->activity != DOING_RUN ? REPORT_WARNING : REPORT_INFO, "stuck",
        "%s %s stuck at %s", say_threads(self, threads), threads->len == 1 ? "is" : "are",
        say_site(self, first));
    report_add_evidence(finding, "%s is %s, with the same stack %s%s", say_thread(self, first),
                        first->activity == DOING_RUN ? "RUNNABLE" : activity_words(first->activity),
                        say_standstill(self, still),
                        still.cpu_nanos >= 0 ? ", and used no CPU" : "");
    report_add_advice(finding, first->activity == DOING_NETWORK
                                   ? "Look at the other side, and give the call a time limit"
                                   : "Find what should end the wait, and give it a time limit");
    show_thread(self, finding, first);
    attribute(self, finding, threads);
}

static void report_groups(inquiry *self, const GPtrArray *threads,
                          void (*report_group)(inquiry *self, const GPtrArray *threads)) {
    g_autoptr(GPtrArray) groups = groups_by_stack(threads);
    for (guint i = 0; i < MIN(groups->len, MOST_OF_A_KIND); i++)
        report_group(self, groups->pdata[i]);
}

static const void *key_of_family(const dump_thread *thread) {
    return thread->is_java || thread->stack->depth ? thread->family : NULL;
}

static GHashTable *count_families(const thread_dump *dump) {
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    for (EACH_THREAD(thread, dump->threads)) {
        void *family = (void *)key_of_family(thread);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, family));
        g_hash_table_insert(counts, family, GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

/* `before` has the counts of the earlier dumps, the latest first. */
static bool report_growth(inquiry *self, const GPtrArray *family, const GPtrArray *before) {
    const dump_thread *first = family->pdata[0];
    const char *counts = say_value(self, report_count(family->len));
    guint count = family->len;
    guint rises = 0;
    for (guint i = 0; i < before->len; i++) {
        guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(before->pdata[i], first->family));
        if (earlier > count)
            return false;
        rises += earlier < count;
        count = earlier;
        if (i <= MOST_COUNTS_SAID)
            counts =
                say(self, "%s, %s",
                    i == MOST_COUNTS_SAID ? "…" : say_value(self, report_count(count)), counts);
    }
    if (family->len - count < MAX(LEAST_GROWTH, count / 20) || 2 * rises < before->len)
        return false;
    g_autoptr(GPtrArray) most = groups_commonest(family);
    const dump_thread *typical = most->pdata[0];
    report_finding *finding = report_add_finding(
        self->out, rises > 1 ? REPORT_WARNING : REPORT_INFO, "multiplying", "%s are multiplying",
        *first->family ? say(self, "Threads named \"%s\"", first->family) : "Unnamed threads");
    report_add_evidence(finding, "From dump to dump there are %s", counts);
    report_add_evidence(finding, "%s of them are %s at %s",
                        say_value(self, report_count(most->len)), activity_words(typical->activity),
                        say_site(self, typical));
    report_add_advice(finding, typical->activity == DOING_IDLE
                                   ? "Look for an executor or a timer that is made again and "
                                     "again, and never shut down"
                                   : "They start faster than they end: find what holds them there");
    report_add_detail(finding, "family", report_text(first->family));
    attribute(self, finding, family);
    return true;
}

static void find_growth(inquiry *self) {
    g_autoptr(GPtrArray) before =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (const thread_dump *dump = self->dump; (dump = dump->earlier);) {
        if (!dump->is_cut)
            g_ptr_array_add(before, count_families(dump));
    }
    g_autoptr(GPtrArray) families = groups_by(self->dump->threads, key_of_family);
    for (guint i = 0, found = 0; i < families->len && found < MOST_OF_A_KIND; i++) {
        const GPtrArray *family = families->pdata[i];
        found += family->len >= LEAST_GROWTH && report_growth(self, family, before);
    }
}

void find_changes(inquiry *self) {
    if (!self->dump->earlier)
        return;
    g_autoptr(GPtrArray) spinning = g_ptr_array_new();
    g_autoptr(GPtrArray) stuck = g_ptr_array_new();
    for (EACH_THREAD(thread, self->dump->threads)) {
        if (thread->activity == DOING_RUN &&
            is_spinning(thread, history_standstill(self->dump, thread, true)))
            g_ptr_array_add(spinning, thread);
        else if (is_stuck(thread, history_standstill(self->dump, thread, false)))
            g_ptr_array_add(stuck, thread);
    }
    report_groups(self, spinning, report_spinning);
    report_groups(self, stuck, report_stuck);
    find_growth(self);
}
