#include "agent/lanes.h"

#include "agent/failure.h"
#include "agent/options.h"

#include <stdlib.h>
#include <string.h>

#define HOOKS(name) java_lang_InquestLane_##name
_Static_assert(sizeof(record) == HOOKS(RECORD) && offsetof(lane, limit) == HOOKS(LIMIT) &&
                   offsetof(lane, bias) == HOOKS(BIAS) &&
                   offsetof(lane, next_id) == HOOKS(NEXT_ID) &&
                   offsetof(lane, id_limit) == HOOKS(ID_LIMIT) &&
                   offsetof(lane, is_busy) == HOOKS(BUSY) &&
                   offsetof(lane, number) == HOOKS(NUMBER) &&
                   offsetof(lane, stack_low) == HOOKS(STACK_LOW) &&
                   offsetof(lane, stack_high) == HOOKS(STACK_HIGH),
               "the hooks read these structures");

enum {
    STALL_SECONDS = 5,
    EMITTED_TEXT_LIMIT = 4096,
};
static const uint64_t largest_backlog = 16 << 20;
static const uint64_t throttled_block_time = 5 * MILLISECOND;
static const uint64_t idle_cut_interval = 10 * MILLISECOND;
static const uint64_t settle_limit = 5 * SECOND;

lane *lanes;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
CONDITION(cuts_made);
CONDITION(room_made);
CONDITION(gate_opened);
static pthread_key_t own_lane;

static _Atomic uint32_t lane_count = 1;
static lane *free_lanes;
static block *free_blocks;
static uint32_t backlog, backlog_limit; /* blocks that are full but not yet read */
static uint64_t recycled_count;
static list cuts;
static uint64_t last_cut;
static atomic_bool is_recording, is_throttled, is_gate_closed;
static void (*while_waiting)(void);

/* Whoever has the lane next goes on where this thread stopped, and owns what it owned. */
static void release_lane(void *ended) {
    pthread_mutex_lock(&lock);
    ((lane *)ended)->next_free = free_lanes;
    free_lanes = ended;
    pthread_mutex_unlock(&lock);
}

bool lanes_start(void) {
    uint64_t bytes =
        options.max_size / 4 < largest_backlog ? options.max_size / 4 : largest_backlog;
    backlog_limit = (uint32_t)(bytes / BLOCK_BYTES) + 4;
    lanes = pages_reserve(LANE_LIMIT * sizeof *lanes);
    if (lanes)
        lanes[0].number = LANE_LIMIT; /* the owner of nothing */
    return lanes && pthread_key_create(&own_lane, release_lane) == 0;
}

uint32_t lanes_count(void) {
    return lane_count;
}

static void add_cut(cut step) {
    LIST_APPEND(&cuts, cut, step);
}

static void cut_lane(lane *each) {
    uint64_t position = each->cursor + each->bias;
    if (position != each->cut_position)
        add_cut((cut){CUT_LANE, each->number, position});
    each->cut_position = position;
}

/* Behind the gate only the agent's records count, so that a snapshot stays in one piece. */
static void cut_all(void) {
    last_cut = now();
    if (failure())
        return;
    for (lane *each = lanes + 1; each < lanes + lane_count; each++) {
        if (!is_gate_closed || each->is_agent)
            cut_lane(each);
    }
    add_cut((cut){CUT_TIME, 0, last_cut});
    pthread_cond_signal(&cuts_made);
}

static block *take_block(void) {
    block *taken = free_blocks ? free_blocks : malloc(sizeof *taken);
    if (!taken) {
        fail_for_memory();
        return NULL;
    }
    free_blocks = taken == free_blocks ? taken->next : free_blocks;
    taken->next = NULL;
    return taken;
}

/* There is always room for the mark that ends a block. */
static uintptr_t end_of(const block *each) {
    return (uintptr_t)each->bytes + BLOCK_BYTES - sizeof(record);
}

static void wait_for_writer(void) {
    cut_all();
    while (backlog >= backlog_limit && !failure()) {
        uint64_t before = recycled_count;
        /* Counted in steps, since a stopped process or a sleeping machine is not a stalled disk. */
        int steps = 0;
        for (; recycled_count == before && steps < 10 * STALL_SECONDS && !failure(); steps++)
            wait_until(&room_made, &lock, now() + SECOND / 10);
        if (recycled_count == before)
            fail("the disk under %s has taken nothing for %d seconds", options.output,
                 STALL_SECONDS);
    }
}

