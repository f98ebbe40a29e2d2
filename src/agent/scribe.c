#include "agent/scribe.h"

#include "agent/control.h"
#include "agent/failure.h"
#include "agent/merge.h"
#include "agent/options.h"
#include "agent/output.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STALL_STEPS = 50
};
static const uint64_t stall_step = SECOND / 10;
static const uint64_t closing_bytes = 100 << 10; /* an index and the end mark, at most */
static const uint64_t flush_interval = SECOND / 2;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
CONDITION(progress);

/* The agent's thread makes one request at a time. */
static struct {
    void (*run)(void); /* NULL once it is answered */
    uint32_t window, first_unused_block;
    const char *stopped_because;
} request;
static bool has_stopped;
static _Atomic uint64_t cuts_done;
static list left_alone; /* of char * */

static trace_writer *writer;
static const char *path;
static uint64_t opened_at, flushed_at;
static size_t left_alone_written;
static uint64_t size, full_size;
static atomic_bool is_full;

static void check(int error) {
    if (error)
        fail("cannot write %s: %s", path, strerror(error));
}

static void open_trace(void) {
    int fd = output_create(&path);
    writer = fd < 0 ? NULL : trace_writer_new(fd);
    if (!writer) {
        fail_for_memory();
        return;
    }
    opened_at = flushed_at = now();
    left_alone_written = 0;
    size = 0;
    full_size = NEVER;
    merge_into(writer, request.first_unused_block);
    output_write_properties(writer, request.window);
    trace_writer_flush(writer);
}

static void write_left_alone(void) {
    for (;; left_alone_written++) {
        pthread_mutex_lock(&lock);
        const char *text = left_alone_written < left_alone.count
                               ? LIST_AT(&left_alone, char *, left_alone_written)
                               : NULL;
        pthread_mutex_unlock(&lock);
        if (!text)
            return;
        merge_own_event(&(inq_event){.kind = INQ_GAP, .gap = INQ_GAP_METHOD, .text = text});
    }
}

static void close_trace(const char *stopped_because) {
    if (!writer)
        return;
    write_left_alone();
    merge_into(NULL, 0);
    is_full = false;
    lanes_throttle(false);
    trace_writer_flush(writer);
    if (options.max_size != NEVER)
        output_make_room(trace_writer_size(writer) + closing_bytes);
    check(trace_writer_close(writer, stopped_because));
    writer = NULL;
}

static void close_as_requested(void) {
    close_trace(request.stopped_because);
}

/* Several windows fit in max-size, so that deleting the oldest leaves most of it. But each should
 * be mostly events, not snapshot. */
static void set_full_size(void) {
    if (!writer)
        return;
    trace_writer_flush(writer);
    full_size = 2 * trace_writer_size(writer);
    full_size = full_size < options.max_size / 4 ? options.max_size / 4 : full_size;
    full_size = full_size > options.max_size / 2 ? options.max_size / 2 : full_size;
}

static void do_nothing(void) {
}

static void answer_request(void) {
    if (request.run)
        request.run();
    pthread_mutex_lock(&lock);
    request.run = NULL;
    pthread_cond_broadcast(&progress);
    pthread_mutex_unlock(&lock);
}

static void follow_cut(cut step) {
    if (step.kind == CUT_LANE)
        merge_lane(&lanes[step.lane], step.value);
    else if (step.kind == CUT_CALL)
        answer_request();
    else if (writer && step.kind == CUT_TIME && step.value > opened_at)
        merge_time(step.value - opened_at);
    else if (writer && step.kind != CUT_TIME)
        merge_own_event(
            &(inq_event){.kind = step.kind == CUT_GC_START ? INQ_GC_START : INQ_GC_END});
}

static void tend_trace(void) {
    write_left_alone();
    if (now() - flushed_at >= flush_interval ||
        trace_writer_pending(writer) > options.max_size / 16) {
        trace_writer_flush(writer);
        flushed_at = now();
    }
    if (size != trace_writer_size(writer) && options.max_size != NEVER) {
        size = trace_writer_size(writer);
        output_make_room(size);
        is_full = size >= full_size;
        lanes_throttle(is_full); /* until the agent's thread ends the window */
        control_wake();
    }
    check(trace_writer_error(writer));
}

static void *run(void *unused) {
    list cuts = {0};
    while (!failure()) {
        lanes_take_cuts(&cuts);
        for (size_t i = 0; i < cuts.count && !failure(); i++, cuts_done++)
            follow_cut(LIST_AT(&cuts, cut, i));
        if (writer)
            tend_trace();
    }
    lanes_set_recording(false);
    close_trace(failure());
    list_free(&cuts);
    pthread_mutex_lock(&lock);
    has_stopped = true;
    pthread_cond_broadcast(&progress);
    pthread_mutex_unlock(&lock);
    return unused;
}

bool scribe_start(void) {
    if (!merge_start())
        return false;
    /* The program's signals are not ours, and a file size limit should be an error, not one. */
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (error) {
        fail("cannot start a thread: %s", strerror(error));
        return false;
    }
    pthread_setname_np(thread, "Inquest writer");
    pthread_detach(thread);
    return true;
}

static void ask(void (*what)(void)) {
    static bool has_stalled;
    pthread_mutex_lock(&lock);
    if (!failure())
        request.run = what;
    pthread_mutex_unlock(&lock);
    lanes_cut_and_mark(CUT_CALL);
    pthread_mutex_lock(&lock);
    uint64_t seen = cuts_done;
    for (int steps = 0; (request.run || failure()) && !has_stopped && !has_stalled;) {
        wait_until(&progress, &lock, now() + stall_step);
        steps = seen == cuts_done ? steps + 1 : 0;
        seen = cuts_done;
        has_stalled = steps == (failure() ? STALL_STEPS / 5 : STALL_STEPS);
    }
    pthread_mutex_unlock(&lock);
    if (has_stalled)
        fail("the disk under %s has stalled", options.output);
}

const char *scribe_open(uint32_t window, uint32_t first_unused_block) {
    request.window = window;
    request.first_unused_block = first_unused_block;
    ask(open_trace);
    return failure() ? NULL : path;
}

void scribe_close(const char *stopped_because) {
    request.stopped_because = stopped_because;
    ask(close_as_requested);
}

void scribe_restart_ids(void) {
    ask(merge_restart_ids);
}

void scribe_catch_up(void) {
    ask(do_nothing);
}

void scribe_note_snapshot_end(void) {
    ask(set_full_size);
}

bool scribe_is_full(void) {
    return is_full;
}

void scribe_note_left_alone(span class_name, span method_name, const char *cause) {
    char *text;
    if (asprintf(&text, "%.*s%s%.*s: %s", (int)class_name.size, class_name.bytes,
                 method_name.size ? "." : "", (int)method_name.size, method_name.bytes,
                 cause) < 0) {
        fail_for_memory();
        return;
    }
    for (size_t i = 0; i < class_name.size && text[i]; i++)
        text[i] = (char)(text[i] == '/' ? '.' : text[i]);
    pthread_mutex_lock(&lock);
    char **place = LIST_ADD(&left_alone, char *);
    if (place)
        *place = to_utf8(text);
    else
        free(text);
    pthread_mutex_unlock(&lock);
}
