#include "tables.h"

void print_asmdiff_table(G_GNUC_UNUSED const bench_setup *setup) {
}
