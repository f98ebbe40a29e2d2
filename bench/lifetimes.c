#include "tables.h"

void print_lifetimes_table(G_GNUC_UNUSED const bench_setup *setup) {
}
