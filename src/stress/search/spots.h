/* The places that a search may stall, and random stalls for them. */
#ifndef INQUEST_STRESS_SEARCH_SPOTS_H
#define INQUEST_STRESS_SEARCH_SPOTS_H

#include "stress/run/trial.h"
#include "stress/statistics.h"

/* A site, or the start or end of a system call. */
typedef struct spot {
    site *place;  /* NULL for a system call */
    stall name;   /* by address */
    pid_t thread; /* which came here first */
    double order; /* in which it did */
    bool is_concurrent, is_early;
    uint32_t most_hits;    /* in one run */
    bool is_counted;       /* some run has counted all its hits */
    uint32_t tries;        /* by random plans */
    failure_rate explored; /* of those, the runs in which it held a thread */
} spot;

/* Stalls, each with its spot. */
typedef struct probe {
    stall_plan plan;
    spot *spots[MAX_STALLS];
    unsigned cpus;         /* how many the run gets, or 0 for all */
    struct recipe *recipe; /* which this repeats; NULL if it is random */
} probe;

typedef struct spots {
    GPtrArray *all;
    GHashTable *by_key;
    GPtrArray *own, *lesser, *calls; /* those in use; `lesser` sites get fewer tries */
    bool has_jit, avoids_traps;
    double run_seconds;
    GRand *random;
} spots;

spots *spots_new(void);
void spots_free(spots *self);

void spots_add_survey(spots *self, const survey *found);
/* A new set, for the next survey to leave out. */
GHashTable *spots_known_sites(const spots *self);
/* Call after a change to `avoids_traps`. */
void spots_sort_out(spots *self);
unsigned spots_site_count(const spots *self);

/* Of those, how many have held a thread. */
unsigned spots_held_count(const spots *self);

/* A random number below the limit, or 0. */
uint32_t spots_draw(spots *self, uint32_t limit);

/* There must be some. */
void spots_plan_randomly(spots *self, probe *planned);
void spots_add_random_stall(spots *self, probe *planned);
stall spots_random_stall(spots *self, const spot *at);
/* The same settings, at another spot. */
stall spot_stall_like(const spot *at, const stall *model);

void spots_learn_hits(const probe *planned, const trial *attempt);

/* The site that comes so many after this one, or before it, in its thread; or NULL. */
spot *spots_neighbour(const spots *self, const spot *from, int distance);

#endif
