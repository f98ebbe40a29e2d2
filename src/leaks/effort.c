/*
 * A first lambda, a closing printf or the recorder's first look at metaspace each allocate some
 * hundred KiB, which is more than the whole of a small program does. The JDK's share is known by
 * the classes that it loads on the way: it is what one line allocates between two such loads.
 */
#include "leaks/effort.h"

#include <glib.h>

enum {
    MOST_EVENTS = 1 << 23, /* a longer trace drowns all this, and is not read once more for it */
    EVENTS_BETWEEN_LOADS = 1 << 15,
    WARM_UP_DISCOUNT = 1 << 10, /* not all, since loading classes may be the program's work */
    MOST_BYTES_AN_EVENT = 256,  /* one huge array is not much work */
    SMALLEST_PHASE = 1 << 17,
    BUSY_SHARE = 16,
};

typedef struct line_use {
    uint64_t objects;
    size_t last_tick;
} line_use;

/* `spent` has the bytes that follow each tick. `uses` is by context, and its first is for all. */
static void discount_chores(inq_trace *trace, unsigned shift, double *spent, line_use *uses) {
    inq_site_id line = 0;
    inq_thread_id loading = 0; /* the thread of the latest load, while that line is at work */
    uint64_t loaded = 0;
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        size_t tick = event->number >> shift;
        bool allocates = event->kind == INQ_ALLOC || event->kind == INQ_ALLOC_ARRAY;
        if (allocates && !event->thread) {
            spent[tick] -= (double)event->size;
        } else if (allocates) {
            loading = event->context == line ? loading : 0;
            line = event->context;
            uses[0].objects++;
            if (line)
                uses[line] = (line_use){uses[line].objects + 1, tick};
        } else if (event->kind == INQ_CLASS_LOAD && event->thread &&
                   !(inq_trace_class(trace, event->class_id)->flags & INQ_APPLICATION)) {
            bool is_near =
                event->thread == loading && event->number - loaded < EVENTS_BETWEEN_LOADS;
            for (size_t each = loaded >> shift; is_near && each < tick; each++)
                spent[each] /= WARM_UP_DISCOUNT;
            loading = event->thread;
            loaded = event->number;
        }
    }
    inq_trace_rewind(trace);
}

effort effort_measure(inq_trace *trace, const timeline *line) {
    uint32_t sites = inq_trace_limits(trace).sites;
    g_autofree line_use *uses = g_new0(line_use, sites + 1);
    double *bytes = g_new0(double, line->count);
    for (size_t tick = 1; tick < line->count; tick++)
        bytes[tick] = (double)(line->ticks[tick].allocated - line->ticks[tick - 1].allocated);
    if (line->events <= MOST_EVENTS)
        discount_chores(trace, line->shift, bytes + 1, uses);
    double most = (double)((uint64_t)MOST_BYTES_AN_EVENT << line->shift);
    for (size_t tick = 1; tick < line->count; tick++)
        bytes[tick] = bytes[tick - 1] + CLAMP(bytes[tick], 0, most);

    size_t last_phase = 0;
    for (const line_use *each = uses + 1; each < uses + sites; each++) {
        if (each->objects * BUSY_SHARE > uses[0].objects &&
            bytes[line->count - 1] - bytes[each->last_tick] >= SMALLEST_PHASE)
            last_phase = MAX(last_phase, each->last_tick);
    }
    return (effort){bytes, last_phase};
}
