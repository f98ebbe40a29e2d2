/* Hands out ids in blocks, tracks who owns each block, and takes dead objects' ids back. */
#ifndef INQUEST_AGENT_IDS_H
#define INQUEST_AGENT_IDS_H

#include "agent/lanes.h"

#include <java_lang_InquestIds.h>

enum {
    FIRST_OWN_ID = java_lang_InquestIds_FIRST_OWN_ID,
    VM_HASH_LIMIT = java_lang_InquestIds_VM_HASH_LIMIT,
    ID_BLOCK_BITS = java_lang_InquestIds_BLOCK_BITS,
    IDS_PER_BLOCK = 1 << ID_BLOCK_BITS,
    ID_BLOCK_LIMIT = 1 << (31 - ID_BLOCK_BITS),
    IDS_PER_RUN = 8,
};

typedef struct id_tables {
    _Atomic int32_t *owners;     /* by block */
    _Atomic uint64_t *stripes;   /* see InquestStores */
    uint32_t *streaks;           /* by block: a lane, and its shared stores in a row */
    _Atomic uint32_t *vm_makers; /* by hash: the lane that introduced it */
    _Atomic uint16_t *makers;    /* by block: the lane that has it */
    uint64_t *survivors; /* a bit for each run of our ids that held an object at the last census */
} id_tables;

extern id_tables ids;

static inline uint32_t id_of_hash(uint32_t hash) {
    uint32_t own = (hash * java_lang_InquestIds_UNSCRAMBLE & (FIRST_OWN_ID - 1)) | FIRST_OWN_ID;
    return hash < FIRST_OWN_ID ? hash : own;
}

static inline bool has_survivor(const uint64_t *survivors, uint32_t id) {
    uint32_t run = (id - FIRST_OWN_ID) / IDS_PER_RUN;
    return survivors[run / 64] >> run % 64 & 1;
}

static inline void mark_survivor(uint64_t *survivors, uint32_t id) {
    uint32_t run = (id - FIRST_OWN_ID) / IDS_PER_RUN;
    survivors[run / 64] |= UINT64_C(1) << run % 64;
}

/* `request_census` must not block. */
bool ids_start(void (*request_census)(void));

/* May wait for a census. */
void ids_take(lane *own);
void ids_share(uint32_t block_number);
void ids_claim(const lane *own, uint32_t block_number);

bool ids_run_low(void);

/* The rest are for the agent's thread, behind a settled gate. */

/* Takes back what the lanes have not used. Returns the first block that nobody has had. */
uint32_t ids_withdraw(void);
/* Takes over a table like `ids.survivors`, and returns the share of ids that are free. */
double ids_restart(uint64_t *survivors);
uint64_t *ids_new_survivors(void);

#endif
