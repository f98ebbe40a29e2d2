/* The options that the crashed JVM ran with. They may hold secrets, so nothing here returns their
 * values: only whether one is set, and numbers. */
#ifndef INQUEST_CRASH_OPTIONS_H
#define INQUEST_CRASH_OPTIONS_H

#include "crash/log.h"

/* The line that lists them. Never quote it. */
crash_line crash_options_line(const crash_log *log);

/* Whether one starts with this. */
bool crash_has_option(const crash_log *log, const char *start);
/* Whether -XX:+name is given, and no later -XX:-name. */
bool crash_flag_is_on(const crash_log *log, const char *name);

/* The size or number in the last option that starts with this, such as "-Xmx". */
crash_figure crash_option_size(const crash_log *log, const char *start);
/* The most that the heap could have grown to. */
crash_figure crash_max_heap(const crash_log *log);

/* `inquest bisect jvm` on the crashed JVM's command, with its switches, sizes and main class, and
 * dots for all else. `log` may be NULL. The caller frees it. */
char *crash_bisect_command(const crash_log *log);

#endif
