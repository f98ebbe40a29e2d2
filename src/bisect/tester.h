/* Runs the user's test, and puts its ending in a search's terms. */
#ifndef INQUEST_BISECT_TESTER_H
#define INQUEST_BISECT_TESTER_H

#include "bisect/trial.h"
#include "stress/runner.h"

typedef struct bisect_tester {
    /* For what a trial leaves open. Without a timeout, a run that takes far longer than any before
     * is stopped, and counts as a failure of another kind. */
    run_setup setup;

    double slowest_seconds;
    bool has_passed;
    unsigned unstalled_passes; /* in which no stall took effect */
} bisect_tester;

bisect_run tester_run(bisect_tester *self, const bisect_trial *trial);

#endif
