/* What a JVM says of itself: its thread dump at a hang, and its hs_err log after a crash. */
#ifndef INQUEST_STRESS_WATCHDOG_JVM_H
#define INQUEST_STRESS_WATCHDOG_JVM_H

#include "stress/watchdog.h"

typedef struct jvm_dump jvm_dump;

/* NULL if the process is no HotSpot JVM, or gives no dump. It must not have been stopped by us. */
jvm_dump *jvm_dump_take(pid_t process, const watchdog_tree *tree);
void jvm_dump_free(jvm_dump *self);
char *jvm_dump_signature(const jvm_dump *self);
bool jvm_dump_save(jvm_dump *self, const char *path, GError **error);
void jvm_dump_report(jvm_dump *self, report_finding *finding);

/* The logs that a watchdog's runs have left. It removes those that nobody wants, a little later,
 * since a log may be met twice: at the JVM's last signal, and in the output. Thread-safe. */
typedef struct crash_logs crash_logs;

crash_logs *crash_logs_new(void);
void crash_logs_free(crash_logs *self);

typedef struct jvm_crash jvm_crash;

/* Both give NULL if no JVM has crashed there. */
jvm_crash *jvm_crash_of_process(crash_logs *logs, pid_t process);
jvm_crash *jvm_crash_in_output(crash_logs *logs, const char *output_path);
void jvm_crash_free(jvm_crash *self);
char *jvm_crash_signature(const jvm_crash *self);
/* Leaves the log where it is, unless it is saved. */
void jvm_crash_keep(jvm_crash *self);
bool jvm_crash_save(jvm_crash *self, const char *path, GError **error);
void jvm_crash_report(jvm_crash *self, report_finding *finding);

#endif
