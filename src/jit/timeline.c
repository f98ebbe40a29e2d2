/* The run over time: charts for the page, and the same as Trace Event JSON. */
#include "jit/reports.h"
#include "jit/sites.h"

#include <errno.h>
#include <jansson.h>

enum {
    BARS_ON_PAGE = 5000,
    POINTS_ON_PAGE = 500
};

typedef struct happening {
    const char *lane, *label, *category;
    jit_time start, span; /* JIT_NEVER for a moment */
    const jit_compilation *code;
} happening;

static GArray *happenings_of(jit_view *view) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(happening));
    const jit_log *log = view->log;
    static const char *const tiers[] = {"native", "tier 1", "tier 2", "tier 3", "tier 4"};
    for (guint i = 0; i < log->compilations->len; i++) {
        const jit_compilation *code = log->compilations->pdata[i];
        const char *name = code->method->name;
        const char *lane = code->thread ? code->thread : jit_compiler_name(code->compiler);
        const char *tier = code->outcome == JIT_FAILED ? "failed" : tiers[code->level];
        jit_time span = jit_span(code->started, code->finished);
        jit_time start = span == JIT_NEVER ? code->installed : code->started;
        if (lane && start != JIT_NEVER && code->outcome != JIT_STALE)
            g_array_append_vals(all, &(happening){lane, name, tier, start, span, code}, 1);
        if (jit_was_invalidated(code))
            g_array_append_vals(
                all,
                &(happening){"Invalidations", name, "invalidated", code->retired, JIT_NEVER, code},
                1);
        for (const jit_trap *trap = code->traps; trap; trap = trap->next) {
            const char *label =
                view_phrase(view, "%s in %s, %s", trap->reason, trap->place.method->name,
                            view_times(view, trap->count));
            span = trap->last > trap->first ? trap->last - trap->first : JIT_NEVER;
            g_array_append_vals(all, &(happening){"Traps", label, "trap", trap->first, span, code},
                                1);
        }
    }
    return all;
}

static void add_timeline(jit_view *view) {
    static const report_column columns[] = {
        {NULL, "Lane", REPORT_TEXT},      {NULL, "Start", REPORT_NANOS},
        {NULL, "Duration", REPORT_NANOS}, {NULL, "Method", REPORT_NAME},
        {NULL, "Kind", REPORT_TEXT},      {0},
    };
    g_autoptr(GArray) all = happenings_of(view);
    g_autoptr(GPtrArray) ranking = jit_ranking_new();
    for (guint i = 0; i < all->len; i++) {
        const happening *one = &g_array_index(all, happening, i);
        bool is_setback =
            g_str_equal(one->lane, "Traps") || g_str_equal(one->lane, "Invalidations");
        jit_rank(ranking, (uint64_t)(one->span + 1) + (is_setback ? 10 : 0), one);
    }
    if (ranking->len > BARS_ON_PAGE)
        jit_sort_heaviest(ranking);
    report_table *timeline = report_add_timeline(
        view->out, NULL,
        ranking->len > BARS_ON_PAGE ? "Timeline: the 5,000 longest events" : "Timeline", columns);
    for (guint i = 0; i < MIN(ranking->len, BARS_ON_PAGE); i++) {
        const happening *one = ((const jit_ranked *)ranking->pdata[i])->item;
        REPORT_ROW(timeline, report_text(one->lane), jit_time_cell(one->start),
                   jit_time_cell(one->span), report_name(one->label), report_text(one->category));
    }
}

/* Each point is the lowest of those that it stands for. */
static void add_cache_chart(jit_view *view) {
    static const report_column columns[] = {
        {"nanos", "Time", REPORT_NANOS}, {"free", "Free", REPORT_BYTES}, {0}};
    report_table *series = report_add_series(view->out, "code_cache", "Code cache", columns);
    report_add_hints(series, REPORT_NOT_IN_TEXT);
    const GArray *samples = view->log->cache_samples;
    guint stride = samples->len / POINTS_ON_PAGE + 1;
    for (guint first = 0; first < samples->len; first += stride) {
        jit_cache_sample lowest = g_array_index(samples, jit_cache_sample, first);
        for (guint i = first; i < MIN(first + stride, samples->len); i++) {
            if (g_array_index(samples, jit_cache_sample, i).free < lowest.free)
                lowest = g_array_index(samples, jit_cache_sample, i);
        }
        REPORT_ROW(series, jit_time_cell(lowest.time), report_bytes(lowest.free));
    }
}

