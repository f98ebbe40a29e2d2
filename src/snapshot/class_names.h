/* Finding the class that a user means. */
#ifndef INQUEST_SNAPSHOT_CLASS_NAMES_H
#define INQUEST_SNAPSHOT_CLASS_NAMES_H

#include "snapshot/snapshot.h"

/* Takes a.B$C, a.B.C, a/B$C, B$C or C, or "class a.B" for the class itself, and returns the
 * interned name. If there is none, or several, it returns NULL and sets `problem` to a sentence. */
const char *class_name_resolve(const snapshot *heap, const char *typed, char **problem);

#endif
