/* What crashes at different places have in common. */
#include "crash/phase.h"
#include "crash/triage/patterns.h"

static bool is_fault(const crash_case *each) {
    switch (each->verdict->kind) {
    case VERDICT_native_memory:
    case VERDICT_java_out_of_memory:
    case VERDICT_requested_abort:
    case VERDICT_sent_signal:
    case VERDICT_unknown:
        return false;
    default:
        return true;
    }
}

guint crash_count_sites(const GPtrArray *crashes) {
    g_autoptr(GHashTable) sites = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < crashes->len; i++)
        g_hash_table_add(sites, (void *)((const crash_case *)crashes->pdata[i])->site);
    return g_hash_table_size(sites);
}

/* From the most telling to the least. */
enum {
    PHASE,
    MISALIGNED,
    LIBRARY,
    JDK,
    CPU,
    COLLECTOR,
    KIND_COUNT
};

static const struct {
    const char *name, *lead;
} kinds[] = {
    [PHASE] = {"phase", "came during "},      [MISALIGNED] = {"misaligned", "used "},
    [LIBRARY] = {"library", "had loaded "},   [JDK] = {"jdk", "ran on JDK "},
    [CPU] = {"cpu", "ran on the processor "}, [COLLECTOR] = {"collector", "ran with "},
};

static void tally(GHashTable *by_value, const char *value, const crash_case *each) {
    if (!value)
        return;
    GPtrArray *cases = g_hash_table_lookup(by_value, value);
    if (!cases)
        g_hash_table_insert(by_value, g_strdup(value), cases = g_ptr_array_new());
    g_ptr_array_add(cases, (void *)each);
}

static void tally_case(GHashTable **by_kind, const crash_case *each) {
    const char *collector = crash_collector_name(each->gc);
    g_autofree char *phase =
        each->phase ? g_strdup_printf("%s, in %s", each->phase, collector) : NULL;
    tally(by_kind[PHASE], phase, each);
    tally(by_kind[MISALIGNED], each->is_misaligned ? "a misaligned address" : NULL, each);
    for (guint i = 0; i < each->libraries->len; i++)
        tally(by_kind[LIBRARY], each->libraries->pdata[i], each);
    tally(by_kind[JDK], each->jdk_version, each);
    tally(by_kind[CPU], each->cpu, each);
    tally(by_kind[COLLECTOR], each->gc ? collector : NULL, each);
}

static void clear_trait(void *trait) {
    g_free(((crash_trait *)trait)->value);
}

/* Any two JVMs are likely to share their collector, so that comes last. The sort is stable, and
 * leaves the other kinds in their order. */
static int commoner_first(const void *a, const void *b) {
    const crash_trait *first = a, *second = b;
    int dullness = (first->kind == kinds[COLLECTOR].name) - (second->kind == kinds[COLLECTOR].name);
    if (dullness || first->crashes != second->crashes)
        return dullness ? dullness : (int)second->crashes - (int)first->crashes;
    return first->kind == second->kind ? strcmp(first->value, second->value) : 0;
}

GArray *crash_traits_of(const GPtrArray *crashes, guint *faults) {
    GHashTable *by_kind[KIND_COUNT];
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        by_kind[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                              (GDestroyNotify)g_ptr_array_unref);
    *faults = 0;
    for (guint i = 0; i < crashes->len; i++) {
        if (is_fault(crashes->pdata[i])) {
            tally_case(by_kind, crashes->pdata[i]);
            ++*faults;
        }
    }
    GArray *traits = g_array_new(FALSE, FALSE, sizeof(crash_trait));
    g_array_set_clear_func(traits, clear_trait);
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        GHashTableIter each;
        void *value, *cases;
        for (g_hash_table_iter_init(&each, by_kind[kind]);
             g_hash_table_iter_next(&each, &value, &cases);) {
            guint sites = crash_count_sites(cases);
            if (sites > 1)
                g_array_append_vals(traits,
                                    &(crash_trait){kinds[kind].name, g_strdup(value),
                                                   ((GPtrArray *)cases)->len, sites},
                                    1);
        }
        g_hash_table_unref(by_kind[kind]);
    }
    g_array_sort(traits, commoner_first);
    return traits;
}

char *crash_trait_words(const crash_trait *trait) {
    size_t kind = 0;
    while (kinds[kind].name != trait->kind)
        kind++;
    return g_strconcat(kinds[kind].lead, trait->value, NULL);
}
