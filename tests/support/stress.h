/* Running `inquest stress`, and reading what it says. */
#ifndef TESTS_SUPPORT_STRESS_H
#define TESTS_SUPPORT_STRESS_H

#include "support/run.h"

#include <stdbool.h>

#define QUIRKS BUILD_DIR "/tests/quirks/test-quirks"
#define QUIRKS_SOURCE SOURCE_DIR "/tests/quirks/quirks.c"
#define RACE(name) SOURCE_DIR "/bench/races/" name ".c"

/* The report, in JSON. `launcher` is what comes before "stress". The exit status must agree with
 * the count of failures. */
json_t *stress_through(words launcher, words arguments);
#define stress(...) stress_through(WORDS(INQUEST), WORDS(__VA_ARGS__))

/* Aborts, showing the report, unless some text in it has this part. */
void assert_says(json_t *report, const char *part);

/* Compiles with -O2 -g and these flags, and returns the program's path. */
const char *build_program(const char *source, words flags);
/* "file.c:12", for the first line of the source that has this part. */
const char *place_with(const char *source, const char *part);

/* If not, the current test is marked as skipped. */
bool require_breakpoints(void);

#endif
