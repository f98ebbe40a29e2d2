#include "cli/options.h"
#include "cli/text_traces.h"
#include "cli/traces.h"
#include "gc/barriers.h"
#include "gc/explore.h"
#include "gc/study.h"

#include <glib/gstdio.h>

enum {
    DEFAULT_PACE = 8,
    EXPLORED_TEXT_LIMIT = 1 << 20, /* bytes */
};

#define ALL_COLLECTORS "stw, generational, cms, g1, shenandoah"
#define SWEPT_HEAPS "1.1x,1.25x,1.5x,2x,2.5x,3x,4x,6x"

static char *collector_names, *barrier_name, *plugin, *omissions, *heap_sizes, *nursery_sizes;
static char *pace, *trigger;
static gboolean sweeps, has_fault, explores;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("collector", 0, &collector_names, "A,B", ALL_COLLECTORS " (default: all)"),
    CLI_VALUE_OPTION("heap", 0, &heap_sizes, "SIZE,...",
                     "Such as 64M, or 2x for twice the most that is alive at once"),
    CLI_VALUE_OPTION("nursery", 0, &nursery_sizes, "SIZE,...",
                     "The young part of the heap, as -Xmn (default: a third)"),
    CLI_FLAG_OPTION("sweep", 0, &sweeps, "Try heaps from 1.1x to 6x"),
    CLI_VALUE_OPTION("pace", 0, &pace, "N",
                     "References marked for each allocation or store (default 8)"),
    CLI_VALUE_OPTION("trigger", 0, &trigger, "PERCENT", "Start marking when the heap is this full"),
    CLI_VALUE_OPTION("barrier", 0, &barrier_name, "NAME", "Use this barrier instead"),
    CLI_VALUE_OPTION("plugin", 0, &plugin, "FILE.so", "Use a barrier of your own"),
    CLI_VALUE_OPTION("without", 0, &omissions, "PART,...",
                     "Leave out weak-read (that barrier) or rescan (of stacks)"),
    CLI_FLAG_OPTION("fault", 0, &has_fault, "Make shenandoah's compare-and-swap fail on bit 31"),
    CLI_FLAG_OPTION("explore", 0, &explores, "Try every interleaving of marking on a small trace"),
    G_OPTION_ENTRY_NULL,
};

/* An empty list is one empty item, so that an unset shell variable is refused. */
static GStrv split_list(const char *list) {
    GStrv items = g_strsplit(!list ? "" : *list ? list : " ", ",", -1);
    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return items;
}

static char *barrier_names(void) {
    GString *names = g_string_new(NULL);
    for (const inq_barrier *const *each = barriers; *each; each++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*each)->name);
    return g_string_free(names, FALSE);
}

static bool choose_barrier(cli_call *call, gc_request *request) {
    if (plugin && barrier_name)
        return !cli_fail(call, "give either --barrier or --plugin");
    if (plugin)
        return (request->barrier = barrier_load(plugin, &call->error)) != NULL;
    g_autofree char *names = barrier_names();
    for (const inq_barrier *const *each = barriers; *each; each++) {
        if (g_strcmp0(barrier_name, (*each)->name) == 0)
            request->barrier = *each;
    }
    return !barrier_name || request->barrier ||
           !cli_fail(call, "there is no barrier `%s`: choose from %s", barrier_name, names);
}

/* Another barrier makes little sense in a collector that is built around its own. */
static const char *default_collectors(const gc_request *request) {
    if (request->has_faulty_cas)
        return "shenandoah";
    if (request->barrier && request->barrier != &barrier_none)
        return "g1";
    return explores ? "cms,g1,shenandoah" : ALL_COLLECTORS;
}

static bool choose_collectors(cli_call *call, gc_request *request) {
    g_auto(GStrv) names =
        split_list(collector_names ? collector_names : default_collectors(request));
    for (char **name = names; *name; name++) {
        const collector *const *each = collectors;
        while (*each && g_ascii_strcasecmp((*each)->name, *name) != 0)
            each++;
        if (!*each)
            return !cli_fail(call, "there is no collector `%s`: choose from " ALL_COLLECTORS,
                             *name);
        if (!g_ptr_array_find(request->collectors, *each, NULL))
            g_ptr_array_add(request->collectors, (void *)*each);
    }
    if (has_fault && !g_ptr_array_find(request->collectors, &collector_shenandoah, NULL))
        return !cli_fail(call, "--fault needs the collector shenandoah");
    if (nursery_sizes && !g_ptr_array_find(request->collectors, &collector_generational, NULL))
        return !cli_fail(call, "--nursery needs the collector generational");
    return true;
}

static bool choose_omissions(cli_call *call, gc_request *request) {
    g_auto(GStrv) parts = split_list(omissions);
    for (char **part = parts; *part; part++) {
        if (g_str_equal(*part, "weak-read"))
            request->skips_weak_reads = true;
        else if (g_str_equal(*part, "rescan"))
            request->skips_rescan = true;
        else
            return !cli_fail(call, "--without takes weak-read or rescan, not `%s`", *part);
    }
    return true;
}

static bool parse_number(const char *text, const char *suffix, double least, double most,
                         double *number) {
    char *end;
    *number = g_ascii_strtod(text, &end);
    return g_str_equal(end, suffix) && *number >= least && *number <= most;
}

