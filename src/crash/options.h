/* The options that the crashed JVM ran with. They may hold secrets, so nothing here returns their
 * values: only whether one is set, and numbers. */
#ifndef INQUEST_CRASH_OPTIONS_H
#define INQUEST_CRASH_OPTIONS_H

#include "crash/log.h"

/* Those that a verdict or a remark rests on, which a redacted copy must therefore keep. */
typedef struct crash_notable_option {
    const char *start; /* all of it, or up to its value */
    const char *risk;  /* if it makes crashes likelier */
    const char *gc;    /* if it picks a collector */
} crash_notable_option;

/* Ends with {0}. */
extern const crash_notable_option crash_notable_options[];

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

/* NULL if no option picks one. */
const char *crash_collector_asked_for(const crash_log *log);

/* Whether the log shows elsewhere that the JVM had this very switch or size. */
bool crash_confirms_option(const crash_log *log, const char *option);

#endif
