/* Chooses the stalls of each run, so as to find a failure, its line, and a way to repeat it. */
#ifndef INQUEST_STRESS_SEARCH_SEARCH_H
#define INQUEST_STRESS_SEARCH_SEARCH_H

#include "stress/search/recipes.h"

typedef struct search {
    spots *spots;
    failure_rate explored; /* by random plans */
    failure_rate control;  /* of runs without stalls; the caller keeps it up to date */
    GHashTable *recipes;   /* by their text */
    GPtrArray *open;       /* those that are being screened */
    GPtrArray *failing;    /* those that have failed */
    GArray *leads;         /* of probe: the latest random plans that failed */
    unsigned variations;   /* tried at random since the best recipe last improved */
    double best_value;
    bool is_settled; /* more runs would add little */
} search;

search *search_new(void);
void search_free(search *self);

bool search_has_spots(const search *self);

/* `cpus` is for a random plan; a recipe has its own. With little time left, this only confirms. */
void search_next(search *self, unsigned cpus, bool is_nearly_over, probe *planned);
void search_plan_randomly(search *self, unsigned cpus, probe *planned);
void search_learn(search *self, const probe *planned, const trial *attempt);

/* Tries what has worked in another build, all over the function of the same name. */
void search_borrow(search *self, const recipe *model);

/* Of suspect, likeliest first. */
GArray *search_suspects(const search *self);
/* The surest way to bring the failure with this signature, or any if that is NULL. Or NULL. */
const recipe *search_best(const search *self, const char *signature);

#endif
