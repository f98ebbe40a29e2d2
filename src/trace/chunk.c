#include "trace/chunk.h"

#include <xxhash.h>

uint64_t chunk_payload_checksum(const void *payload, size_t size) {
    return XXH64(payload, size, 0);
}

uint32_t chunk_header_checksum(const chunk_header *header) {
    return (uint32_t)XXH64(&header->type, sizeof *header - sizeof header->checksum, 0);
}
