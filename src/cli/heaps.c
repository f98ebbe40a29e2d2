#include "cli/heaps.h"

#include "cli/traces.h"
#include "input/kind.h"

#include <inttypes.h>

static bool open_trace(cli_call *call, heap_source *source) {
    g_autoptr(input) in = input_open(source->path);
    input_kind kind = input_kind_of(in);
    if (kind != INPUT_TRACE && input_head(in).length) {
        cli_fail(call, "%s is neither a trace nor a heap dump: it is %s", source->path,
                 input_kind_description(kind));
        return false;
    }
    source->trace = cli_open_trace(call, source->path);
    source->known = source->trace ? cli_scan_trace(call, source->trace) : NULL;
    if (source->known)
        source->taken = g_ptr_array_new_with_free_func((GDestroyNotify)snapshot_free);
    else if (source->trace)
        cli_close_trace(call, source->trace, CLI_FAILED);
    return source->known != NULL;
}

bool cli_open_heaps(cli_call *call, const char *path, const char *option, heap_source *source) {
    *source = (heap_source){.path = path};
    if (!cli_is_dump(path))
        return open_trace(call, source);
    if (option)
        cli_fail(call, "%s needs a trace: a heap dump has only the moment when it was taken",
                 option);
    else
        source->dump = cli_read_dump(call, path);
    return source->dump != NULL;
}

const snapshot *cli_heap_at(heap_source *source, moment when) {
    if (source->dump)
        return source->dump->heap;
    g_autoptr(live_heap) replayed = heap_at(source->trace, source->known, when);
    snapshot *heap = snapshot_of_heap(replayed);
    heap->counts_weak = cli_counts_weak;
    g_ptr_array_add(source->taken, heap);
    return heap;
}

void cli_report_moment(const heap_source *source, const snapshot *heap, bool is_earlier,
                       report *to) {
    const char *label = is_earlier ? "Since" : "At";
    if (source->dump) {
        g_autofree char *taken = cli_dump_time(source->dump);
        report_add_fact(to, is_earlier ? "since.time" : "at.time", label, report_text(taken));
        return;
    }
    bool is_end = heap->now + 1 >= future_timeline(source->known)->events;
    g_autofree char *time = report_format(report_nanos(heap->nanos));
    g_autofree char *words = g_strdup_printf("%s, event %" PRIu64 "%s", time, heap->now,
                                             is_end ? ", the end of the trace" : "");
    report_add_fact(to, NULL, label, report_text(words));
    report_add_fact(to, is_earlier ? "since.event" : "at.event", NULL, report_id(heap->now));
    report_add_fact(to, is_earlier ? "since.nanos" : "at.nanos", NULL, report_nanos(heap->nanos));
}

int cli_close_heaps(cli_call *call, heap_source *source, int status) {
    if (source->dump)
        return cli_close_dumps(call, source->dump, NULL, status);
    g_ptr_array_unref(source->taken);
    future_free(source->known);
    return cli_close_trace(call, source->trace, status);
}
