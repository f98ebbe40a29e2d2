#include "agent/chores.h"

#include "agent/census.h"
#include "agent/checkpoint.h"
#include "agent/classes.h"
#include "agent/failure.h"
#include "agent/hotspot.h"
#include "agent/ids.h"
#include "agent/memory.h"
#include "agent/options.h"
#include "agent/roots.h"
#include "agent/scribe.h"
#include "agent/snapshot.h"

#include <inttypes.h>

static const uint64_t bytes_between_roots = 16 << 20;
static const uint64_t first_checkpoint_after = 200 * MILLISECOND;
/* Time for the threads that a last checkpoint stopped, and the reference handler, to report. */
static const uint64_t time_to_report = 100 * MILLISECOND;
static const uint64_t time_between_complaints = 10 * SECOND;
static const uint64_t telling_heap_size = 16 << 20;

/* Something that stops the program. */
typedef struct chore {
    const char *name;
    uint64_t interval;     /* the shortest */
    uint64_t rest;         /* after it, the program runs this many times as long */
    double nanos_per_byte; /* of live heap, at first a guess; 0 if its cost follows the stacks */
    uint64_t recent[3];
    uint64_t due, complained;
} chore;

static chore thread_roots = {"a snapshot of the threads' roots", 0, .rest = 60};
static chore all_roots = {"a snapshot of the roots", SECOND, .rest = 200};
static chore opening = {"the window's snapshot of the heap", .nanos_per_byte = 8};
static chore repair = {"a snapshot of the heap", SECOND / 10, .rest = 20, .nanos_per_byte = 5};
static chore checkpoint = {"a checkpoint", SECOND / 2, .rest = 5, .nanos_per_byte = 50};
static chore census = {"a census of object ids", .nanos_per_byte = 2};

static JNIEnv *env;
static lane *own;
static atomic_bool has_collected;
static bool may_have_unloaded, needs_repair;
static uint64_t live_bytes, last_roots, next_second;
static uint64_t allocated; /* since the last snapshot of the roots, as far as weighing shows */

void chores_start(JNIEnv *agent_env, lane *agent_lane) {
    env = agent_env;
    own = agent_lane;
}

void chores_note_collection(void) {
    has_collected = true;
}

static void weigh_heap(void) {
    uint64_t used = (uint64_t)(hotspot.committed_heap() - hotspot.free_heap());
    bool is_fresh = atomic_exchange(&has_collected, false);
    may_have_unloaded |= is_fresh;
    static uint64_t last_used;
    allocated += used >= last_used ? used - last_used : last_used - used;
    last_used = used;
    static bool has_ever_collected;
    has_ever_collected |= is_fresh;
    if (is_fresh || !has_ever_collected || used < live_bytes)
        live_bytes = used;
}

/* The least of recent times, since a busy machine only ever adds to them. */
static uint64_t predict(const chore *task) {
    uint64_t least = NEVER;
    for (size_t i = 0; i < COUNT_OF(task->recent); i++)
        least = task->recent[i] < least ? task->recent[i] : least;
    return task->nanos_per_byte > 0 ? (uint64_t)(task->nanos_per_byte * (double)live_bytes) : least;
}

static const char *excuse(const chore *task) {
    static char text[200];
    (void)snprintf(text, sizeof text,
                   "%s would have stopped the program for about %" PRIu64
                   " ms, and max-pause is %" PRIu64 " ms",
                   task->name, predict(task) / MILLISECOND + 1, options.max_pause / MILLISECOND);
    return text;
}

static void record_gap(inq_gap gap, const char *text) {
    lane_emit(own, &(inq_event){.kind = INQ_GAP, .gap = gap, .text = text});
}

static bool fits(chore *task) {
    if (predict(task) <= options.max_pause)
        return true;
    if (!task->complained || now() - task->complained >= time_between_complaints) {
        record_gap(INQ_GAP_SNAPSHOT, excuse(task));
        task->complained = now();
    }
    return false;
}

static void done(chore *task, uint64_t took) {
    for (size_t i = COUNT_OF(task->recent) - 1; i > 0; i--)
        task->recent[i] = task->recent[i - 1];
    task->recent[0] = took;
    weigh_heap();
    if (task->nanos_per_byte > 0 && live_bytes >= telling_heap_size)
        task->nanos_per_byte = (double)took / (double)live_bytes;
    task->due = now() + (took * task->rest > task->interval ? took * task->rest : task->interval);
}

