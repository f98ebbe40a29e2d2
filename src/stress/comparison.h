/* Whether a change fixed a failure or only hid it. Either command may be the changed one. */
#ifndef INQUEST_STRESS_COMPARISON_H
#define INQUEST_STRESS_COMPARISON_H

#include "stress/subject.h"

typedef enum verdict_kind {
    COMPARED_UNDECIDED,
    COMPARED_FIXED,
    COMPARED_HIDDEN,
    COMPARED_NOT_FIXED,
} verdict_kind;

typedef struct comparison {
    verdict_kind verdict;
    const subject *worse, *better;
    double chance;   /* of so great a difference between commands that are alike */
    const char *gap; /* if it is undecided, a sentence on what is missing */
} comparison;

comparison comparison_of(const subject *one, const subject *other);
bool comparison_is_settled(const subject *one, const subject *other);

/* Has `learner` try what brings the failure in `teacher`, though the lines have moved. */
void comparison_share(subject *learner, const subject *teacher);

#endif
