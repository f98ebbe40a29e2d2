/* What several crashes say together. Lists hold crash_case, and a copy of a report is in none. */
#ifndef INQUEST_CRASH_TRIAGE_PATTERNS_H
#define INQUEST_CRASH_TRIAGE_PATTERNS_H

#include "crash/triage/case.h"

typedef struct crash_group {
    GPtrArray *cases;
    verdict *joint; /* for crashes at different places that have one cause; else NULL */
} crash_group;

/* Of crash_group, the largest first. Each crash is in one: with those of its signature, or with the
 * others that point to a damaged heap. */
GPtrArray *crash_groups_of(const GPtrArray *crashes);

/* Something that crashes at different places have in common. */
typedef struct crash_trait {
    const char *kind; /* collector, phase, cpu, jdk, library, misaligned */
    char *value;
    guint crashes, sites;
} crash_trait;

/* Of crash_trait, the commonest first. It counts only faults: not shortages, nor stops on request.
 * `faults` gets how many those were. */
GArray *crash_traits_of(const GPtrArray *crashes, guint *faults);
/* To follow "All 3": "ran on JDK 17.0.2+8". The caller frees it. */
char *crash_trait_words(const crash_trait *trait);

guint crash_count_sites(const GPtrArray *crashes);

#endif
