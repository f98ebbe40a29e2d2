/* A hash table whose keys are a few pointers and numbers, for grouping a log's records. */
#ifndef INQUEST_JIT_INDEX_H
#define INQUEST_JIT_INDEX_H

#include <glib.h>
#include <stdint.h>

typedef struct jit_key {
    const void *things[4];
    intptr_t number;
} jit_key;

/* It does not own its values. */
GHashTable *jit_index_new(void);
/* NULL if there is none. */
void *jit_index_find(GHashTable *index, jit_key key);
/* Returns the value. */
void *jit_index_add(GHashTable *index, jit_key key, void *value);

#endif
