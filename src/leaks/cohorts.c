#include "leaks/cohorts.h"

enum {
    FEWEST_OBJECTS = 8,
    FEWEST_GENERATED = 24, /* classes that differ only in a number; people write up to Tuple22 */
    SMALLEST_ARRAY = 1 << 18,
    MOST_ARRAYS = 64, /* one for each thread of a pool, say */
};

/* Without a hidden class's address, and on request without serial numbers, as in
 * jdk.proxy3.$Proxy12. Those of A$1 and A$2 tell different source apart, and stay. */
static const char *stem_of(const char *name, bool drops_serials) {
    g_autoptr(GString) stem = g_string_new(NULL);
    for (; *name && *name != '/'; name++) {
        if (!drops_serials || !g_ascii_isdigit(*name) || !stem->len ||
            !g_ascii_isalpha(stem->str[stem->len - 1]))
            g_string_append_c(stem, *name);
    }
    return g_intern_string(stem->str);
}

static inq_class_id *find_namesakes(const inq_trace *trace) {
    uint32_t classes = inq_trace_limits(trace).classes;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (inq_class_id id = 0; id < classes; id++) {
        void *stem = (void *)stem_of(inq_trace_class(trace, id)->name, true);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stem));
        g_hash_table_insert(counts, stem, GUINT_TO_POINTER(count + 1));
    }
    inq_class_id *namesakes = g_new(inq_class_id, classes);
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (inq_class_id id = 0; id < classes; id++) {
        const char *name = inq_trace_class(trace, id)->name;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stem_of(name, true)));
        void *stem = (void *)stem_of(name, count >= FEWEST_GENERATED);
        inq_class_id first = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, stem));
        namesakes[id] = first ? first : id;
        g_hash_table_insert(firsts, stem, GUINT_TO_POINTER(namesakes[id]));
    }
    return namesakes;
}

cohorts *cohorts_new(inq_trace *trace, const timeline *line) {
    cohorts *self = g_new(cohorts, 1);
    self->trace = trace;
    self->namesakes = find_namesakes(trace);
    self->all = tallies_new(sizeof(cohort));
    self->growing = g_ptr_array_new();
    stages_init(&self->stages, trace, line);
    return self;
}

void cohorts_free(cohorts *self) {
    g_free(self->namesakes);
    tallies_free(self->all);
    g_ptr_array_unref(self->growing);
    g_free(self);
}

cohort *cohort_of(cohorts *self, const live_object *object) {
    return tallies_at(self->all, (tally_key){object->site, object->context, object->first_stored,
                                             self->namesakes[object->class_id]});
}

/* Classes are loaded lazily all through a run. What holds their loader is the leak, if any is. */
void cohorts_add_life(cohorts *self, const live_object *object, int first_stage, int last_stage) {
    if (object->is_mirror)
        return;
    cohort *own = cohort_of(self, object);
    own->objects[first_stage + 1]++;
    own->bytes[first_stage + 1] += (int64_t)object->size;
    if (last_stage < STAGE_COUNT) {
        own->objects[last_stage + 1]--;
        own->bytes[last_stage + 1] -= (int64_t)object->size;
    }
}

/* Idleness takes up no stages, so a table that is followed by little else fills most of them. */
static trend unless_built_at_once(const stages *axis, const int64_t *amounts, trend growth) {
    static const uint64_t second = 1000000000;
    int from = growth.from, to = growth.to;
    if (from > STAGE_COUNT / 2)
        return growth;
    while (from < to && amounts[from + 1] < amounts[growth.from] + growth.gain / 16)
        from++;
    while (from < to && amounts[to - 1] > amounts[growth.to] - growth.gain / 16)
        to--;
    uint64_t start = stage_nanos(axis, from), end = stage_nanos(axis, MIN(to, STAGE_COUNT - 1));
    bool rests = axis->last_nanos > end + MAX(3 * (end - start), second / 2);
    return end - start < second && rests ? (trend){0} : growth;
}

static void judge(const cohorts *self, cohort *each) {
    for (int stage = 1; stage <= STAGE_COUNT; stage++) {
        each->objects[stage] += each->objects[stage - 1];
        each->bytes[stage] += each->bytes[stage - 1];
    }
    each->growth =
        unless_built_at_once(&self->stages, each->objects, trend_of_count(each->objects));
    if (each->growth.gain >= FEWEST_OBJECTS)
        return;
    each->growth = unless_built_at_once(&self->stages, each->bytes, trend_of_capacity(each->bytes));
    each->is_one_array = inq_trace_class(self->trace, each->key.class_id)->element_size &&
                         each->growth.gain >= SMALLEST_ARRAY &&
                         each->objects[each->growth.to] <= MOST_ARRAYS;
    if (!each->is_one_array)
        each->growth = (trend){0};
}

void cohorts_finish(cohorts *self, const live_heap *heap, const root_paths *paths) {
    for (snapshot_node node = 1; node < paths->heap->node_limit; node++) {
        const live_object *object = &heap->objects[paths->heap->refs[node]];
        if (paths->sort[node] != PATH_WEAK)
            cohorts_add_life(self, object, stage_of_event(&self->stages, object->born),
                             STAGE_COUNT - (paths->sort[node] == PATH_SOFT));
    }
    for (guint i = 0; i < self->all->records->len; i++) {
        cohort *each = self->all->records->pdata[i];
        judge(self, each);
        if (each->growth.gain)
            g_ptr_array_add(self->growing, each);
    }
}

const cohort *cohorts_growing_by(cohorts *self, const live_object *object) {
    const cohort *own = object->is_mirror ? NULL : cohort_of(self, object);
    return own && own->growth.gain &&
                   stage_of_event(&self->stages, object->born) >= own->growth.from
               ? own
               : NULL;
}
