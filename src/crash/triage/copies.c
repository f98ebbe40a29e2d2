/*
 * Which reports tell of the same death. One may have been saved twice, cut short, or printed both
 * on the console and in a file. Against that, a container that crashes as it starts does so again
 * and again with the same pid, at the same pc, and each of those counts.
 *
 * So the header must always match, and then the best that the report has: its time, or else its
 * thread's addresses. A bare header that could be any run's is taken for the console's copy of one
 * whole report at most. Fuller reports are looked at first, so that they are the originals.
 */
#include "crash/triage/case.h"

typedef struct register_of_deaths {
    GHashTable *by_key;
    GHashTable *unclaimed; /* header -> GQueue of reports whose console copy has not turned up */
} register_of_deaths;

/* The case that first had this key, which is taken over. */
static const crash_case *first_with(register_of_deaths *seen, char *key, const crash_case *each) {
    const crash_case *first = g_hash_table_lookup(seen->by_key, key);
    if (first)
        g_free(key);
    else
        g_hash_table_insert(seen->by_key, key, (void *)each);
    return first;
}

static const crash_case *original_of_report(register_of_deaths *seen, const crash_case *each) {
    const char *thread = each->thread ? each->thread : "";
    const crash_case *same_time =
        each->instant ? first_with(seen,
                                   g_strjoin("\n", each->header, each->instant,
                                             each->has_unique_header ? "" : thread, NULL),
                                   each)
                      : NULL;
    const crash_case *same_thread =
        same_time ? NULL : first_with(seen, g_strjoin("\n", each->header, thread, NULL), each);
    const crash_case *original = each->instant ? same_time : same_thread;
    if (original)
        return original;
    GQueue *unclaimed = g_hash_table_lookup(seen->unclaimed, each->console_header);
    if (!unclaimed)
        g_hash_table_insert(seen->unclaimed, (void *)each->console_header,
                            unclaimed = g_queue_new());
    g_queue_push_tail(unclaimed, (void *)each);
    if (each->has_unique_header)
        first_with(seen, g_strdup(each->header), each);
    return NULL;
}

static const crash_case *original_of_header(register_of_deaths *seen, const crash_case *each) {
    char *key = g_strdup_printf("%s\n%" G_GUINT64_FORMAT " %x", each->header, each->line,
                                each->opening_hash);
    const crash_case *twin = first_with(seen, key, each);
    if (!twin && each->has_unique_header) {
        twin = first_with(seen, g_strdup(each->header), each);
        /* Under an emulator even the pc is the same at each start. */
        if (twin && !each->has_own_pid && twin->is_header_only && crash_is(twin->file, each->file))
            twin = NULL;
    }
    GQueue *unclaimed = g_hash_table_lookup(seen->unclaimed, each->header);
    return twin ? twin : unclaimed ? g_queue_pop_head(unclaimed) : NULL;
}

static int fullness(const crash_case *each) {
    return !each->is_truncated * 4 + (each->instant != NULL) * 2 + (each->thread != NULL);
}

static int fuller_first(const void *a, const void *b) {
    return fullness(*(crash_case *const *)b) - fullness(*(crash_case *const *)a);
}

/* A part that names a JVM but no death, as `jcmd VM.info` prints, is no further crash in its file.
 */
static void mark_descriptions(GPtrArray *cases) {
    g_autoptr(GHashTable) by_file = g_hash_table_new(g_str_hash, g_str_equal);
    for (int wants_descriptions = 0; wants_descriptions <= 1; wants_descriptions++) {
        for (guint i = 0; i < cases->len; i++) {
            crash_case *each = cases->pdata[i];
            bool is_description =
                each->jdk_version && !each->error_kind && !each->frame_kind && !each->thread_type;
            if (is_description != wants_descriptions)
                continue;
            const crash_case *first = g_hash_table_lookup(by_file, each->file);
            if (!first)
                g_hash_table_insert(by_file, (void *)each->file, each);
            else if (is_description)
                each->original = first->original ? first->original : first;
        }
    }
}

void crash_mark_copies(GPtrArray *cases) {
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) unclaimed =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_queue_free);
    register_of_deaths seen = {by_key, unclaimed};
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, cases, NULL, NULL);
    g_ptr_array_sort(sorted, fuller_first);
    for (guint i = 0; i < sorted->len; i++) {
        crash_case *each = sorted->pdata[i];
        if (!each->error_kind)
            continue;
        const crash_case *original = each->instant || each->thread
                                         ? original_of_report(&seen, each)
                                         : original_of_header(&seen, each);
        each->original = original && original->original ? original->original : original;
    }
    mark_descriptions(cases);
}
