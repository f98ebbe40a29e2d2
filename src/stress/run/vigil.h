/* Watches over one run: keeps its clock, tells when it hangs, and calls the watchdog. */
#ifndef INQUEST_STRESS_RUN_VIGIL_H
#define INQUEST_STRESS_RUN_VIGIL_H

#include "stress/run/keeper.h"
#include "stress/run/trial.h"

typedef struct vigil {
    trial *trial;
    keeper *keeper;
    watchdog_tree tree;
    int64_t spent; /* microseconds that count toward the timeout */
    size_t output_size;
    double last_output_seconds;
    bool is_hung;
} vigil;

/* How many microseconds to wait before the next check. */
int64_t vigil_patience(const vigil *self);

/* Counts a wait. If it took far longer than asked for, it was we who were stopped. */
void vigil_count(vigil *self, int64_t waited);

bool vigil_is_late(vigil *self);

/* Whether the run must be stopped. If it hangs, this takes its scene. Only one that `is_quiet` is
 * examined for threads that all wait. */
bool vigil_is_over(vigil *self, bool is_quiet);

/* Makes this the trial's scene, and gathers the evidence if it is new. It may be NULL. */
void vigil_keep_scene(trial *attempt, watchdog_scene *scene);

#endif
