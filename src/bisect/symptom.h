/* Whether a failure is the one that is sought. */
#ifndef INQUEST_BISECT_SYMPTOM_H
#define INQUEST_BISECT_SYMPTOM_H

#include "bisect/trial.h"

/* `sought` holds the bad end's failures, as bisect_run. One of them must have ended in the same
 * manner, and have said much the same, numbers aside. If they do not say the same among themselves,
 * as with a corrupt heap, the manner alone decides. */
bool symptom_is_sought(const GArray *sought, const bisect_run *failure);

/* One that is unlike the first, or NULL. */
const bisect_run *symptom_odd_one(const GArray *sought);

/* "exit 1: expected 4". The caller frees it. */
char *symptom_text(const bisect_run *failure);

#endif
