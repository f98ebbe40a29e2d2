/* The container: a file header, then chunks. docs/trace-format.md is the specification. */
#ifndef INQUEST_TRACE_CHUNK_H
#define INQUEST_TRACE_CHUNK_H

#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are stored as in memory");

#define TRACE_MAGIC "\x89INQ\r\n\x1a\n"

enum {
    TRACE_VERSION = 1,
    CHUNK_SIZE_LIMIT = 32 << 20,
    INDEX_ENTRY_LIMIT = 1024,
};

typedef struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t zero;
} file_header;

typedef enum chunk_type {
    CHUNK_DEFINITIONS = 1,
    CHUNK_HAPPENINGS,
    CHUNK_INDEX,
    CHUNK_END,
} chunk_type;

typedef struct chunk_header {
    uint32_t checksum; /* of the rest of this header */
    uint32_t type;
    uint32_t size; /* of the payload */
    uint32_t count;
    uint64_t payload_checksum;
    uint64_t first_event;
    uint64_t first_nanos, last_nanos;
    uint64_t thread; /* the current one, before the first event */
    uint64_t kinds;
    uint64_t last_index; /* the offset of the latest index chunk before this one, or 0 */
} chunk_header;

typedef struct index_entry {
    uint64_t offset;
    chunk_header header;
} index_entry;

uint64_t chunk_payload_checksum(const void *payload, size_t size);
uint32_t chunk_header_checksum(const chunk_header *header);

#endif
