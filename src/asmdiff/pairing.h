/* Gives each function, table, and nameless or numbered variable its partner in the other build. */
#ifndef INQUEST_ASMDIFF_PAIRING_H
#define INQUEST_ASMDIFF_PAIRING_H

#include "asmdiff/place.h"

/* A name may have been an alias in one build, and have code of its own in the other. The partner of
 * that code has another partner. */
void pair_by_name(routines before, routines after);

/* Pairs what is left, wherever one of two has no name, and the variables that they use. */
void pair_nameless(routines before, routines after);

void pair_tables(routines before, routines after);

typedef enum pair_rule {
    PAIR_UNIQUE = 1,   /* only where each build has one with the key */
    PAIR_NAMELESS = 2, /* never two that both have names */
} pair_rule;

/* Pairs, in their order, those without a partner whose keys are equal. 0 is no key. */
void pair_by_key(routines before, routines after, uint64_t (*key_of)(const routine *each),
                 unsigned rules);

static inline bool pair_has_nameless(const routine *before, const routine *after) {
    return !before->name || !after->name;
}

static inline void pair_up(routine *before, routine *after) {
    before->partner = after;
    after->partner = before;
}

#endif
