/* Which step of one build is which of the other, though they ran in different directories. */
#ifndef INQUEST_BISECT_FLAGS_PAIRS_H
#define INQUEST_BISECT_FLAGS_PAIRS_H

#include "bisect/flags/paths.h"
#include "bisect/flags/reader.h"

/* One is NULL if only the other build has the step. */
typedef struct step_pair {
    const log_step *good, *bad;
} step_pair;

typedef struct log_pairs {
    GArray *compiles, *links; /* of step_pair */
    root_pairs *roots;        /* of sources and of what is built */
} log_pairs;

log_pairs log_pairs_of(const build_log *good, const build_log *bad);
void log_pairs_clear(log_pairs *self);

#endif
