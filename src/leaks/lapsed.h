/* Entries of weak tables that only wait for a collector, and so are no leak. */
#ifndef INQUEST_LEAKS_LAPSED_H
#define INQUEST_LEAKS_LAPSED_H

#include "snapshot/paths.h"

/* Gives them and their values PATH_WEAK. Entries that are linked to them are judged apart. */
void lapsed_mark(root_paths *paths);

#endif
