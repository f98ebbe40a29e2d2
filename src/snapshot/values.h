/* A dump's strings and numbers. They may be secret, so they are kept only on request. */
#ifndef INQUEST_SNAPSHOT_VALUES_H
#define INQUEST_SNAPSHOT_VALUES_H

#include "snapshot/snapshot.h"

enum {
    VALUES_ARRAY_BYTES = 128 /* of each array, from its start */
};

typedef struct value_field {
    const char *name;
    char type; /* as in a descriptor */
    uint32_t offset;
} value_field;

typedef struct snapshot_values snapshot_values;
snapshot_values *values_new(void);
void values_free(snapshot_values *self);

/* A primitive field of a shape. An array has one, with no name. */
void values_define(snapshot_values *self, uint32_t shape, value_field field);
/* Nodes must come in order. The bytes are big-endian; `is_cut` says that an array goes on. */
void values_keep(snapshot_values *self, snapshot_node node, const uint8_t *bytes, uint32_t size,
                 bool is_cut);

/* These give NULL if there is nothing to show. The caller frees the text. */

/* The characters of a String, or of an array of them. */
char *values_text(const snapshot *heap, snapshot_node node);
/* A few words: a string in quotes, a boxed number, an array's start, an entry's key, a name. */
char *values_describe(const snapshot *heap, snapshot_node node);
/* Calls `visit` with each primitive field of an instance, or each such static of a class. */
void values_each_field(const snapshot *heap, snapshot_node node,
                       void (*visit)(void *data, const char *name, const char *value), void *data);

#endif
