/* Programs that hang and crash on request, and what is said of them. */
#ifndef TESTS_SUPPORT_MISHAPS_H
#define TESTS_SUPPORT_MISHAPS_H

#include "support/run.h"

#define MISHAPS BUILD_DIR "/tests/mishaps/test-mishaps"

/* The number of the first line of the file that has this text. */
unsigned line_with(const char *path, const char *text);
/* `function (mishaps.c:12)`, for the line with this comment. */
const char *mishap_place(const char *function, const char *comment);
/* With one space for each run of spaces and line ends. */
const char *unwrapped(const char *text);

/* The report of `inquest stress --json`, which must end with this status. `prefix` is a command to
 * run it under, or NULL. Its logs go to a scratch directory. */
json_t *stress_json(words prefix, words arguments, int status);
/* The one finding about failed runs. Aborts if there are more or none. */
json_t *only_failure(const json_t *report);
/* A prefix that drops all of root's rights but that of reading files. NULL if we are not root. */
words as_ordinary_user(void);

#endif
