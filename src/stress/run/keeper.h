/*
 * A small process that starts a command again and again, and clears up after each run. It is the
 * command's parent and adopts its orphans, so it finds even a daemon. It has a session of its own
 * and outlives us, so it clears up even if we are killed.
 */
#ifndef INQUEST_STRESS_RUN_KEEPER_H
#define INQUEST_STRESS_RUN_KEEPER_H

#include "stress/run/runner.h"

#include <sys/types.h>

typedef struct keeper keeper;

/* It takes a copy of the setup's command, input, directory, environment and CPUs. */
keeper *keeper_new(const run_setup *setup, GError **error);
void keeper_free(keeper *self);

/* For the runs that follow. */
void keeper_use_cpus(keeper *self, const cpu_set_t *cpus);

/* Returns the new process, or 0 if there is none. A `gated` one waits before it runs the command,
 * so that it can be traced. */
pid_t keeper_start(keeper *self, bool gated);
void keeper_open_gate(keeper *self);

/* Whether the run, with all that it started, has ended within this time. */
bool keeper_await(keeper *self, int64_t micros);
/* Kills all of the run. */
void keeper_stop(keeper *self);
/* Once for each start: waits for the end. False if the command could not be run. */
bool keeper_finish(keeper *self, int *wait_status, GError **error);

/* What the latest run has written so far, to either stream. A 0 follows the bytes. */
GBytes *keeper_output(const keeper *self);

size_t keeper_output_size(const keeper *self);

/* A path at which that can be read. The caller frees it. */
char *keeper_output_path(const keeper *self);

/* Of pid_t: the processes of the run, parents first. */
GArray *keeper_processes(const keeper *self);

#endif
