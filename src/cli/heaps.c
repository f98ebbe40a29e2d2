#include "cli/heaps.h"

#include "cli/traces.h"
#include "snapshot/naming.h"

static bool has_clock(const future *known) {
    return timeline_at(future_timeline(known), UINT64_MAX).nanos > 0;
}

bool cli_check_moment(cli_call *call, const future *known, moment when) {
    if (when.kind != MOMENT_TIME || has_clock(known))
        return true;
    cli_fail(call, "this trace has no times: name an event's number, `peak` or `end`");
    return false;
}

static bool open_trace(cli_call *call, heap_source *source) {
    source->trace = cli_open_trace(call, source->path);
    source->known = source->trace ? cli_scan_trace(call, source->trace) : NULL;
    if (source->trace && !source->known)
        cli_close_trace(call, source->trace, CLI_FAILED);
    return source->known != NULL;
}

static snapshot *snapshot_at(const heap_source *source, moment when) {
    g_autoptr(live_heap) replayed = heap_at(source->trace, source->known, when);
    snapshot *heap = snapshot_of_heap(replayed);
    heap->counts_weak = cli_counts_weak;
    heap->is_timeless = !has_clock(source->known);
    return heap;
}

static bool open_dumps(cli_call *call, char *const *paths, heap_source *source) {
    heap_dump *dumps[2];
    if (!cli_read_dumps(call, paths, dumps))
        return false;
    source->earlier_dump = dumps[1] ? dumps[0] : NULL;
    source->dump = dumps[dumps[1] != NULL];
    source->before = dumps[1] ? dumps[0]->heap : NULL;
    source->heap = source->dump->heap;
    return true;
}

bool cli_open_heaps(cli_call *call, char *const *paths, const char *at, const char *since,
                    heap_source *source) {
    *source = (heap_source){.path = paths[paths[1] != NULL]};
    moment when, earlier;
    if (!cli_parse_moment(call, "--at", at, &when) ||
        !cli_parse_moment(call, "--since", since, &earlier))
        return false;
    if (cli_is_dump(paths[0]) && (at || since)) {
        cli_fail(call, "%s needs a trace: a heap dump has only the moment when it was taken",
                 at ? "--at" : "--since");
        return false;
    }
    if (paths[1] || cli_is_dump(paths[0]))
        return open_dumps(call, paths, source);
    if (!open_trace(call, source))
        return false;
    if (cli_check_moment(call, source->known, earlier) &&
        cli_check_moment(call, source->known, when)) {
        source->before = since ? snapshot_at(source, earlier) : NULL;
        source->heap = snapshot_at(source, when);
        if (!source->before || source->before->now <= source->heap->now)
            return true;
        cli_fail(call, "--since %s is later than --at %s: swap them", since, at ? at : "end");
    }
    cli_close_heaps(call, source, CLI_FAILED);
    return false;
}

typedef struct moment_keys {
    const char *label, *time, *event, *nanos;
} moment_keys;

static void report_time(const heap_dump *dump, moment_keys keys, report *to) {
    g_autoptr(GDateTime) time =
        dump->millis ? g_date_time_new_from_unix_utc((gint64)(dump->millis / 1000)) : NULL;
    g_autofree char *taken = time ? g_date_time_format(time, "%F %T UTC") : NULL;
    report_add_fact(to, keys.time, keys.label, report_text(taken));
}

static void report_event(const snapshot *heap, const future *known, moment_keys keys, report *to) {
    bool is_end = heap->now + 1 >= future_timeline(known)->events;
    g_autofree char *now = name_moment(heap, heap->nanos, heap->now);
    g_autofree char *words = g_strconcat(now, is_end ? ", the end of the trace" : "", NULL);
    report_add_fact(to, NULL, keys.label, report_text(words));
    report_add_fact(to, keys.event, NULL, report_id(heap->now));
    report_add_fact(to, keys.nanos, NULL, time_in(heap, heap->nanos));
}

void cli_report_moments(const heap_source *source, report *to) {
    static const moment_keys since = {"Since", "since.time", "since.event", "since.nanos"},
                             at = {"At", "at.time", "at.event", "at.nanos"};
    if (source->trace) {
        if (source->before)
            report_event(source->before, source->known, since, to);
        report_event(source->heap, source->known, at, to);
        return;
    }
    if (source->before)
        report_time(source->earlier_dump, since, to);
    report_time(source->dump, at, to);
    object_layout layout = source->dump->layout;
    report_add_fact(to, "layout.array_header", NULL, report_bytes(layout.array_header));
    report_add_fact(to, "layout.reference", NULL, report_bytes(layout.reference));
    report_add_fact(to, "layout.alignment", NULL, report_bytes(layout.alignment));
}

int cli_close_heaps(cli_call *call, heap_source *source, int status) {
    if (source->dump)
        return cli_close_dumps(call, source->earlier_dump, source->dump, status);
    g_clear_pointer(&source->before, snapshot_free);
    g_clear_pointer(&source->heap, snapshot_free);
    future_free(source->known);
    return cli_close_trace(call, source->trace, status);
}
