/* Large inputs that one table makes for itself, and that the table of pages uses too. */
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include "tables.h"

/* A LogCompilation log of all the programs in one JVM. */
void make_jit_log(const bench_setup *setup, const char *path);
/* Adds the logs' paths to `paths`, and returns their size in all. */
size_t make_crash_logs(const bench_setup *setup, const char *directory, GPtrArray *paths);
/* As jstack prints it. */
void make_thread_dump(const bench_setup *setup, const char *path);

#endif
