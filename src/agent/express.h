/* The writer's inner loop, for the records that are nearly all of a trace. */
#ifndef INQUEST_AGENT_EXPRESS_H
#define INQUEST_AGENT_EXPRESS_H

#include "agent/describe.h"
#include "agent/ids.h"

/* What the current trace has. */
typedef struct contents {
    described definitions;
    uint16_t introduced[ID_BLOCK_LIMIT]; /* a block's ids are introduced in order: how many are */
    bool vm_hashes[VM_HASH_LIMIT];
} contents;

static inline bool is_introduced(const contents *trace, uint32_t id) {
    if (__builtin_expect(id % IDS_PER_BLOCK < trace->introduced[id >> ID_BLOCK_BITS], true))
        return true;
    return id < FIRST_OWN_ID ? trace->vm_hashes[id % VM_HASH_LIMIT]
                             : has_survivor(ids.survivors, id);
}

static inline void note_own_introduction(contents *trace, uint32_t id) {
    trace->introduced[id >> ID_BLOCK_BITS] = id % IDS_PER_BLOCK + 1;
}

/* Writes the current thread's records until one needs more than encoding. Returns their size. */
size_t express_write(trace_writer *writer, contents *trace, const uint8_t *first,
                     uint64_t available);

#endif
