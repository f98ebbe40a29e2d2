/* What may be shown of the crashed JVM's command line. `...` stands for what may not. */
#ifndef INQUEST_CRASH_PUBLIC_OPTIONS_H
#define INQUEST_CRASH_PUBLIC_OPTIONS_H

#include "crash/log.h"

/* A word for each of the log's: `-Xmx1g`, `-javaagent:...` or `...`. The caller frees them. */
GStrv crash_public_options(const crash_log *log);

/* `inquest bisect jvm` on that command, with its switches, sizes and main class. `log` may be NULL.
 * The caller frees it. */
char *crash_bisect_command(const crash_log *log);

#endif
