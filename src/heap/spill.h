/* Blocks of bytes that are put aside, compressed, in a temporary file without a name. */
#ifndef INQUEST_HEAP_SPILL_H
#define INQUEST_HEAP_SPILL_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct spill spill;

typedef struct spilled {
    uint64_t offset;
    uint32_t packed_size, size;
} spilled;

spill *spill_new(void);
void spill_free(spill *file);

/* After a failure, these do nothing, and blocks come back empty. */
spilled spill_write(spill *file, const void *bytes, size_t size);
void spill_read_into(spill *file, spilled block, void *bytes);
/* Replaces the array's contents. */
void spill_read(spill *file, spilled block, GArray *into);

/* False, with the error set, if anything has failed. */
bool spill_is_sound(const spill *file, GError **error);

#endif
