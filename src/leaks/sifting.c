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

static bool is_innocent(const suspect *each) {
    if (each->is_explained || each->has_stopped)
        return true;
    const payload *what = suspect_payload(each);
    if (what->is_application && what->objects >= FEWEST_OWN_OBJECTS)
        return false;
    if (each->is_held_by_jdk && !what->site) /* constants, of which there are only so many */
        return true;
    bool is_jdks_own = each->is_held_by_jdk && what->site != what->context;
    if (is_jdks_own && each->entries < FEWEST_JDK_ENTRIES && !each->cohort->is_one_array &&
        suspect_weight(each) == each->bytes)
        return true;
    if (is_jdks_own && each->nanos < BURST_NANOS)
        return suspect_weight(each) < LEAST_BYTES_OF_BURST;
    return suspect_weight(each) <
           (each->stored_by && !is_jdks_own ? LEAST_BYTES : LEAST_BYTES_OF_OTHERS);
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
    drop(suspects, is_innocent);
    demote_preludes(suspects);
}
