#include "tables.h"

void print_bisect_table(G_GNUC_UNUSED const bench_setup *setup) {
}
