/* Growing cohorts, sorted into those that something old collects and those that come with them. */
#ifndef INQUEST_LEAKS_SUSPECTS_H
#define INQUEST_LEAKS_SUSPECTS_H

#include "leaks/cohorts.h"
#include "snapshot/paths.h"

/* What stands for memory outside the heap. */
typedef enum resource {
    RESOURCE_THREAD,
    RESOURCE_DIRECT_BUFFER,
    RESOURCE_LOADER,
    RESOURCE_COUNT
} resource;

/* The topmost objects of one class in a suspect, apart from a collection's own parts. */
typedef struct payload {
    const char *class_name;
    bool is_application;
    uint64_t objects, bytes;
    inq_site_id site, context; /* where one of them was allocated */
} payload;

typedef struct suspect {
    const cohort *cohort; /* of its entries */
    GArray *samples;      /* of snapshot_node: some of the edges that attach it, the oldest first */
    GArray *probes;       /* some objects of all ages, to see whether they are in use */
    GArray *payloads;
    uint64_t entries, bytes;
    uint64_t nanos; /* for which its cohort grew */
    uint64_t resources[RESOURCE_COUNT];
    bool is_explained; /* its cohort grows only because other suspects do, or as others shrink */

    /* What suspects_blame() finds. */
    inq_site_id stored_site, stored_by;
    inq_site_id also_stored_by; /* for a good part of the same objects, or 0 */
    snapshot_node example;
    bool is_one_calls_own; /* a library made all that holds it, under the line that filled it */
    bool is_held_by_jdk;   /* by a static of one of its classes */
    bool is_in_use;        /* the program still passes its old objects around */
    bool has_stopped;      /* an array that is no longer being filled */

    bool is_working_data;
    bool is_prelude; /* it had stopped when another suspect began */
} suspect;

/* Of suspect, the largest first. `paths` are those of a snapshot of `heap`. */
GPtrArray *suspects_find(cohorts *known, const live_heap *heap, const root_paths *paths);

/* Adds all that `part` has to `whole`. */
void suspect_absorb(suspect *whole, const suspect *part);
/* Its bytes, and a guess at those outside the heap. */
uint64_t suspect_weight(const suspect *self);
void suspects_sort(GPtrArray *suspects);

/* The one to name it by. */
const payload *suspect_payload(const suspect *self);

#endif
