#include "tables.h"

void print_threads_table(G_GNUC_UNUSED const bench_setup *setup) {
}
