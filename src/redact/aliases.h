/* What the redactions share: where the copy goes, and stand-ins for the names of threads. */
#ifndef INQUEST_REDACT_ALIASES_H
#define INQUEST_REDACT_ALIASES_H

#include "redact/redact.h"

struct redactor {
    FILE *out;
    GRegex *known_threads;
    GHashTable *shapes; /* compiled, by the address of their text */
    GStringChunk *texts;
    GHashTable *ordinals; /* from a stem and a name to the number of its stand-in */
    GHashTable *counts;   /* of the stand-ins that start alike */
};

/* The name itself, but for long numbers, if the JDK or a well-known server gave it. Else a stand-in
 * such as thread-B-1-7, which is of one pool or family with another if the real names are. */
const char *alias_of_thread(redactor *self, const char *name);

/* `stem` and a number, the same for the same name. */
const char *alias_numbered(redactor *self, const char *stem, const char *name);

#endif
