/* Which traps and system calls of a traced run hold their thread, and for how long. */
#ifndef INQUEST_STRESS_TRACER_TRAPS_H
#define INQUEST_STRESS_TRACER_TRAPS_H

#include "stress/run/trial.h"
#include "stress/tracer/space.h"

typedef struct traps {
    trial *trial;
    int64_t elapsed;    /* since the run began; the caller keeps it up to date */
    GHashTable *counts; /* sites to their stall_effect: a line's sites count their hits apart */
    unsigned surveyed_calls;
    bool is_holding;  /* some thread; likewise kept up to date */
    bool has_company; /* there has been more than one thread or process */
} traps;

/* A process from one exec, or fork, to the next. */
typedef struct traced_process {
    pid_t pid;
    space *space;
    GHashTable *breakpoints; /* by address */
    bool is_scanned, has_forked, has_threads;
} traced_process;

traced_process *traced_process_new(pid_t pid);
void traced_process_free(traced_process *self);

/* What to do with the thread. */
typedef struct hold {
    uint32_t micros;
    uint64_t trap; /* if not 0: step over the instruction here, and then call traps_rearm() */
} hold;

/* These take a stopped thread of the process. */

/* After an exec. */
void traps_plant(traps *self, traced_process *process, pid_t thread);
/* When the process has started a thread, or else has forked or been forked. */
void traps_note_company(traps *self, traced_process *process, pid_t thread, bool is_thread);
/* False if the trap at this address is the program's own. Otherwise it has been lifted. */
bool traps_hit(traps *self, traced_process *process, pid_t thread, uint64_t address, hold *order);
hold traps_call(traps *self, traced_process *process, pid_t thread, stall_kind kind,
                uint64_t number);

/* Whether its memory was needed, and may not be read. */
bool traps_are_hidden(const traced_process *process);

void traps_rearm(traced_process *process, uint64_t address);

/* Once no thread is held: brings back the traps that have been waiting for that. */
void traps_end_wait(traced_process *process);

/* When the next stall with a starting time is due, or 0. Then plant again in each process. */
int64_t traps_next_start(const traps *self);
/* Whether threads must still stop at system calls. */
bool traps_need_calls(const traps *self);

#endif
