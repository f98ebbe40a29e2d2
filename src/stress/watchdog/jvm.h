/* What a JVM says of itself: its thread dump at a hang, and its hs_err log after a crash. */
#ifndef INQUEST_STRESS_WATCHDOG_JVM_H
#define INQUEST_STRESS_WATCHDOG_JVM_H

#include "stress/watchdog/watchdog.h"

/* The thread dumps of a run's JVMs. */
typedef struct jvm_dump jvm_dump;

jvm_dump *jvm_dump_new(void);
/* We must not have stopped the process. False, with no error, if it is no HotSpot JVM. */
bool jvm_dump_add(jvm_dump *self, pid_t process, const watchdog_tree *tree, GError **error);
void jvm_dump_free(jvm_dump *self);
/* The rest need at least one dump. */
char *jvm_dump_signature(const jvm_dump *self, bool *has_cycle);
bool jvm_dump_save(jvm_dump *self, const char *path, GError **error);
void jvm_dump_report(jvm_dump *self, report_finding *finding);

/* The logs that scenes have now, since one may be met twice: at the JVM's last signal, and in the
 * output. Threads may share it. */
typedef struct crash_logs crash_logs;

crash_logs *crash_logs_new(void);
void crash_logs_free(crash_logs *self);

typedef struct jvm_crash jvm_crash;

/* Both give NULL if no JVM has crashed there, or if another jvm_crash has its log. */
jvm_crash *jvm_crash_of_process(crash_logs *logs, pid_t process);
jvm_crash *jvm_crash_in_output(crash_logs *logs, const char *output_path);
void jvm_crash_free(jvm_crash *self);
char *jvm_crash_signature(const jvm_crash *self);
/* Reads the log, so that it can be saved. Saving moves it, and freeing removes it unless a report
 * has named it. */
void jvm_crash_keep(jvm_crash *self);
bool jvm_crash_save(jvm_crash *self, const char *path, GError **error);
void jvm_crash_report(jvm_crash *self, report_finding *finding);

#endif