static bool make_room(lane *own, size_t bytes) {
    if (own->cursor + bytes <= end_of(own->block))
        return true;
    block *next = take_block();
    if (!next)
        return false;
    *(record *)own->cursor = (record){.kind = RECORD_KIND(END_OF_BLOCK)};
    own->block->next = next;
    own->block = next;
    own->bias += own->cursor - (uintptr_t)next->bytes;
    own->cursor = (uintptr_t)next->bytes;
    backlog++;
    /* A cut costs a cache miss for each lane. */
    if (now() - last_cut > MILLISECOND + lane_count * UINT64_C(5000))
        cut_all();
    return true;
}

static lane *take_lane(void) {
    lane *taken = free_lanes;
    if (taken) {
        free_lanes = taken->next_free;
        return taken;
    }
    if (lane_count == LANE_LIMIT)
        fail("the program has more than %d threads at once", LANE_LIMIT - 1);
    block *first = failure() ? NULL : take_block();
    if (!first)
        return NULL;
    taken = &lanes[lane_count];
    taken->number = lane_count++;
    taken->block = taken->read_block = first;
    taken->read = first->bytes;
    taken->cursor = (uintptr_t)first->bytes;
    taken->bias = -taken->cursor;
    return taken;
}

static void note_stack(lane *own) {
    pthread_attr_t about;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &about) == 0) {
        pthread_attr_getstack(&about, &low, &size);
        pthread_attr_destroy(&about);
    }
    own->stack_low = (uintptr_t)low;
    own->stack_high = (uintptr_t)low + size;
}

static lane *lane_of_thread(void) {
    lane *own = pthread_getspecific(own_lane);
    if (own)
        return own;
    pthread_mutex_lock(&lock);
    own = take_lane();
    pthread_mutex_unlock(&lock);
    if (own) {
        note_stack(own);
        pthread_setspecific(own_lane, own);
    }
    return own;
}

/* The writer must know even between windows, so this is recorded in a way that need not wait. */
lane *lane_bind(inq_thread_id thread) {
    lane *own = lane_of_thread();
    if (!own || failure())
        return own ? own : lanes;
    if (own->cursor + sizeof(record) > end_of(own->block)) {
        pthread_mutex_lock(&lock);
        bool has_room = make_room(own, sizeof(record));
        own->limit = HOOKS(ASK);
        pthread_mutex_unlock(&lock);
        if (!has_room)
            return own;
    }
    *(record *)own->cursor =
        (record){.kind = RECORD_KIND(THREAD), .object = (uint32_t)thread, .value = thread >> 32};
    atomic_store_explicit(&own->cursor, own->cursor + sizeof(record), memory_order_release);
    return own;
}

static void wait_at_gate(void) {
    while (is_gate_closed && !failure()) {
        if (!wait_until(&gate_opened, &lock, now() + SECOND) && while_waiting) {
            pthread_mutex_unlock(&lock);
            while_waiting();
            pthread_mutex_lock(&lock);
        }
    }
}

bool lane_refill(lane *own, size_t bytes) {
    if (is_throttled && !own->is_agent && own->cursor + bytes > end_of(own->block))
        sleep_for(throttled_block_time);
    pthread_mutex_lock(&lock);
    if (backlog >= backlog_limit && is_recording)
        wait_for_writer();
    if (!own->is_agent)
        wait_at_gate();
    bool records = is_recording && !failure() && make_room(own, bytes);
    own->limit = records ? end_of(own->block) : HOOKS(IDLE);
    pthread_mutex_unlock(&lock);
    /* The writer's cache still has the block. This takes it back in one go, where the hooks would
     * stall on each line: for as long again as all their work, if the two share no cache. */
    if (records && own->cursor == (uintptr_t)own->block->bytes)
        memset(own->block->bytes, 0, BLOCK_BYTES);
    return records;
}