static void take_roots(chore *task) {
    allocated = 0;
    last_roots = now();
    if (fits(task))
        done(task, roots_snapshot(env, own, task == &all_roots ? ALL_ROOTS : THREAD_ROOTS));
}

/* True if stores were lost since the last call. */
static bool notice_losses(void) {
    bool overflowed = java_swap_flag(env, "overflowed", false);
    bool missed = java_swap_flag(env, "missed", false);
    if (overflowed)
        record_gap(INQ_GAP_STACK_OVERFLOW,
                   "a stack overflowed, perhaps between a store and its record");
    needs_repair |= overflowed || missed;
    return overflowed || missed;
}

static void repair_losses(void) {
    notice_losses();
    if (needs_repair && fits(&repair)) {
        needs_repair = false;
        done(&repair, snapshot_repair(env, own));
    }
}

static void take_checkpoint(void) {
    paused pause;
    if (!fits(&checkpoint))
        return;
    take_roots(&all_roots);
    repair_losses();
    if (!pause_begin(&pause, env, own))
        return;
    checkpoint_record(&pause);
    notice_losses();
    if (needs_repair)
        record_gap(INQ_GAP_SNAPSHOT, "a checkpoint is void: it met stores that no hook reported");
    done(&checkpoint, pause_end(&pause, INQ_CHECKPOINT_END));
    if (options.verify_every != NEVER)
        checkpoint.due = now() + options.verify_every;
}

static void record_unloading(void) {
    list gone = {0};
    if (may_have_unloaded)
        classes_find_unloaded(env, &gone);
    may_have_unloaded = false;
    for (size_t i = 0; i < gone.count; i++)
        lane_emit(own,
                  &(inq_event){.kind = INQ_CLASS_UNLOAD, .class_id = LIST_AT(&gone, uint32_t, i)});
    list_free(&gone);
}

const char *chores_open_window(uint32_t window, bool is_at_start) {
    weigh_heap();
    if (!is_at_start && predict(&opening) > options.max_pause) {
        if (scribe_open(window, 0))
            say("window %u was skipped: %s", window, excuse(&opening));
        scribe_close(excuse(&opening));
        return NULL;
    }
    may_have_unloaded = true;
    record_unloading(); /* into no trace: the next has never heard of them */
    notice_losses();
    needs_repair = false;
    const char *path;
    done(&opening, snapshot_open_window(env, own, window, !is_at_start, &path));
    last_roots = now();
    all_roots.due = next_second = last_roots + SECOND;
    checkpoint.due = last_roots + (options.verify_every != NEVER ? options.verify_every
                                                                 : first_checkpoint_after);
    thread_roots.complained = all_roots.complained = repair.complained = checkpoint.complained = 0;
    return path;
}

void chores_in_window(void) {
    uint64_t time = now();
    weigh_heap();
    if (time >= next_second) {
        next_second = time - next_second < SECOND ? next_second + SECOND : time + SECOND;
        inq_event sample = memory_sample(env);
        lane_emit(own, &sample);
        record_unloading();
    }
    if (time >= repair.due)
        repair_losses();

    /* A program that allocates slowly still gets some snapshots. */
    bool wants_roots = allocated >= bytes_between_roots ||
                       (allocated >= bytes_between_roots / 256 && time - last_roots >= SECOND);
    if (wants_roots && time >= all_roots.due)
        take_roots(&all_roots);
    else if (wants_roots && time >= thread_roots.due)
        take_roots(&thread_roots);
    if (options.verifies && time >= checkpoint.due)
        take_checkpoint();
}

void chores_close_window(void) {
    weigh_heap();
    record_unloading();
    repair_losses();
    if (options.verifies) {
        take_checkpoint();
        sleep_for(time_to_report);
    } else {
        take_roots(&thread_roots);
    }
    /* In this order, or a last record could name an object that was given its id off the record. */
    scribe_close(NULL);
    lanes_set_recording(false);
}

void chores_keep_ids(void) {
    if (!ids_run_low())
        return;
    weigh_heap();
    if (predict(&census) > options.max_pause)
        fail("object ids have run out, and %s", excuse(&census));
    else
        done(&census, census_take(env, own));
}
