/* Plans that are repeated to learn how often they fail, and the lines that they blame. */
#ifndef INQUEST_STRESS_SEARCH_RECIPES_H
#define INQUEST_STRESS_SEARCH_RECIPES_H

#include "stress/search/spots.h"

enum {
    SCREENING_RUNS = 8,
    CONFIRMING_RUNS = 30,
};

typedef struct recipe {
    probe probe;
    bool is_whole_line; /* it stalls all the sites of its line */
    unsigned started;
    failure_rate all;
    failure_rate confirming; /* the runs after the screening, which had no part in choosing it */
    char *signature;         /* of its latest failure */
} recipe;

/* As people are to type it: by line, where there are lines. */
stall_plan recipe_plan(const recipe *self);
/* What to tell people of its rate. */
failure_rate recipe_rate(const recipe *self);

/* Its rate, less a little for all that makes it harder to read or to repeat. */
double recipe_value(const recipe *self);

typedef struct suspect {
    const spot *at;
    const recipe *best; /* NULL if all that is known is `at->explored` */
    bool is_strong;     /* it does about as well as any */
} suspect;

/* Of suspect: one for each line, likeliest first. */
GArray *recipes_rank(const GPtrArray *recipes);

#endif
