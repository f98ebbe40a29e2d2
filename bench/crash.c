#include "tables.h"

void print_crash_table(G_GNUC_UNUSED const bench_setup *setup) {
}
