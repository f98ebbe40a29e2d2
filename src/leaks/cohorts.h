/* Objects of one class that were allocated by one line and first stored by one, stage by stage. */
#ifndef INQUEST_LEAKS_COHORTS_H
#define INQUEST_LEAKS_COHORTS_H

#include "heap/tallies.h"
#include "leaks/trend.h"
#include "snapshot/paths.h"

typedef struct cohort {
    tally_key key;
    /* Alive at the start of each stage. Until cohorts_finish(), the changes from the one before. */
    int64_t objects[STAGE_COUNT + 1], bytes[STAGE_COUNT + 1];
    trend growth;
    bool is_one_array; /* which grows, where the others grow in number */
} cohort;

typedef struct cohorts {
    const inq_trace *trace;
    stages stages;
    inq_class_id *namesakes; /* for each class, the first of its name, in whatever loader */
    tallies *all;
    GPtrArray *growing;
} cohorts;

cohorts *cohorts_new(inq_trace *trace, const timeline *line);
void cohorts_free(cohorts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cohorts, cohorts_free)

void cohorts_add_life(cohorts *self, const live_object *object, int first_stage, int last_stage);

static inline void cohorts_add_death(cohorts *self, const live_object *object, uint64_t died) {
    int first = stage_of_event(&self->stages, object->born);
    int last = stage_of_event(&self->stages, died);
    if (first < last)
        cohorts_add_life(self, object, first, last);
}

/* Takes the objects that are alive at the end, and finds the cohorts that grow. What only a soft
 * reference holds by then counts as let go, and what is on a PATH_WEAK as never kept. */
void cohorts_finish(cohorts *self, const live_heap *heap, const root_paths *paths);

cohort *cohort_of(cohorts *self, const live_object *object);
/* The same, but only if the object is a part of its growth. */
const cohort *cohorts_growing_by(cohorts *self, const live_object *object);

#endif
