/* The classes, fields, methods, sites, threads and properties that a trace has defined so far. */
#ifndef INQUEST_TRACE_DICTIONARY_H
#define INQUEST_TRACE_DICTIONARY_H

#include "inquest/trace.h"

#include <glib.h>

typedef struct dictionary {
    GStringChunk *strings;
    GArray *classes, *fields, *methods, *sites; /* by id */
    GHashTable *threads, *properties;
} dictionary;

void dictionary_init(dictionary *names);
void dictionary_clear(dictionary *names);

/* False if an id is out of range or names something undefined. */
bool dictionary_define(dictionary *names, const inq_event *definition);

/* The entry of an id that was never defined is the one at 0. */
#define DICTIONARY_ENTRY(table, type, id)                                                          \
    (&g_array_index(table, type, (id) < (table)->len ? (id) : 0))

/* "a.B[]" for "[La/B;". The caller frees it. */
char *dictionary_type_name(const char *descriptor);

const inq_thread *dictionary_thread(const dictionary *names, inq_thread_id id);

#endif
