/* A core file's part in a crash report: the real fault, and every thread's stack. */
#ifndef INQUEST_CRASH_CORE_CORE_H
#define INQUEST_CRASH_CORE_CORE_H

#include "report/report.h"

struct crash_log;
typedef struct core core;

/* NULL, with an error, if the file is not a core that can be read. `root`, or NULL, is a directory
 * with a copy of the crashed machine's or container's files (--sysroot DIR). */
core *core_open(const char *path, const char *root, GError **error);
void core_close(core *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(core, core_close)

/* Whether the log is of the same death, for choosing among several. */
bool core_belongs_to(core *self, const struct crash_log *log);

/* Adds findings, tables and notes; in JSON, `core`. `log` may be NULL. If it is another
 * process's, the report says so and takes nothing from it. */
void core_report(core *self, const struct crash_log *log, report *out);

#endif
