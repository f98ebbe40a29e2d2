#include "groups.h"

#include "tables.h"

#include <math.h>
#include <stdio.h>

static void print_cells(const double *figures, int count, const char *emphasis) {
    for (int i = 0; i < count; i++) {
        if (figures[i] > 0)
            printf(" %s%.*f%s", emphasis, figures[i] < 10 ? 2 : 1, figures[i], emphasis);
        fputs(" |", stdout);
    }
}

void print_figures(const double *figures, int count) {
    print_cells(figures, count, "");
}

static void print_group(row_printer *print_row, int figure_count, const char *title,
                        const workload *programs, size_t count) {
    double means[MAX_FIGURES] = {0};
    int rows = 0;
    for (const workload *each = programs; each < programs + count; each++) {
        if (!is_chosen(setup.programs, each->name))
            continue;
        double figures[MAX_FIGURES] = {0};
        print_row(each, figures);
        for (int i = 0; i < figure_count; i++)
            means[i] += log(figures[i]);
        rows++;
    }
    if (rows == 0)
        return;
    for (int i = 0; i < figure_count; i++)
        means[i] = exp(means[i] / rows);
    printf("| **Geometric mean, %s** | |", title);
    print_cells(means, figure_count, "**");
    putchar('\n');
}

void print_groups(row_printer *print_row, int figure_count) {
    print_group(print_row, figure_count, "tuned", workloads, G_N_ELEMENTS(workloads));
    print_group(print_row, figure_count, "untuned", untuned_workloads,
                G_N_ELEMENTS(untuned_workloads));
}