static bool parse_sizes(cli_call *call, const char *option, const char *text, GArray *sizes) {
    g_auto(GStrv) parts = split_list(text);
    for (char **part = parts; *part; part++) {
        gc_size size = {0};
        if (!g_str_has_suffix(*part, "x")) {
            if (!cli_parse_bytes(call, option, *part, &size.bytes))
                return false;
        } else if (!parse_number(*part, "x", 0.001, 1000, &size.times_live)) {
            return !cli_fail(call, "%s needs a multiple from 0.001x to 1000x, not `%s`", option,
                             *part);
        }
        g_array_append_val(sizes, size);
    }
    return true;
}

static bool choose_timing(cli_call *call, gc_request *request) {
    if (explores && (heap_sizes || nursery_sizes || sweeps || pace || trigger || has_fault))
        return !cli_fail(call, "--explore tries every schedule of one marking, so it takes no "
                               "size, --sweep, --pace, --trigger or --fault");
    if (sweeps && heap_sizes)
        return !cli_fail(call, "give either --sweep or the sizes to sweep with --heap");
    if (pace && !parse_number(pace, "", 0.001, 1e9, &request->pace))
        return !cli_fail(call, "--pace needs a number from 0.001 to 1e9, not `%s`", pace);
    double percent = 0;
    if (trigger &&
        !parse_number(trigger, g_str_has_suffix(trigger, "%") ? "%" : "", 1, 100, &percent))
        return !cli_fail(call, "--trigger needs a percentage from 1 to 100, not `%s`", trigger);
    request->trigger = (unsigned)percent;
    return parse_sizes(call, "--heap", sweeps ? SWEPT_HEAPS : heap_sizes, request->heaps) &&
           parse_sizes(call, "--nursery", nursery_sizes, request->nurseries);
}

static int refuse_to_explore(cli_call *call, const char *excess) {
    return cli_fail(call,
                    "%s is too large to explore: it has %s. The limits are %d objects, %d array "
                    "elements, %d threads and %d events",
                    call->operands[0], excess, EXPLORE_OBJECT_LIMIT, EXPLORE_ELEMENT_LIMIT,
                    EXPLORE_THREAD_LIMIT, EXPLORE_EVENT_LIMIT);
}

static inq_trace *open_any(cli_call *call, const char *path) {
    if (!cli_is_text_trace(path))
        return cli_open_trace(call, path);
    GStatBuf about;
    if (explores && g_stat(path, &about) == 0 && about.st_size > EXPLORED_TEXT_LIMIT) {
        refuse_to_explore(call, "more than 1 MiB of text");
        return NULL;
    }
    return cli_open_text_trace(call, path);
}

static int study(cli_call *call, inq_trace *trace, const gc_request *request) {
    if (explores) {
        g_autofree char *excess = explore_excess(trace);
        if (excess)
            return refuse_to_explore(call, excess);
        inq_trace_rewind(trace);
    }
    g_autoptr(future) known = cli_scan_trace(call, trace);
    g_autoptr(report) result = report_new("Simulated collection of %s", call->operands[0]);
    if (!known || !gc_study(trace, known, request, result, &call->error))
        return CLI_FAILED;
    call->report = g_steal_pointer(&result);
    return CLI_DONE;
}

static int run(cli_call *call) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GArray) heaps = g_array_new(FALSE, FALSE, sizeof(gc_size));
    g_autoptr(GArray) nurseries = g_array_new(FALSE, FALSE, sizeof(gc_size));
    gc_request request = {chosen,          .has_faulty_cas = has_fault, heaps,
                          nurseries,       .pace = DEFAULT_PACE,        explores,
                          cli_show_reading};
    if (!choose_barrier(call, &request) || !choose_collectors(call, &request) ||
        !choose_omissions(call, &request) || !choose_timing(call, &request))
        return CLI_FAILED;
    inq_trace *trace = open_any(call, call->operands[0]);
    return trace ? cli_close_trace(call, trace, study(call, trace, &request)) : CLI_FAILED;
}

static char *choices(const char *option) {
    return g_str_equal(option, "barrier")     ? barrier_names()
           : g_str_equal(option, "collector") ? g_strdup(ALL_COLLECTORS)
           : g_str_equal(option, "without")   ? g_strdup("weak-read, rescan")
                                              : NULL;
}

const cli_command cli_gc = {
    .name = "gc",
    .operands = "TRACE",
    .summary = "Replay a trace through collectors and barriers, and catch lost objects",
    .details = "TRACE may also be a text trace. The barriers are card, satb, satb-unmarked and\n"
               "dijkstra, and three that lose objects: none, satb-black and yuasa-one-by-one.",
    .examples = "  inquest gc app.inq\n"
                "  inquest gc app.inq --collector g1,shenandoah --sweep\n"
                "  inquest gc app.inq --collector generational --heap 1G --nursery 16M,64M,256M\n"
                "  inquest gc app.inq --collector g1 --barrier none --html lost.html\n"
                "  inquest gc examples/gc/lost-object.txt --barrier satb-black --explore\n",
    .options = options,
    .choices = choices,
    .finding_kinds = gc_finding_kinds,
    .operand_count = 1,
    .reports = true,
    .run = run,
};
