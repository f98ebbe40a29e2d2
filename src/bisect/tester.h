/* Runs the user's test, and puts its ending in a search's terms. */
#ifndef INQUEST_BISECT_TESTER_H
#define INQUEST_BISECT_TESTER_H

#include "bisect/trial.h"
#include "stress/run/runner.h"

typedef struct bisect_tester {
    /* For what a trial leaves open. Without a timeout, a run that takes far longer than any before
     * is stopped, and counts as a failure of another kind. */
    run_setup setup;
    /* Optional: lines that the search itself makes the command print, and which tell no failure
     * from another. */
    GRegex *chatter;
    /* Optional: output which means that the trial could not start, unless the first to fail has it.
     */
    GRegex *refusal;

    double slowest_seconds;
    bool has_passed, has_failed;
    unsigned unstalled_passes; /* in which no stall took effect */
} bisect_tester;

bisect_run tester_run(bisect_tester *self, const bisect_trial *trial);

#endif
