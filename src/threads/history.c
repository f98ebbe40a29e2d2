#include "threads/history.h"

#include "threads/activity.h"
#include "threads/groups.h"
#include "threads/locks.h"
#include "threads/merge.h"

enum {
    LOOP_FRAMES = 4,
    MOST_JVMS = 64, /* that a dump is compared with */
};

static guint hash_identity(const void *key) {
    const dump_thread *thread = key;
    uint64_t numbers = thread->id + thread->os_id + thread->address;
    return numbers ? dump_number_hash(&numbers) : g_direct_hash(thread->name);
}

/* Names can change, and are the last resort. */
static gboolean is_same_thread(const void *one, const void *other) {
    const dump_thread *a = one;
    const dump_thread *b = other;
    return a->id == b->id && a->os_id == b->os_id && a->address == b->address &&
           (a->id || a->os_id || a->name == b->name);
}

/* Links the threads, if the dumps have enough of them in common to be of one JVM. */
static bool follow(thread_dump *earlier, thread_dump *later) {
    if (earlier->vm != later->vm || earlier->is_merged != later->is_merged ||
        thread_dump_is_sampled(earlier) != thread_dump_is_sampled(later) ||
        (earlier->pid && later->pid && earlier->pid != later->pid))
        return false;
    g_autoptr(GHashTable) before = g_hash_table_new(hash_identity, is_same_thread);
    for (EACH_THREAD(thread, earlier->threads))
        g_hash_table_add(before, thread);
    guint shared = 0;
    for (EACH_THREAD(thread, later->threads)) {
        thread->earlier = g_hash_table_lookup(before, thread);
        shared += thread->earlier && thread->earlier->name == thread->name;
    }
    if (shared < MIN(3, later->threads->len)) {
        for (EACH_THREAD(thread, later->threads))
            thread->earlier = NULL;
        return false;
    }
    earlier->later = later;
    later->earlier = earlier;
    return true;
}

static int by_time(const void *one, const void *other) {
    const thread_dump *a = *(thread_dump *const *)one;
    const thread_dump *b = *(thread_dump *const *)other;
    return (a->micros > b->micros) - (a->micros < b->micros);
}

static void link_dumps(const dump_set *set) {
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    g_ptr_array_extend(ordered, set->dumps, NULL, NULL);
    bool all_have_times = true;
    for (guint i = 0; i < ordered->len; i++)
        all_have_times &= ((thread_dump *)ordered->pdata[i])->micros != 0;
    if (all_have_times)
        g_ptr_array_sort(ordered, by_time);
    for (guint i = 0; i < ordered->len; i++) {
        for (guint j = i; j-- > 0 && i - j <= MOST_JVMS;) {
            thread_dump *earlier = ordered->pdata[j];
            if (!earlier->later && follow(earlier, ordered->pdata[i]))
                break;
        }
    }
}

void history_complete(dump_set *set) {
    for (guint i = 0; i < set->dumps->len; i++) {
        locks_find_blockers(set->dumps->pdata[i]);
        if (i > 0 && merge_is_possible(set->dumps->pdata[i - 1], set->dumps->pdata[i])) {
            merge_dumps(set->dumps->pdata[i - 1], set->dumps->pdata[i]);
            g_ptr_array_remove_index(set->dumps, i--);
        }
    }
    for (guint i = 0; i < set->dumps->len; i++) {
        thread_dump *dump = set->dumps->pdata[i];
        locks_follow_chains(dump);
        groups_name_threads(set->store, dump);
        for (EACH_THREAD(thread, dump->threads))
            thread->activity = activity_of(thread);
    }
    link_dumps(set);
}

/* A thread's age is exact, where the dump's time is only to the second. */
static int64_t nanos_since_earlier(const thread_dump *dump) {
    for (guint i = 0; i < MIN(dump->threads->len, 16); i++) {
        const dump_thread *thread = dump->threads->pdata[i];
        if (thread->earlier && thread->age_nanos >= 0 && thread->earlier->age_nanos >= 0)
            return MAX(thread->age_nanos - thread->earlier->age_nanos, 0);
    }
    int64_t micros = dump->micros - dump->earlier->micros;
    bool is_in_one_second = micros == 0 && !thread_dump_is_sampled(dump) &&
                            dump->file == dump->earlier->file && dump->line != dump->earlier->line;
    return dump->micros && dump->earlier->micros && !is_in_one_second &&
                   ABS(micros) < G_MAXINT64 / 1000000
               ? micros * 1000
               : -1;
}

/* From one dump to a later one of the same JVM. Negative if unknown. */
static int64_t history_nanos_between(const thread_dump *from, const thread_dump *to) {
    uint64_t nanos = 0;
    for (; to != from; to = to->earlier) {
        int64_t step = nanos_since_earlier(to);
        if (step < 0 || (nanos += (uint64_t)step) > G_MAXINT64)
            return -1;
    }
    return (int64_t)nanos;
}

static bool stands_still(const dump_thread *now, const dump_thread *then, bool loosely) {
    const java_stack *a = now->stack;
    const java_stack *b = then->stack;
    if (now->activity != then->activity || now->carried_id != then->carried_id)
        return false;
    if (a == b || !loosely)
        return a == b;
    unsigned shared = 0;
    while (shared < MIN(a->depth, b->depth) &&
           a->frames[a->depth - 1 - shared]->method == b->frames[b->depth - 1 - shared]->method)
        shared++;
    /* However deep it is in the JDK, the same code of its own must have called. */
    return a->site < a->depth && b->site < b->depth &&
           shared + LOOP_FRAMES > MAX(a->depth - a->site, b->depth - b->site) &&
           !(a->frames[a->depth - MAX(shared, 1)]->traits & FRAME_PLUMBING &&
             shared < a->depth - a->site);
}

static int64_t cpu_of(const dump_thread *thread) {
    return thread->carrier ? thread->carrier->cpu_nanos : thread->cpu_nanos;
}

standstill history_standstill(const thread_dump *dump, const dump_thread *thread, bool loosely) {
    standstill still = {.dumps = 1, .cpu_nanos = -1};
    const thread_dump *first = dump;
    const dump_thread *then = thread;
    bool same_carrier = true;
    for (; then->earlier && stands_still(thread, then->earlier, loosely); still.dumps++) {
        same_carrier &= (then->carrier ? then->carrier->earlier : NULL) == then->earlier->carrier;
        then = then->earlier;
        first = first->earlier;
    }
    still.nanos = history_nanos_between(first, dump);
    if (still.nanos == 0) /* the same dump twice */
        still.dumps = 1;
    else if (same_carrier && cpu_of(then) >= 0 && cpu_of(thread) >= cpu_of(then))
        still.cpu_nanos = cpu_of(thread) - cpu_of(then);
    return still;
}

bool standstill_is_frozen(standstill still) {
    /* Being asked for its stack costs a thread a little. */
    return still.dumps > 1 && still.cpu_nanos <= MAX(still.nanos / 1000, 1000000);
}
