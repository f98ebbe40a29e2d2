#include "leaks/sifting.h"

enum {
    LEAST_BYTES = 1 << 15,
    /* Where no line of the application is at work, or the JDK both makes and holds the objects, it
     * is mostly the JDK warming up. */
    LEAST_BYTES_OF_OTHERS = 1 << 18,
    LEAST_BYTES_OF_BURST = 1 << 20, /* the same, if it all came at once, as the locales do */
    BURST_NANOS = 200000000,
    LEAST_PART = LEAST_BYTES / 8,
    FEWEST_OWN_OBJECTS = 128, /* of an application's class, which no warm-up of the JDK's makes */
    FEWEST_JDK_ENTRIES = 32,  /* fewer are its lazily built tables, however large */
    FEWEST_LINES_OF_JOB = 4,
    MOST_SUSPECTS = 64,
};

/* A line that calls a large library is the context of much that is unrelated. */
static bool share_blame(const inq_trace *trace, const suspect *a, const suspect *b) {
    bool is_same_class = suspect_payload(a)->class_name == suspect_payload(b)->class_name;
    bool is_same_store = a->stored_site == b->stored_site ||
                         (a->stored_by && inq_trace_site(trace, a->stored_site)->method ==
                                              inq_trace_site(trace, b->stored_site)->method);
    return a->stored_by == b->stored_by &&
           ((a->stored_by && is_same_class) || (is_same_store && !b->is_explained));
}

/* One line that stores several cohorts is one leak. */
static void merge_by_blame(const inq_trace *trace, GPtrArray *suspects) {
    for (guint i = 0; i < suspects->len; i++) {
        for (guint j = suspects->len; j-- > i + 1;) {
            if (share_blame(trace, suspects->pdata[i], suspects->pdata[j])) {
                suspect_absorb(suspects->pdata[i], suspects->pdata[j]);
                g_ptr_array_remove_index(suspects, j);
            }
        }
    }
    suspects_sort(suspects);
}

static bool is_slight(const suspect *each) {
    return suspect_weight(each) < LEAST_PART;
}

/* Of its constants, and of what it builds lazily, the JDK has only so many. */
static bool is_jdk_table(const suspect *each) {
    bool is_only_heap = suspect_weight(each) == each->bytes;
    return !suspect_payload(each)->site ||
           (each->entries < FEWEST_JDK_ENTRIES && !each->cohort->is_one_array && is_only_heap);
}

/* The less that the application has to do with a suspect, the more it must weigh. */
static uint64_t least_weight(const suspect *each) {
    const payload *what = suspect_payload(each);
    if (what->is_application && what->objects >= FEWEST_OWN_OBJECTS)
        return 0;
    bool is_made_by_application = what->site && what->site == what->context;
    if (is_made_by_application || !each->is_held_by_jdk)
        return each->stored_by ? LEAST_BYTES : LEAST_BYTES_OF_OTHERS;
    if (is_jdk_table(each))
        return UINT64_MAX;
    return each->nanos < BURST_NANOS ? LEAST_BYTES_OF_BURST : LEAST_BYTES_OF_OTHERS;
}

static bool is_innocent(const suspect *each) {
    return each->is_explained || each->has_stopped || suspect_weight(each) < least_weight(each);
}

static void drop(GPtrArray *suspects, bool (*is_dropped)(const suspect *each)) {
    for (guint i = suspects->len; i-- > 0;) {
        if (i >= MOST_SUSPECTS || is_dropped(suspects->pdata[i]))
            g_ptr_array_remove_index(suspects, i);
    }
}

/* Whether the whole heap grew during the second half of the suspect's growth. */
static bool heap_grew_too(const occupancy *live, const stages *axis, const suspect *each,
                          int examined) {
    const size_t *ticks = axis->first_tick;
    int middle = (each->cohort->growth.from + examined) / 2;
    uint64_t least = UINT64_MAX;
    for (size_t tick = ticks[middle]; tick <= ticks[(middle + examined) / 2]; tick++)
        least = MIN(least, live->levels[tick].bytes);
    return live->levels[ticks[examined]].bytes > least;
}

/* Growth that is let go at the end may be a leak that a clean shutdown hides, or a job's own data:
 * a database's rows, a compiler's symbols. The second sort is in use, takes other data's place,
 * or never leaves the call that made it.
 */
static void find_working_data(const occupancy *live, const stages *axis, const GPtrArray *suspects,
                              int examined) {
    for (guint i = 0; i < suspects->len; i++) {
        suspect *each = suspects->pdata[i];
        bool is_used = each->is_one_calls_own;
        for (guint j = 0; j < suspects->len; j++) {
            const suspect *other = suspects->pdata[j];
            is_used |= other->is_in_use &&
                       (i == j || (each->stored_by && other->stored_by == each->stored_by));
        }
        each->is_working_data = each->cohort->growth.is_released &&
                                (is_used || !heap_grew_too(live, axis, each, examined));
    }
}

/* A leak comes from a line or two, but a job builds its data at many, and the trace shows the use
 * of only some: it has no reads. */
static void widen_working_data(const GPtrArray *suspects) {
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    bool is_used = false;
    for (guint i = 0; i < suspects->len; i++) {
        const suspect *each = suspects->pdata[i];
        is_used |= each->is_working_data; /* a small part shows the use as well as a large one */
        if (each->cohort->growth.is_released && !is_innocent(each))
            g_hash_table_add(lines, GUINT_TO_POINTER(each->stored_by));
    }
    if (!is_used || g_hash_table_size(lines) < FEWEST_LINES_OF_JOB)
        return;
    for (guint i = 0; i < suspects->len; i++) {
        suspect *each = suspects->pdata[i];
        each->is_working_data = each->cohort->growth.is_released;
    }
}

/* A program that fills a table and then leaks briefly has both in its last stages. */
static void demote_preludes(GPtrArray *suspects) {
    for (guint i = 0; i < suspects->len; i++) {
        suspect *each = suspects->pdata[i];
        for (guint j = 0; j < suspects->len; j++) {
            const suspect *other = suspects->pdata[j];
            each->is_prelude |= !other->is_working_data &&
                                each->cohort->growth.to <= other->cohort->growth.from + 2;
        }
    }
    suspects_sort(suspects);
}

void suspects_drop_slight(GPtrArray *suspects) {
    drop(suspects, is_slight);
}

void suspects_sift(GPtrArray *suspects, const cohorts *known, const occupancy *live, int examined) {
    merge_by_blame(known->trace, suspects);
    find_working_data(live, &known->stages, suspects, examined);
    widen_working_data(suspects);
    drop(suspects, is_innocent);
    demote_preludes(suspects);
}
