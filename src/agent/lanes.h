/*
 * How records get from the program's threads to the writer, in one order.
 *
 * Each native thread appends to its own *lane*, a chain of blocks, with no lock and no fence. About
 * once a millisecond someone takes a *cut*: the position of every lane, then the time. The writer
 * goes through the cuts in turn, and takes each lane up to its position. Where a record must follow
 * one in another lane (an AFTER record says so, or it names an object that is not introduced yet),
 * the writer first takes that lane as far as it needs.
 *
 * The *gate* stops the program for a snapshot: with every limit at ASK, a thread's next hook calls
 * lane_refill(), and waits there.
 */
#ifndef INQUEST_AGENT_LANES_H
#define INQUEST_AGENT_LANES_H

#include "agent/records.h"
#include "agent/support.h"
#include "inquest/events.h"

#include <stdatomic.h>

enum {
    LANE_LIMIT = 1 << 16,
    BLOCK_BYTES = 32 << 10,
    EMITTED_VALUES_LIMIT = 1024,
};

typedef struct block {
    struct block *_Atomic next;
    uint8_t bytes[BLOCK_BYTES];
} block;

typedef struct lane {
    /* Read and written by the hooks. */
    _Alignas(64) _Atomic uintptr_t cursor;
    _Atomic uintptr_t limit;
    uint64_t bias; /* plus the cursor, it gives the position: the bytes recorded so far */
    uint32_t next_id, id_limit;
    _Atomic uint32_t is_busy; /* between taking an id and stamping it */
    uint32_t number;
    uintptr_t stack_low, stack_high;

    /* Its thread's, and others' under a lock. */
    _Alignas(64) block *block;
    struct lane *next_free;
    uint64_t cut_position;
    list deferred; /* of jobject */
    bool is_agent;

    /* The writer's. */
    _Alignas(64) block *read_block;
    uint8_t *read;
    uint64_t read_position, known_position;
    inq_thread_id thread;
    bool is_draining;
} lane;

/* One step for the writer. */
typedef struct cut {
    enum {
        CUT_LANE,
        CUT_TIME,
        CUT_GC_START,
        CUT_GC_END,
        CUT_CALL
    } kind;
    uint32_t lane;
    uint64_t value; /* a position or a time */
} cut;

/* Number 0 has no room and no ids, for threads that have no lane yet. */
extern lane *lanes;

bool lanes_start(void);
uint32_t lanes_count(void);

/* The calling thread's lane, whose next records are this Java thread's. */
lane *lane_bind(inq_thread_id thread);
/* Waits at the gate, then makes room. False if nothing is being recorded. */
bool lane_refill(lane *own, size_t bytes);
/* Records an event as the trace will hold it, but with sites as the hooks number them. */
void lane_emit(lane *own, const inq_event *event);

/* Takes effect at each thread's next hook. */
void lanes_set_recording(bool is_on);
bool lanes_are_recording(void);
/* Slows the busiest threads to a crawl. */
void lanes_throttle(bool is_on);

/* Close it at a safepoint, which is what makes every thread see it. Then let it settle. */
void gate_close(void);
void gate_settle(void);
/* Puts the records of threads that were past the gate when it closed after the agent's so far. */
void gate_admit_stragglers(lane *agent);
void gate_open(void);
bool gate_is_closed(void);
/* Each thread that waits at the gate will call this once a second. */
void gate_call_while_waiting(void (*check)(void));

void lanes_cut_one(uint32_t number);
/* False while the gate is closed. */
bool lanes_try_cut(void);
void lanes_cut_and_mark(int kind);

/* For the writer. Swaps in the cuts since the last call, after waiting a little for some. */
void lanes_take_cuts(list *taken);
uint64_t lane_position(const lane *other);
void lanes_recycle(block *finished);

#endif
