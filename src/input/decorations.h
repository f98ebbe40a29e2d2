/* What the JVM's unified logging puts before a line: `[2023-10-18T16:24:17.671+0800][2.950s][info]`
 * and so on, any or none of them. */
#ifndef INQUEST_INPUT_DECORATIONS_H
#define INQUEST_INPUT_DECORATIONS_H

#include "input/slice.h"

#include <stdint.h>

/* Takes them off the front of a line. */
slice decorations_take(slice *line);

/* Each of these is in nanoseconds, and negative if the decorations do not say. */

/* Since the JVM started. */
int64_t decorations_uptime(slice decorations);
/* Since 1970. */
int64_t decorations_date(slice decorations);
/* The best clock that they have. Only the uptime has a known origin. */
int64_t decorations_clock(slice decorations);

#endif
