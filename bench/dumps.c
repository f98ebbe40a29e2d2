#include "tables.h"

void print_dumps_table(G_GNUC_UNUSED const bench_setup *setup) {
}
