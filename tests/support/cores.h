/* Real cores, of tests/java8/Victim.java. */
#ifndef TESTS_SUPPORT_CORES_H
#define TESTS_SUPPORT_CORES_H

#include "crash/log.h"
#include "jni/victim.h"
#include "support/run.h"

typedef enum core_maker {
    CORE_NONE,
    CORE_BY_KERNEL, /* or by gdb, where the kernel would not leave the file beside the process */
    CORE_BY_GDB,
} core_maker;

typedef struct victim {
    const char *directory, *core, *log_path, *library;
    const char *out; /* has what Java said of its own stacks */
    crash_log *log;  /* NULL if the JVM wrote none */
} victim;

bool kernel_writes_cores_here(void);

/* `fault` is the program's argument. */
victim victim_kill(const char *jdk, const char *fault, core_maker maker);
/* Removes the core at once, since it is large. */
void victim_clear(victim *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(victim, victim_clear)

#endif
