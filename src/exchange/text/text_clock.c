#include "exchange/text/text_clock.h"

#include "input/decorations.h"

static const int64_t millisecond = 1000000;
static const int64_t second = 1000000000;

void text_clock_init(text_clock *clock, trace_writer *draft) {
    *clock = (text_clock){.draft = draft, .decorations = g_string_new(NULL)};
}

void text_clock_clear(text_clock *clock) {
    g_string_free(clock->decorations, TRUE);
    g_free(clock->started);
}

void text_clock_start_part(text_clock *clock) {
    clock->opens_part = true;
}

/* Uptimes are kept as they are, so that the trace's times are those of the GC log. */
static void start(text_clock *clock, slice decorations, int64_t now) {
    int64_t uptime = decorations_uptime(decorations);
    int64_t date = decorations_date(decorations);
    clock->is_running = true;
    clock->origin = uptime < 0 ? now : 0;
    if (date < 0)
        return;
    g_autoptr(GDateTime) started = g_date_time_new_from_unix_utc((date - MAX(uptime, 0)) / second);
    clock->started = g_date_time_format_iso8601(started);
}

void text_clock_see(text_clock *clock, slice decorations) {
    GString *latest = clock->decorations;
    if (G_LIKELY(slice_equal(decorations, (slice){latest->str, latest->len})))
        return;
    g_string_append_len(g_string_truncate(latest, 0), decorations.start,
                        (gssize)decorations.length);
    int64_t now = decorations_clock(decorations);
    if (now < 0)
        return;
    if (!clock->is_running)
        start(clock, decorations, now);
    int64_t nanos = now - clock->origin;
    /* Threads take the time before they queue to write, so it can step back a little. */
    int64_t slack = CLAMP(clock->nanos / 2, 10 * millisecond, second);
    clock->has_restarted = clock->opens_part && nanos < clock->nanos - slack;
    clock->opens_part = false;
    if (nanos < clock->nanos + millisecond)
        return;
    clock->nanos = nanos;
    trace_write_time(clock->draft, &(inq_event){.nanos = (uint64_t)nanos});
}
