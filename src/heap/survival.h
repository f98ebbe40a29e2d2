/* The survival curve: what share of new objects outlives each amount of further allocation. */
#ifndef INQUEST_HEAP_SURVIVAL_H
#define INQUEST_HEAP_SURVIVAL_H

#include "heap/occupancy.h"
#include "report/report.h"

enum {
    SURVIVAL_AGES = 65
};

/* By the number of bits in their age, which is the bytes allocated since their own. */
typedef struct survival {
    occupancy_level died[SURVIVAL_AGES];
    occupancy_level outlived_trace[SURVIVAL_AGES];
} survival;

static inline void survival_add(survival *curve, uint64_t age, uint64_t size, bool has_died) {
    int bits = age ? 64 - __builtin_clzll(age) : 0;
    occupancy_level *level = has_died ? &curve->died[bits] : &curve->outlived_trace[bits];
    *level = (occupancy_level){level->objects + 1, level->bytes + size};
}

void survival_report(const survival *curve, report *into);

#endif
