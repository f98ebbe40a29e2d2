/* Follows one run through ptrace, with all its threads and children, and holds them as planned. */
#ifndef INQUEST_STRESS_TRACER_TRACER_H
#define INQUEST_STRESS_TRACER_TRACER_H

#include "stress/run/vigil.h"

/* The command's process waits at the keeper's gate. This returns when the run has ended or been
 * stopped, or with OBSTACLE_FORBIDDEN and the gate still shut. */
void tracer_follow(vigil *watch, pid_t command);

#endif
