/* Pools of threads, of connections and of carriers that have nothing left to give. */
#include "threads/fields.h"
#include "threads/findings.h"

enum {
    SMALLEST_POOL = 4, /* of fewer, all are often busy by chance */
    LARGE_POOL = 16,
    FIRST_TO_UNMOUNT_IN_MONITORS = 24
};

static const void *key_of_pool(const dump_thread *thread) {
    return thread->stack->traits & FRAME_WORKS && !thread->is_virtual ? thread->pool : NULL;
}

typedef struct pool_tally {
    guint doing[DOING_CARRY + 1];
    guint stalled;
} pool_tally;

static pool_tally tally_of(const GPtrArray *threads) {
    pool_tally tally = {0};
    for (EACH_THREAD(thread, threads)) {
        tally.doing[thread->activity]++;
        tally.stalled += activity_is_stalled(thread->activity);
    }
    return tally;
}

static void report_pool(inquiry *self, const GPtrArray *pool, pool_tally tally) {
    g_autoptr(GPtrArray) most = groups_commonest(pool);
    const dump_thread *first = most->pdata[0];
    bool is_starved = tally.doing[DOING_RESULT] == pool->len;
    report_finding *finding = report_add_finding(
        self->out, 2 * tally.stalled >= pool->len ? REPORT_WARNING : REPORT_INFO, "exhausted_pool",
        is_starved ? "All %s of the pool \"%s\" wait for other tasks"
                   : "All %s of the pool \"%s\" are taken",
        say_count(self, pool->len, "thread"), first->pool);
    report_add_evidence(finding, "%s of them %s %s at %s", say_value(self, report_count(most->len)),
                        most->len == 1 ? "is" : "are", activity_words(first->activity),
                        say_site(self, first));
    standstill still = history_standstill(self->dump, first, false);
    if (standstill_is_frozen(still))
        report_add_evidence(finding, "%s has not moved %s", say_thread(self, first),
                            say_standstill(self, still));
    report_add_evidence(finding, "A dump does not say whether the pool may grow");
    if (first->blocker)
        report_add_advice(finding, "Start with %s, which holds them up",
                          say_thread(self, first->root));
    else if (is_starved)
        report_add_advice(finding, "If those tasks are queued on this pool, they will never run: "
                                   "give them a pool of their own, or do not wait for them");
    else
        report_add_advice(finding, "Shorten or limit what they do there before adding threads");
    if (!first->is_explained)
        show_thread(self, finding, first);
    report_add_detail(finding, "pool", report_text(first->pool));
    attribute(self, finding, pool);
}

static const void *key_of_borrower(const dump_thread *thread) {
    for (unsigned depth = 0; thread->activity == DOING_CONNECTION; depth++) {
        if (thread->stack->frames[depth]->traits & FRAME_BORROWS)
            return thread->stack->frames[depth]->method;
    }
    return NULL;
}

static void find_exhausted_connections(inquiry *self) {
    g_autoptr(GPtrArray) groups = groups_by(self->dump->threads, key_of_borrower);
    for (guint i = 0; i < MIN(groups->len, MOST_OF_A_KIND); i++) {
        const GPtrArray *waiters = groups->pdata[i];
        report_finding *finding = report_add_finding(
            self->out, waiters->len > 1 ? REPORT_WARNING : REPORT_INFO, "exhausted_connections",
            "A connection pool is empty, with %s waiting", say_count(self, waiters->len, "thread"));
        report_add_evidence(finding, "%s: in %s", say_threads(self, waiters),
                            (const char *)key_of_borrower(waiters->pdata[0]));
        guint talking = tally_of(self->dump->threads).doing[DOING_NETWORK];
        report_add_evidence(finding, "%s in this JVM %s waiting for the network",
                            say_count(self, talking, "thread"), talking == 1 ? "is" : "are");
        report_add_advice(finding, "If about as many as the pool has connections, the other side "
                                   "is slow. If fewer, connections leak or are held too long");
        attribute(self, finding, waiters);
    }
}

void find_exhausted_pools(inquiry *self) {
    find_exhausted_connections(self);
    g_autoptr(GPtrArray) pools = groups_by(self->dump->threads, key_of_pool);
    for (guint i = 0, found = 0; i < pools->len && found < MOST_OF_A_KIND; i++) {
        const GPtrArray *pool = pools->pdata[i];
        pool_tally tally = tally_of(pool);
        if (tally.doing[DOING_IDLE] || tally.doing[DOING_CARRY] || self->dump->is_cut)
            continue;
        if ((pool->len > 1 && tally.doing[DOING_RESULT] == pool->len) ||
            (pool->len >= SMALLEST_POOL && 2 * tally.stalled >= pool->len) ||
            pool->len >= LARGE_POOL) {
            report_pool(self, pool, tally);
            found++;
        }
    }
}

static bool waits_pin(const thread_dump *dump) {
    slice version = thread_dump_version(dump);
    uint64_t major = fields_take_number(&version, 10);
    return major && major < FIRST_TO_UNMOUNT_IN_MONITORS;
}

