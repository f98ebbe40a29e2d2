/* The commands and their options, as the program's own help gives them. */
#ifndef TESTS_SUPPORT_COMMANDS_H
#define TESTS_SUPPORT_COMMANDS_H

#include "support/run.h"

/* "record", "bisect jvm" and so on. */
words command_names(void);
/* "--output" and so on. */
words command_options(const char *name);

/* The first group of each match, where ^ is the start of any line. */
words all_matches(const char *pattern, const char *text);

#endif
