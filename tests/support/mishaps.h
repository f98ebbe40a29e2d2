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

#endif