/* The record is followed by the event's values, the event, and its name or text. */
void lane_emit(lane *own, const inq_event *event) {
    const char *text = event->name ? event->name : event->text ? event->text : "";
    size_t text_size = strnlen(text, EMITTED_TEXT_LIMIT);
    size_t values_size = event->values.count * sizeof(inq_object_id);
    size_t extra = (values_size + sizeof *event + text_size + 4) & ~(size_t)3;
    size_t size = sizeof(record) + extra;
    if (own->cursor + size > own->limit && !lane_refill(own, size))
        return;
    record *head = (record *)own->cursor;
    *head = (record){.kind = RECORD_KIND(EVENT), .value = event->values.count, .detail = extra};
    uint8_t *out = (uint8_t *)(head + 1);
    if (values_size)
        out = mempcpy(out, event->values.ids, values_size);
    out = mempcpy(out, event, sizeof *event);
    *(uint8_t *)mempcpy(out, text, text_size) = 0;
    atomic_store_explicit(&own->cursor, own->cursor + size, memory_order_release);
}

static void make_all_ask(void) {
    for (lane *each = lanes + 1; each < lanes + lane_count; each++)
        each->limit = HOOKS(ASK);
}

void lanes_set_recording(bool is_on) {
    pthread_mutex_lock(&lock);
    is_recording = is_on;
    make_all_ask();
    pthread_mutex_unlock(&lock);
}

void lanes_throttle(bool is_on) {
    is_throttled = is_on;
}

bool lanes_are_recording(void) {
    return is_recording && !failure();
}

void gate_close(void) {
    pthread_mutex_lock(&lock);
    make_all_ask();
    cut_all();
    is_gate_closed = true;
    pthread_mutex_unlock(&lock);
}

bool gate_is_closed(void) {
    return is_gate_closed;
}

void gate_call_while_waiting(void (*check)(void)) {
    while_waiting = check;
}

/* The deadline is for a thread that a debugger holds, or whose overflow native code swallowed. */
void gate_settle(void) {
    uint64_t deadline = now() + settle_limit;
    for (lane *each = lanes + 1; each < lanes + lane_count; each++) {
        while (each->is_busy && now() < deadline)
            sleep_for(MILLISECOND / 20);
        each->is_busy = false;
    }
}

void gate_admit_stragglers(lane *agent) {
    pthread_mutex_lock(&lock);
    cut_lane(agent);
    for (lane *each = lanes + 1; each < lanes + lane_count; each++)
        cut_lane(each);
    pthread_mutex_unlock(&lock);
}

void gate_open(void) {
    pthread_mutex_lock(&lock);
    cut_all();
    is_gate_closed = false;
    pthread_cond_broadcast(&gate_opened);
    pthread_mutex_unlock(&lock);
}

void lanes_cut_one(uint32_t number) {
    pthread_mutex_lock(&lock);
    if (!failure())
        cut_lane(&lanes[number]);
    pthread_mutex_unlock(&lock);
}

bool lanes_try_cut(void) {
    pthread_mutex_lock(&lock);
    bool is_whole = !is_gate_closed;
    cut_all();
    pthread_mutex_unlock(&lock);
    return is_whole;
}

void lanes_cut_and_mark(int kind) {
    pthread_mutex_lock(&lock);
    cut_all();
    if (!failure())
        add_cut((cut){.kind = kind});
    pthread_mutex_unlock(&lock);
}

void lanes_take_cuts(list *taken) {
    pthread_mutex_lock(&lock);
    uint64_t interval = is_recording ? idle_cut_interval : 10 * idle_cut_interval;
    if (cuts.count == 0 && !wait_until(&cuts_made, &lock, last_cut + interval))
        cut_all();
    list emptied = {taken->items, 0, taken->capacity};
    *taken = cuts;
    cuts = emptied;
    pthread_mutex_unlock(&lock);
}

uint64_t lane_position(const lane *other) {
    pthread_mutex_lock(&lock);
    uint64_t position = other->cursor + other->bias;
    pthread_mutex_unlock(&lock);
    return position;
}

void lanes_recycle(block *finished) {
    pthread_mutex_lock(&lock);
    finished->next = free_blocks;
    free_blocks = finished;
    recycled_count++;
    /* Waking the threads for every block would cost more than the block took to write. */
    if (--backlog == backlog_limit * 3 / 4)
        pthread_cond_broadcast(&room_made);
    pthread_mutex_unlock(&lock);
}