static size_t steps_in(const jit_log *log) {
    return log->traps_fired ? (size_t)MIN(log->end / log->trap_times.step + 1, JIT_HISTOGRAM_SIZE)
                            : 0;
}

static uint64_t trap_rate(const jit_log *log, size_t step) {
    uint64_t span = (uint64_t)log->trap_times.step;
    return (log->trap_times.counts[step] * 1000 + span - 1) / span;
}

static void add_trap_chart(jit_view *view) {
    static const report_column columns[] = {
        {"nanos", "Time", REPORT_NANOS}, {"per_second", "Traps a second", REPORT_COUNT}, {0}};
    report_table *series = report_add_series(view->out, "trap_rate", "Rate of traps", columns);
    report_add_hints(series, REPORT_NOT_IN_TEXT);
    const jit_log *log = view->log;
    for (size_t i = 0; i < steps_in(log); i++)
        REPORT_ROW(series, jit_time_cell((jit_time)i * log->trap_times.step),
                   report_count(trap_rate(log, i)));
}

void jit_add_charts(jit_view *view) {
    add_timeline(view);
    add_cache_chart(view);
    add_trap_chart(view);
}

static void write_event(FILE *out, json_t *event) {
    fputs(",\n", out);
    json_dumpf(event, out, JSON_COMPACT);
    json_decref(event);
}

static json_int_t microseconds(jit_time time) {
    return time * 1000;
}

static void write_counter(FILE *out, const char *name, jit_time time, uint64_t value) {
    write_event(out, json_pack("{ss ss si sI s{sI}}", "ph", "C", "name", name, "pid", 1, "ts",
                               microseconds(time), "args", "value", (json_int_t)value));
}

static int lane_number(FILE *out, GHashTable *lanes, const char *lane) {
    int number = GPOINTER_TO_INT(g_hash_table_lookup(lanes, lane));
    if (number)
        return number;
    number = (int)g_hash_table_size(lanes) + 1;
    g_hash_table_insert(lanes, (void *)lane, GINT_TO_POINTER(number));
    write_event(out, json_pack("{ss ss si si s{ss}}", "ph", "M", "name", "thread_name", "pid", 1,
                               "tid", number, "args", "name", lane));
    return number;
}

/* Slices of one lane must nest, and runs of traps need not: those are moments here. */
static void write_happening(FILE *out, int lane, const happening *one) {
    json_t *event =
        json_pack("{ss ss si si sI s{sI ss}}", "name", one->label, "cat", one->category, "pid", 1,
                  "tid", lane, "ts", microseconds(one->start), "args", "compile_id",
                  (json_int_t)one->code->id, "signature", one->code->method->signature);
    bool is_moment = one->span == JIT_NEVER || g_str_equal(one->category, "trap");
    json_object_set_new(event, "ph", json_string(is_moment ? "i" : "X"));
    if (!is_moment)
        json_object_set_new(event, "dur", json_integer(microseconds(one->span)));
    write_event(out, event);
}

int jit_write_trace_events(jit_view *view, FILE *out) {
    const jit_log *log = view->log;
    g_autoptr(GArray) all = happenings_of(view);
    g_autoptr(GHashTable) lanes = g_hash_table_new(g_str_hash, g_str_equal);
    fputs("{\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"JIT\"}}",
          out);
    for (guint i = 0; i < all->len; i++) {
        const happening *one = &g_array_index(all, happening, i);
        write_happening(out, lane_number(out, lanes, one->lane), one);
    }
    for (guint i = 0; i < log->cache_samples->len; i++) {
        jit_cache_sample sample = g_array_index(log->cache_samples, jit_cache_sample, i);
        write_counter(out, "Free code cache", sample.time, sample.free);
    }
    for (size_t i = 0; i < steps_in(log); i++)
        write_counter(out, "Traps a second", (jit_time)i * log->trap_times.step, trap_rate(log, i));
    fputs("\n]}\n", out);
    return ferror(out) ? errno : 0;
}
