#include "heap/verify_locals.h"

/* The locals of one frame. */
typedef struct reported_frame {
    const reported_local *first, *end;
    inq_method_id method;
} reported_frame;

void local_checks_init(local_checks *checks, const inq_trace *trace) {
    *checks = (local_checks){
        .reported = g_array_new(FALSE, FALSE, sizeof(reported_local)),
        .differences = g_array_new(FALSE, FALSE, sizeof(reported_local)),
        .awaited = g_hash_table_new(g_direct_hash, g_direct_equal),
    };
    stacks_init(&checks->replayed, trace);
}

void local_checks_clear(local_checks *checks) {
    stacks_clear(&checks->replayed);
    g_array_unref(checks->reported);
    g_array_unref(checks->differences);
    g_hash_table_unref(checks->awaited);
}

void local_checks_withdraw(local_checks *checks) {
    g_array_set_size(checks->reported, 0);
}

static size_t count_wrong(const thread_stack *stack, size_t place, reported_frame frame) {
    if (stack->frames[place].method != frame.method)
        return SIZE_MAX;
    size_t wrong = 0;
    for (const reported_local *local = frame.first; local < frame.end; local++)
        wrong += stack_slot(stack, &stack->frames[place], local->slot) != local->actual;
    return wrong;
}

/* The first frame from `from` that agrees; else the last of those nearest to it; else SIZE_MAX. */
static size_t find_frame(const thread_stack *stack, size_t from, reported_frame frame) {
    size_t best = SIZE_MAX;
    size_t fewest = SIZE_MAX - 1;
    for (size_t place = from; stack && place < stack->depth + stack->popped && fewest; place++) {
        size_t wrong = count_wrong(stack, place, frame);
        if (wrong < fewest || (wrong == fewest && place < stack->depth)) {
            best = place;
            fewest = wrong;
        }
    }
    return best;
}

static bool has_frame(const thread_stack *stack, size_t from, reported_frame frame) {
    size_t place = find_frame(stack, from, frame);
    return place != SIZE_MAX && count_wrong(stack, place, frame) == 0;
}

static bool is_virtual(const local_checks *checks, inq_thread_id thread) {
    return inq_trace_thread(checks->replayed.trace, thread)->flags & INQ_VIRTUAL;
}

/* On JDK 21 a virtual thread takes its carrier's identity to set a timer or wake another. The JVM
 * then reports its frames as the carrier's, and does not say whose they are. */
static bool is_carried(const local_checks *checks, reported_frame frame) {
    if (is_virtual(checks, frame.first->thread))
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, checks->replayed.threads);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const thread_stack *stack = value;
        if (is_virtual(checks, stack->thread) && has_frame(stack, 0, frame))
            return true;
    }
    return false;
}

/* Returns where the search for the thread's next frame starts. */
static size_t check_frame(local_checks *checks, size_t from, reported_frame frame, bool is_top) {
    const thread_stack *stack = stacks_of(&checks->replayed, frame.first->thread);
    if (!has_frame(stack, from, frame) && is_carried(checks, frame)) {
        checks->checked += (uint64_t)(frame.end - frame.first);
        return from;
    }
    size_t place = find_frame(stack, from, frame);
    bool agrees = true;
    for (const reported_local *local = frame.first; local < frame.end; local++) {
        reported_local found = *local;
        found.recorded =
            place == SIZE_MAX ? 0 : stack_slot(stack, &stack->frames[place], local->slot);
        checks->checked++;
        if (found.recorded == found.actual) {
            checks->in_flight += place != SIZE_MAX && place >= stack->depth;
            continue;
        }
        agrees = false;
        if (is_top) {
            void *thread = GSIZE_TO_POINTER(local->thread);
            found.earlier = GPOINTER_TO_UINT(g_hash_table_lookup(checks->awaited, thread));
            g_hash_table_insert(checks->awaited, thread,
                                GUINT_TO_POINTER(checks->differences->len + 1));
        }
        g_array_append_val(checks->differences, found);
    }
    return agrees && place != SIZE_MAX ? place + 1 : from;
}

static void check_reported(local_checks *checks) {
    const reported_local *next = (const reported_local *)checks->reported->data;
    const reported_local *end = next + checks->reported->len;
    for (size_t from = 0; next < end;) {
        reported_frame frame = {next, next,
                                inq_trace_site(checks->replayed.trace, next->site)->method};
        while (next < end && next->thread == frame.first->thread &&
               next->depth == frame.first->depth)
            frame.end = ++next;
        bool is_top = next == end || next->thread != frame.first->thread;
        from = check_frame(checks, from, frame, is_top);
        from = is_top ? 0 : from;
    }
    g_array_set_size(checks->reported, 0);
}

static void excuse(local_checks *checks, const inq_event *event) {
    void *latest = NULL;
    g_hash_table_steal_extended(checks->awaited, GSIZE_TO_POINTER(event->thread), NULL, &latest);
    const inq_trace *trace = checks->replayed.trace;
    for (guint place = GPOINTER_TO_UINT(latest); place;) {
        reported_local *local = &g_array_index(checks->differences, reported_local, place - 1);
        local->is_in_flight = (event->kind == INQ_LOCAL || event->kind == INQ_PARAMETER) &&
                              event->index == local->slot && event->value == local->actual &&
                              inq_trace_site(trace, event->site)->method ==
                                  inq_trace_site(trace, local->site)->method;
        checks->in_flight += local->is_in_flight;
        place = local->earlier;
    }
}

void local_checks_follow(local_checks *checks, const inq_event *event) {
    stacks_apply(&checks->replayed, event);
    if (event->kind >= INQ_ENTER && event->kind <= INQ_UNWIND) {
        if (G_UNLIKELY(g_hash_table_size(checks->awaited)))
            excuse(checks, event);
    } else if (event->kind == INQ_CHECKPOINT) {
        checks->checkpoint++;
    } else if (event->kind == INQ_CHECK_LOCAL) {
        reported_local local = {event->subject, event->site,        event->depth,
                                event->index,   checks->checkpoint, .actual = event->value};
        g_array_append_val(checks->reported, local);
    } else if (event->kind == INQ_CHECKPOINT_END && checks->reported->len) {
        check_reported(checks);
    }
}
