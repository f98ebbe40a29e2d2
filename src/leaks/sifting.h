/* Which suspects are worth a user's time, and in what order. */
#ifndef INQUEST_LEAKS_SIFTING_H
#define INQUEST_LEAKS_SIFTING_H

#include "heap/occupancy.h"
#include "leaks/suspects.h"

/* Before the blame: leaves those that could be a fair part of a leak. */
void suspects_drop_slight(GPtrArray *suspects);
/* After it. `examined` is the stage at whose start they were found. */
void suspects_sift(GPtrArray *suspects, const cohorts *known, const occupancy *live, int examined);

#endif