/* Whether a virtual thread waits without letting go of its carrier. */
static bool is_pinned(const thread_dump *dump, const dump_thread *thread) {
    if (!thread->is_virtual)
        return false;
    unsigned innermost = thread->stack->depth ? thread->stack->frames[0]->traits : 0;
    if (thread->stack->traits & FRAME_PINNED || (innermost & FRAME_WAITS && waits_pin(dump)))
        return true;
    if (!thread->carrier || thread->activity != DOING_RUN)
        return thread->carrier && thread->activity == DOING_LOCK;
    standstill still = history_standstill(dump, thread, false);
    return standstill_is_frozen(still) && still.cpu_nanos >= 0;
}

static void advise_on_pinning(report_finding *finding, const dump_thread *pinned) {
    if (pinned && (pinned->wait == WAIT_CLASS || pinned->stack->traits & FRAME_INITIALIZES))
        report_add_advice(finding, "Class initialization pins on every JDK: do not wait in a "
                                   "static initializer, or run it at start-up");
    else
        report_add_advice(finding, "Before JDK 24, waiting inside `synchronized` pins: use a "
                                   "ReentrantLock there, or a later JDK. Native frames always pin");
}

void find_pinned_carriers(inquiry *self) {
    const thread_dump *dump = self->dump;
    g_autoptr(GPtrArray) pinned = g_ptr_array_new();
    g_autoptr(GPtrArray) busy = g_ptr_array_new();
    guint frozen = 0, held_up = 0, queued = 0;
    for (EACH_THREAD(thread, dump->threads)) {
        if (is_pinned(dump, thread))
            g_ptr_array_add(pinned, thread);
        queued += thread->is_virtual && !thread->carrier && !thread_dump_is_sampled(dump) &&
                  (thread->activity == DOING_RUN || thread->activity == DOING_NOTHING);
        if (thread->activity != DOING_CARRY)
            continue;
        g_ptr_array_add(busy, thread);
        standstill still = history_standstill(dump, thread, false);
        bool is_frozen = thread->carried_id && standstill_is_frozen(still) && still.cpu_nanos >= 0;
        frozen += is_frozen;
        held_up += is_frozen || thread->wait == WAIT_CLASS; /* JDK 21 says that of the carrier */
    }
    if (busy->len == 0)
        return;
    guint carriers = 0;
    for (EACH_THREAD(thread, dump->threads))
        carriers += thread->activity == DOING_CARRY ||
                    thread->pool == ((dump_thread *)busy->pdata[0])->pool;
    guint count = MIN(MAX(pinned->len, held_up), busy->len);
    if (count == 0) {
        if (busy->len == carriers && !dump->earlier)
            report_add_note(self->out, "Every carrier has a virtual thread. It takes a second "
                                       "Thread.print to tell whether those run or are pinned.");
        return;
    }
    /* Carriers start on demand, so only a queue proves that there can be no more. */
    bool is_starved = count == carriers && queued;
    report_finding *finding = report_add_finding(
        self->out, is_starved ? REPORT_ERROR : REPORT_WARNING, "pinned_carriers",
        "%u of %s %s pinned%s", count, say_count(self, carriers, "carrier thread"),
        count == 1 ? "is" : "are",
        is_starved ? say(self, ", and %s cannot run", say_count(self, queued, "virtual thread"))
                   : "");
    if (pinned->len == 0)
        report_add_evidence(finding, "This dump lacks the virtual threads' stacks: see %s",
                            say_threads(self, busy));
    g_autoptr(GPtrArray) groups = groups_by_stack(pinned);
    for (guint i = 0; i < MIN(groups->len, 3); i++) {
        const GPtrArray *group = groups->pdata[i];
        const dump_thread *first = group->pdata[0];
        report_add_evidence(finding, "%s: %s at %s", say_threads(self, group),
                            first->activity == DOING_RUN ? "not moving"
                                                         : activity_words(first->activity),
                            say_site(self, first));
        if (first->stack->depth > 1 && !first->blocker)
            show_thread(self, finding, first);
    }
    if (frozen)
        report_add_evidence(finding,
                            "%s kept the same virtual thread between dumps, and used no CPU",
                            say_count(self, frozen, "carrier"));
    advise_on_pinning(finding, pinned->len ? ((GPtrArray *)groups->pdata[0])->pdata[0] : NULL);
    report_add_detail(finding, "pinned", report_count(count));
    report_add_detail(finding, "carriers", report_count(carriers));
    attribute(self, finding, pinned->len ? pinned : busy);
}

void show_pools(inquiry *self, report *out) {
    static const report_column columns[] = {
        {"name", "Pool", REPORT_TEXT},        {"threads", "Threads", REPORT_COUNT},
        {"idle", "Idle", REPORT_COUNT},       {"running", "Running", REPORT_COUNT},
        {"stalled", "Held up", REPORT_COUNT}, {0}};
    report_table *table = report_add_table(out, "pools", "Pools", columns);
    g_autoptr(GPtrArray) pools = groups_by(self->dump->threads, key_of_pool);
    for (guint i = 0; i < pools->len; i++) {
        const GPtrArray *pool = pools->pdata[i];
        pool_tally tally = tally_of(pool);
        if (pool->len > 1)
            REPORT_ROW(table, report_text(((dump_thread *)pool->pdata[0])->pool),
                       report_count(pool->len), report_count(tally.doing[DOING_IDLE]),
                       report_count(tally.doing[DOING_RUN] + tally.doing[DOING_CARRY]),
                       report_count(tally.stalled));
    }
}
