/* Tables of functions: vtables, and any other data that starts out with a function's address.
 * No code need change when one does, so each is compared in its own right, as if it were a function
 * whose instructions are its words. These add to each unit's `table_bounds`. */
#ifndef INQUEST_ASMDIFF_TABLES_H
#define INQUEST_ASMDIFF_TABLES_H

#include "asmdiff/edition.h"

void tables_find_named(edition *self);

/* Those that paired functions use alike, but a stripped file has no name for. They are added in
 * pairs, so both editions have them in the same order. */
void tables_find_nameless(edition *before, edition *after);

#endif
