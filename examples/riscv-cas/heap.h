/* Objects that move, and 32-bit compressed references to them, as in a JVM's heap. */
#ifndef HEAP_H
#define HEAP_H

#include <stdint.h>

typedef struct object {
    struct object *forwardee;
} object;

extern unsigned ref_shift;

/* Makes a slot that refers to `old` refer to its new place. */
void update_ref(uint32_t *slot, object *old);

#endif
