#include "leaks/cohorts.h"

#include <string.h>

enum {
    FEWEST_OBJECTS = 8,
    SMALLEST_ARRAY = 1 << 18,
    MOST_ARRAYS = 64, /* one for each thread of a pool, say */
};

cohorts *cohorts_new(const inq_trace *trace, const timeline *line) {
    cohorts *self = g_new(cohorts, 1);
    uint32_t classes = inq_trace_limits(trace).classes;
    self->trace = trace;
    self->namesakes = g_new(inq_class_id, classes);
    self->all = tallies_new(sizeof(cohort));
    self->growing = g_ptr_array_new();
    stages_init(&self->stages, line);

    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (inq_class_id id = 0; id < classes; id++) {
        const char *name = inq_trace_class(trace, id)->name;
        char *key = g_strndup(name, strcspn(name, "/")); /* without a hidden class's address */
        inq_class_id first = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, key));
        self->namesakes[id] = first ? first : id;
        g_hash_table_insert(by_name, key, GUINT_TO_POINTER(self->namesakes[id]));
    }
    return self;
}

void cohorts_free(cohorts *self) {
    g_free(self->namesakes);
    tallies_free(self->all);
    g_ptr_array_unref(self->growing);
    g_free(self);
}

static cohort *cohort_of(cohorts *self, const live_object *object) {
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

static void judge(const cohorts *self, cohort *each) {
    for (int stage = 1; stage <= STAGE_COUNT; stage++) {
        each->objects[stage] += each->objects[stage - 1];
        each->bytes[stage] += each->bytes[stage - 1];
    }
    each->growth = trend_of_count(each->objects);
    if (each->growth.gain >= FEWEST_OBJECTS)
        return;
    each->growth = trend_of_capacity(each->bytes);
    each->is_one_array = inq_trace_class(self->trace, each->key.class_id)->element_size &&
                         each->growth.gain >= SMALLEST_ARRAY &&
                         each->objects[each->growth.to] <= MOST_ARRAYS;
    if (!each->is_one_array)
        each->growth = (trend){0};
}

void cohorts_finish(cohorts *self, const live_heap *heap, const root_paths *paths) {
    for (snapshot_node node = 1; node < paths->heap->node_limit; node++) {
        const live_object *object = &heap->objects[paths->heap->refs[node]];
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
