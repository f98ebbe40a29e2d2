/* The benchmark's tables. Each prints Markdown. */
#ifndef BENCH_TABLES_H
#define BENCH_TABLES_H

#include <glib.h>
#include <stdbool.h>

typedef struct bench_setup {
    const char *java;
    char **programs; /* NULL for all of them */
    int rounds;
    int percent; /* of each input's full size */
} bench_setup;

static inline bool is_chosen(char **chosen, const char *name) {
    return !chosen || g_strv_contains((const char *const *)chosen, name);
}

/* clang-format off */
#define BENCH_TABLES(X)                                                                            \
    X(speed) X(startup) X(memory) X(pause) X(frames) X(text)                                       \
    X(lifetimes) X(dumps) X(gc) X(jit) X(crash) X(threads)                                    \
    X(stress) X(bisect) X(bisect_build) X(asmdiff) X(lint) X(pages)
/* clang-format on */

typedef void table_printer(const bench_setup *setup);
#define DECLARE_TABLE(name) table_printer print_##name##_table;
BENCH_TABLES(DECLARE_TABLE)

#endif
