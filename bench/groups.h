/* Tables with a row for each program, and a geometric mean for the tuned and the untuned ones. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

#include "workloads.h"

enum {
    MAX_FIGURES = 8
};

/* Prints a program's row, and leaves in `figures` those to take means of, from its third column. */
typedef void row_printer(const workload *program, double *figures);

void print_groups(row_printer *print_row, int figure_count);
/* A cell for each. 0 is a figure that was not measured. */
void print_figures(const double *figures, int count);

#endif
