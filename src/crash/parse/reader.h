/* Finds the crash reports in a file: an hs_err file has one, and a console log any number. */
#ifndef INQUEST_CRASH_PARSE_READER_H
#define INQUEST_CRASH_PARSE_READER_H

#include "crash/log.h"
#include "input/input.h"

/* Reads to the end or to a problem, and gives each log to `take`, which then owns it. Returns how
 * many there were. */
unsigned crash_read(input *in, void (*take)(crash_log *log, void *context), void *context);

#endif
