#include "tables.h"

void print_jit_table(G_GNUC_UNUSED const bench_setup *setup) {
}
