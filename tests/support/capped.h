/* Runs `inquest` under a cap on memory and CPU time, to show that it refuses or finishes cheaply.
 * A run that passes either cap dies, so its status is none of the program's own: 0, 1 or 2. */
#ifndef TESTS_SUPPORT_CAPPED_H
#define TESTS_SUPPORT_CAPPED_H

#include "support/run.h"

typedef struct caps {
    unsigned megabytes; /* of data, whether touched or not; mapped input files are free */
    unsigned cpu_seconds;
} caps;

#define MODEST_CAPS ((caps){.megabytes = 256, .cpu_seconds = 5})

/* The words to put before a command, which cap it and each of its children. */
words capping(caps limits);
#define run_capped(limits, ...)                                                                    \
    run_words(concat_words(capping(limits), WORDS(INQUEST, __VA_ARGS__)))

#endif
