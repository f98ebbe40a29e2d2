/* What a trace ends with, in terms that do not depend on its ids, so that two can be compared. */
#ifndef TESTS_SUPPORT_ENDING_H
#define TESTS_SUPPORT_ENDING_H

#include <stdbool.h>
#include <stdint.h>

/* A multiset: how many things, and the sum of their hashes. */
typedef struct bag {
    uint64_t count, sum;
} bag;

typedef struct ending {
    bag objects; /* each with its class, length, size, and allocating method */
    bag edges;   /* by field name or index */
    bag locals;  /* by thread and method, not by slot */
    bag roots;
    uint64_t stores;
} ending;

/* Aborts unless the trace is complete, and introduces each object before it names it. */
ending ending_of(const char *trace);
void assert_same_ending(ending expected, ending actual);

/* Exports a trace as text and imports that, with or without class.txt. Returns the new trace. */
const char *through_text(const char *trace, bool with_classes);

#endif
