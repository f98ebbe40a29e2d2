#include "tables.h"

void print_gc_table(G_GNUC_UNUSED const bench_setup *setup) {
}
