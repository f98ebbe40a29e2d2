/* The line that attached a suspect's objects. */
#ifndef INQUEST_LEAKS_BLAME_H
#define INQUEST_LEAKS_BLAME_H

#include "leaks/suspects.h"

/* Reads the trace once more, and fills in the last members of each suspect. */
void suspects_blame(const GPtrArray *suspects, const cohorts *known, const live_heap *heap,
                    const root_paths *paths);

#endif
