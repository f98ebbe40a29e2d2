/*
 * After a census a block is handed out again in *runs* of 64 ids, leaving out each run that holds a
 * survivor. That wastes some ids, but takes 8 bytes a block however many objects survive.
 */
#include "agent/ids.h"

#include "agent/failure.h"
#include "agent/options.h"

#include <java_lang_InquestStores.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    UNOWNED = 0,
    SHARED = java_lang_InquestStores_SHARED,
    FIRST_BLOCK = FIRST_OWN_ID >> ID_BLOCK_BITS,
};

id_tables ids;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t restarted = PTHREAD_COND_INITIALIZER;
static _Atomic uint32_t next_block = FIRST_BLOCK;
static uint32_t block_count;
static bool can_revoke;
static void (*ask_for_census)(void);

static bool membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

uint64_t *ids_new_survivors(void) {
    return pages_reserve(ID_BLOCK_LIMIT * sizeof *ids.survivors);
}

bool ids_start(void (*request_census)(void)) {
    ask_for_census = request_census;
    block_count = 1U << (options.id_bits - ID_BLOCK_BITS);
    if (block_count > ID_BLOCK_LIMIT - FIRST_BLOCK - 1)
        block_count = ID_BLOCK_LIMIT - FIRST_BLOCK - 1;
    can_revoke = membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    ids.owners = pages_reserve(ID_BLOCK_LIMIT * sizeof *ids.owners);
    ids.stripes = pages_reserve(java_lang_InquestStores_STRIPE_COUNT * sizeof *ids.stripes);
    ids.streaks = pages_reserve(ID_BLOCK_LIMIT * sizeof *ids.streaks);
    ids.vm_makers = pages_reserve(VM_HASH_LIMIT * sizeof *ids.vm_makers);
    ids.makers = pages_reserve(ID_BLOCK_LIMIT * sizeof *ids.makers);
    ids.survivors = ids_new_survivors();
    return !failure();
}

static uint32_t blocks_left(void) {
    return FIRST_BLOCK + block_count - next_block;
}

bool ids_run_low(void) {
    return blocks_left() <= block_count / 8 && !failure();
}

/* The last blocks are the agent's, which must be able to finish what it does before a census. */
static void wait_for_block(const lane *own) {
    while (blocks_left() <= (own->is_agent ? 0 : block_count / 16) && !failure()) {
        if (own->is_agent)
            fail("the agent ran out of object ids");
        ask_for_census();
        wait_until(&restarted, &lock, now() + SECOND);
    }
    if (blocks_left() == 0) /* With no more recording, ids are only hashes, and may repeat. */
        next_block = FIRST_BLOCK;
}

static uint32_t take_block(lane *own) {
    uint32_t taken;
    do {
        wait_for_block(own);
        taken = next_block++;
        own->free_runs = failure() ? UINT64_MAX : ~ids.survivors[taken];
    } while (!own->free_runs);
    ids.makers[taken] = (uint16_t)own->number;
    if (ids.owners[taken] == UNOWNED)
        ids.owners[taken] = can_revoke ? (int32_t)own->number : SHARED;
    if (ids_run_low())
        ask_for_census();
    return taken;
}

void ids_take(lane *own) {
    pthread_mutex_lock(&lock);
    uint32_t block_number = own->free_runs ? own->id_limit >> ID_BLOCK_BITS : take_block(own);
    /* The lowest stretch of free runs. */
    uint64_t later = own->free_runs & (own->free_runs + (own->free_runs & -own->free_runs));
    uint32_t first_run = (uint32_t)__builtin_ctzll(own->free_runs);
    uint32_t run_count = (uint32_t)__builtin_popcountll(own->free_runs ^ later);
    own->next_id = (block_number << ID_BLOCK_BITS) + first_run * IDS_PER_RUN;
    /* Leaving one out keeps the low bits of every 1024th object's hash, say, from repeating. */
    own->id_limit = own->next_id + run_count * IDS_PER_RUN - 1;
    own->free_runs = later;
    pthread_mutex_unlock(&lock);
}

/* The barrier runs on every processor. So either a thread's record was published before it, and is
 * in the cut that follows, or the thread will see the change, and record the slot again. */
static void suspend_ownership(uint32_t block_number) {
    ids.owners[block_number] = UNOWNED;
    if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        fail("the kernel refused a memory barrier");
}

void ids_share(uint32_t block_number) {
    pthread_mutex_lock(&lock);
    int32_t owner = ids.owners[block_number];
    if (owner != UNOWNED && owner != SHARED) {
        suspend_ownership(block_number);
        lanes_cut_one((uint32_t)owner);
    }
    ids.owners[block_number] = SHARED;
    pthread_mutex_unlock(&lock);
}

void ids_claim(const lane *own, uint32_t block_number) {
    pthread_mutex_lock(&lock);
    if (can_revoke && block_number >= FIRST_BLOCK && ids.owners[block_number] == SHARED) {
        suspend_ownership(block_number);
        ids.owners[block_number] = lanes_try_cut() ? (int32_t)own->number : SHARED;
    }
    pthread_mutex_unlock(&lock);
}

static void withdraw(void) {
    for (lane *each = lanes + 1; each < lanes + lanes_count(); each++) {
        each->next_id = each->id_limit = 0;
        each->free_runs = 0;
    }
}

uint32_t ids_withdraw(void) {
    pthread_mutex_lock(&lock);
    withdraw();
    uint32_t first_unused = next_block;
    pthread_mutex_unlock(&lock);
    return first_unused;
}

double ids_restart(uint64_t *survivors) {
    uint64_t free_runs = 0;
    for (uint32_t each = FIRST_BLOCK; each < FIRST_BLOCK + block_count; each++)
        free_runs += (uint64_t)__builtin_popcountll(~survivors[each]);
    pthread_mutex_lock(&lock);
    withdraw();
    pages_release(ids.survivors, ID_BLOCK_LIMIT * sizeof *ids.survivors);
    ids.survivors = survivors;
    pages_clear((void *)ids.owners, ID_BLOCK_LIMIT * sizeof *ids.owners);
    next_block = FIRST_BLOCK;
    pthread_cond_broadcast(&restarted);
    pthread_mutex_unlock(&lock);
    return (double)free_runs / (64.0 * block_count);
}
