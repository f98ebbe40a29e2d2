#include "tables.h"

void print_stress_table(G_GNUC_UNUSED const bench_setup *setup) {
}
