/* What log collectors, CI systems and build tools put before each line of a program's output. */
#ifndef INQUEST_INPUT_PREFIXES_H
#define INQUEST_INPUT_PREFIXES_H

#include "input/slice.h"

typedef struct prefixes {
    slice source, stream; /* who printed the line, as far as they say */
    bool is_partial;      /* the source's next line goes on where this one stops */
    bool is_from_syslog;  /* which writes a tab as #011 */
    bool doubts_syslog;   /* set by the caller: `elapsed time: ` is then no host and program */
} prefixes;

/* Takes them all off a line, and says whether there were any. A time with nothing after it counts
 * only if `expected`, since thread dumps start with one. */
bool prefixes_take(slice *line, bool expected, prefixes *found);

#endif
