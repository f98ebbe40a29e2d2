/* A heap dump's symbols and classes, and the shapes that they give a snapshot. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_CLASSES_H
#define INQUEST_EXCHANGE_HPROF_HPROF_CLASSES_H

#include "exchange/hprof/hprof_format.h"
#include "heap/id_map.h"
#include "snapshot/snapshot.h"

typedef struct dumped_field {
    const char *name;
    hprof_type type;
    uint64_t value; /* of a static */
} dumped_field;

typedef struct dumped_class {
    uint64_t id, super_id;
    const char *name;
    GArray *fields, *statics; /* its own; NULL until the heap has described the class */
    uint32_t field_bytes;     /* that the first take in an instance's record */
    snapshot_node mirror;
    uint32_t stated_size; /* of an instance; from HotSpot, only that of its record */

    bool is_measured;
    uint32_t record_size; /* of an instance's values */

    /* Of its instances, from when it first has one. */
    uint32_t shape;
    hprof_type element;        /* of an array; else 0 */
    GArray *reference_offsets; /* in those values */
} dumped_class;

typedef struct dumped_classes {
    snapshot *heap;
    unsigned id_size;
    GStringChunk *text;
    id_map symbols, by_id, by_serial;
    GPtrArray *all;
    dumped_class *primitive_arrays[HPROF_TYPE_LIMIT], *object_class, *class_class, *unsafe;
    /* Of a virtual thread's stacks, once there is one, and where its values say how long it is. */
    dumped_class *stack_class;
    uint32_t stack_length_offset;
} dumped_classes;

void dumped_classes_init(dumped_classes *self, snapshot *heap, unsigned id_size);
void dumped_classes_clear(dumped_classes *self);

void dumped_symbol_add(dumped_classes *self, uint64_t id, const uint8_t *bytes, uint32_t length);
/* "?" if the dump has no such symbol. */
const char *dumped_symbol(const dumped_classes *self, uint64_t id);

static inline dumped_class *dumped_class_find(const dumped_classes *self, uint64_t id) {
    return (dumped_class *)id_map_find(&self->by_id, id)->value;
}

/* Makes the class if it is new. */
dumped_class *dumped_class_get(dumped_classes *self, uint64_t id);
void dumped_class_name(dumped_classes *self, uint64_t id, uint32_t serial, uint64_t symbol);
const char *dumped_class_name_of(const dumped_classes *self, uint32_t serial);

/* Sets its `record_size`. False until it and all its superclasses are described. */
bool dumped_class_measure(const dumped_classes *self, dumped_class *class);
/* Gives a measured class the shape of its instances. */
void dumped_class_shape_instances(dumped_classes *self, dumped_class *class);
/* The class of an array, with its shape. A primitive array has no `id`. */
dumped_class *dumped_class_of_array(dumped_classes *self, uint64_t id, hprof_type element);

/* A mirror's edges are its class, these, and then its statics that are references. */
enum {
    MIRROR_SUPERCLASS = 1,
    MIRROR_LOADER,
    MIRROR_SIGNERS,
    MIRROR_DOMAIN,
    MIRROR_FIRST_STATIC
};
uint32_t dumped_class_shape_mirror(dumped_classes *self, const dumped_class *class);

#endif
