/*
 * After a census a block is handed out again in *runs* of 8 ids, leaving out each run that holds a
 * survivor. That wastes some ids, but takes 16 MB at most, however many objects survive.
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
    IDS_PER_WORD = 64 * IDS_PER_RUN,
    SURVIVOR_BYTES = FIRST_OWN_ID / IDS_PER_RUN / 8,
};

id_tables ids;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
CONDITION(restarted);
static _Atomic uint32_t next_block = FIRST_BLOCK;
static uint32_t block_count;
static bool can_revoke;
static void (*ask_for_census)(void);

static bool membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

uint64_t *ids_new_survivors(void) {
    return pages_reserve(SURVIVOR_BYTES);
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

/* The first id from `id` whose run is taken, or is not, as asked; else the block's end. */
static uint32_t find_run(uint32_t id, uint32_t end, bool is_taken) {
    while (id < end && (!failure() && has_survivor(ids.survivors, id)) != is_taken)
        id += IDS_PER_RUN;
    return id < end ? id : end;
}

/* A block's last id is left out, or every 1024th object, say, would have the same low bits. */
static uint32_t end_of_block(uint32_t id) {
    return id | (IDS_PER_BLOCK - 1);
}

/* Returns its first free id. */
static uint32_t take_block(lane *own) {
    uint32_t id;
    do {
        wait_for_block(own);
        id = next_block++ << ID_BLOCK_BITS;
        id = find_run(id, end_of_block(id), false);
    } while (id == end_of_block(id));
    uint32_t taken = id >> ID_BLOCK_BITS;
    ids.makers[taken] = (uint16_t)own->number;
    if (ids.owners[taken] == UNOWNED)
        ids.owners[taken] = can_revoke ? (int32_t)own->number : SHARED;
    if (ids_run_low())
        ask_for_census();
    return id;
}

void ids_take(lane *own) {
    pthread_mutex_lock(&lock);
    uint32_t id = own->id_limit ? find_run(own->id_limit, end_of_block(own->id_limit), false) : 0;
    if (id == 0 || id == end_of_block(id))
        id = take_block(own);
    own->next_id = id;
    own->id_limit = find_run(id, end_of_block(id), true);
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
    for (lane *each = lanes + 1; each < lanes + lanes_count(); each++)
        each->next_id = each->id_limit = 0;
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
    uint32_t word_count = block_count * (IDS_PER_BLOCK / IDS_PER_WORD);
    for (uint32_t each = 0; each < word_count; each++)
        free_runs += (uint64_t)__builtin_popcountll(~survivors[each]);
    pthread_mutex_lock(&lock);
    withdraw();
    pages_release(ids.survivors, SURVIVOR_BYTES);
    ids.survivors = survivors;
    pages_clear((void *)ids.owners, ID_BLOCK_LIMIT * sizeof *ids.owners);
    next_block = FIRST_BLOCK;
    pthread_cond_broadcast(&restarted);
    pthread_mutex_unlock(&lock);
    return (double)free_runs / (64.0 * word_count);
}
