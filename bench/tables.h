/* The benchmark's tables, and what its options ask of them. Each prints Markdown. */
#ifndef BENCH_TABLES_H
#define BENCH_TABLES_H

#include <glib.h>
#include <stdbool.h>

typedef struct bench_setup {
    char **programs, **verbs; /* NULL for all of them */
    int rounds;
    int percent; /* of each input's full size */
    gboolean counts_cpu, only_makes_inputs;
} bench_setup;

extern bench_setup setup;

static inline bool is_chosen(char **chosen, const char *name) {
    return !chosen || g_strv_contains((const char *const *)chosen, name);
}

/* A size at the percentage that was asked for. Only 0 gives 0. */
static inline int scaled(int full_size) {
    return MAX((int)((gint64)full_size * setup.percent / 100), MIN(full_size, 1));
}

void print_speed_table(void);
void print_startup_table(void);
void print_memory_table(void);
void print_pause_table(void);
void print_frames_table(void);
void print_verbs_table(void);
void print_programs_table(void);
void print_stress_table(void);
void print_bisect_table(void);
void print_bisect_build_table(void);
void print_pages_table(void);

#endif
