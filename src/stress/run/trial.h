/* A run with all that `inquest stress` asks of it, beyond runner.h. */
#ifndef INQUEST_STRESS_RUN_TRIAL_H
#define INQUEST_STRESS_RUN_TRIAL_H

#include "stress/run/runner.h"
#include "stress/sites/survey.h"
#include "stress/watchdog/watchdog.h"

#include <signal.h>

/* What makes a traced run worthless. */
typedef enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_FORBIDDEN,  /* to use ptrace */
    OBSTACLE_OWN_PTRACE, /* a process can have only one tracer */
    OBSTACLE_PRIVILEGES, /* a traced program gains none by set-user-ID */
    OBSTACLE_UNKNOWN,    /* it fails whenever it is traced */
} obstacle;

typedef struct stall_effect {
    uint32_t hits, holds; /* hits are counted only until the last hold */
    bool has_waited;      /* for another hold to end, and so may have missed some */
} stall_effect;

typedef struct trial {
    bool is_traced;
    stall_plan stalls;
    survey *survey; /* to fill in, or NULL */
    modules *known;
    const cpu_set_t *cpus; /* or NULL, for those of the latest run */
    double timeout_seconds;
    bool is_length_unknown; /* then output shows that the run is alive, and extends the timeout */
    const volatile sig_atomic_t *cancel; /* or NULL */
    watchdog *watchdog;                  /* or NULL */
    /* Whether to gather the full evidence of a failure. */
    bool (*is_new)(void *context, const char *signature);
    void *context;

    /* What came of it. */
    run_result result;
    watchdog_scene *scene; /* or NULL */
    bool is_collected, is_cancelled, has_timed_out, has_leak_check;
    obstacle obstacle;
    int fatal_signal;    /* of any process of the run */
    bool has_hit_trap;   /* of ours */
    bool survived_trap;  /* of its own */
    double own_seconds;  /* without stalls */
    double lost_seconds; /* to our own work and to stalls, before any crash */
    stall_effect effects[MAX_STALLS];
} trial;

/* The setup's timeout and stalls give way to the trial's. */
bool runner_try(runner *self, trial *attempt, GError **error);

void trial_clear(trial *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trial, trial_clear)

/* A copy of the environment, or of ours if it is NULL, in which LeakSanitizer is off. */
GStrv trial_environment(const char *const *environment);

#endif
