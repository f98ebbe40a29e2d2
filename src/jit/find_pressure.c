/* The JIT short of room or of time: the code cache, the queues, and very slow compilations. */
#include "jit/diagnosis.h"
#include "jit/sites.h"

enum {
    /* From half full, the JVM raises its thresholds exponentially, and may never fill the rest. */
    TIGHT_PERCENT = 50,
    VERY_TIGHT_PERCENT = 66,
    NOTABLE_WAIT = 2000,
    BAD_WAIT = 10000,
    NOTABLE_COMPILE = 2000,
    BAD_COMPILE = 10000
};

typedef struct cache_use {
    uint64_t capacity, least_free;
    jit_time fullest;
} cache_use;

/* Unless an option gives the size, the most that was ever free is nearly that. */
static cache_use cache_use_of(const jit_log *log) {
    cache_use use = {log->options.cache_size, UINT64_MAX, 0};
    for (guint i = 0; i < log->cache_samples->len; i++) {
        jit_cache_sample sample = g_array_index(log->cache_samples, jit_cache_sample, i);
        use.capacity = MAX(use.capacity, sample.free);
        if (sample.free < use.least_free)
            use = (cache_use){use.capacity, sample.free, sample.time};
    }
    use.least_free = MIN(use.least_free, use.capacity);
    return use;
}

static uint64_t failures_for_room(const jit_log *log) {
    uint64_t count = 0;
    for (guint i = 0; i < log->compilations->len; i++)
        count += jit_failed_for_room(log->compilations->pdata[i]);
    return count;
}

void jit_find_cache_trouble(jit_diagnosis *self) {
    jit_view *view = self->view;
    const jit_log *log = view->log;
    cache_use use = cache_use_of(log);
    uint64_t failures = failures_for_room(log), used = use.capacity - use.least_free;
    double percent = use.capacity ? 100.0 * (double)used / (double)use.capacity : 0;
    report_finding *finding;
    if (log->cache_full_count || failures) {
        finding = jit_add_finding(self, (jit_subject){REPORT_ERROR, "code_cache_full", NULL, 1},
                                  "The code cache is full, so compilation stopped");
        if (log->cache_full_count)
            report_add_evidence(finding, "The JVM said so %s, first at %s.",
                                view_times(view, log->cache_full_count),
                                view_moment(view, log->cache_first_full));
        if (failures)
            report_add_evidence(finding, "A compilation failed for lack of room %s.",
                                view_times(view, failures));
    } else if (percent >= TIGHT_PERCENT) {
        finding = jit_add_finding(
            self,
            (jit_subject){percent >= VERY_TIGHT_PERCENT ? REPORT_WARNING : REPORT_INFO,
                          "code_cache_tight", NULL, 1},
            "The code cache is %.0f%% full, which holds compilation back", percent);
        report_add_evidence(finding, "From half full, the JVM makes methods wait ever longer for "
                                     "compilation, and gives no warning.");
    } else {
        return;
    }
    if (log->cache_samples->len)
        report_add_evidence(finding, "At %s, only %s of %s was free, in all its segments together.",
                            view_moment(view, use.fullest),
                            view_value(view, report_bytes(use.least_free)),
                            view_value(view, report_bytes(use.capacity)));
    uint64_t megabytes = CLAMP(use.capacity >> 19, use.capacity ? 240 : 512, 2048);
    report_add_advice(finding, "Give it more room: `-XX:ReservedCodeCacheSize=%um`.",
                      (unsigned)megabytes);
}

/* The JVM takes the hottest method first, so a lukewarm one may wait long while all is well. A
 * delay is when a tenth of them do. */
static void find_queue_delay(jit_diagnosis *self, bool optimizing) {
    jit_view *view = self->view;
    const jit_log *log = view->log;
    g_autoptr(GPtrArray) waits = jit_ranking_new();
    for (guint i = 0; i < log->compilations->len; i++) {
        const jit_compilation *code = log->compilations->pdata[i];
        jit_time wait =
            jit_span(code->queued, code->started != JIT_NEVER ? code->started : code->installed);
        if (wait != JIT_NEVER && code->outcome != JIT_STALE &&
            jit_is_optimizing(code) == optimizing)
            jit_rank(waits, (uint64_t)wait, code);
    }
    if (!jit_sort_heaviest(waits)->len)
        return;
    const jit_ranked *longest = waits->pdata[0], *tenth = waits->pdata[waits->len / 10];
    const jit_ranked *median = waits->pdata[waits->len / 2];
    if (tenth->weight < NOTABLE_WAIT)
        return;
    const jit_compilation *code = longest->item;
    report_finding *finding = jit_add_finding(
        self,
        (jit_subject){tenth->weight >= BAD_WAIT ? REPORT_WARNING : REPORT_INFO, "queue_delay", NULL,
                      tenth->weight},
        "%s falls behind: a tenth of its methods waited %s or more",
        jit_compiler_name(code->compiler), view_duration(view, (jit_time)tenth->weight));
    report_add_evidence(finding, "Of %s, the median waited %s, and %s the longest, %s.",
                        view_count(view, waits->len), view_duration(view, (jit_time)median->weight),
                        code->method->name, view_duration(view, (jit_time)longest->weight));
    report_add_advice(finding, "Give the JVM more processors while it warms up, or raise "
                               "`-XX:CICompilerCount` if some are idle.");
}

static void add_slow_compile(jit_diagnosis *self, const jit_compilation *code, jit_time span) {
    jit_view *view = self->view;
    report_finding *finding = jit_add_finding(
        self,
        (jit_subject){span >= BAD_COMPILE ? REPORT_WARNING : REPORT_INFO, "slow_compile",
                      code->method, (uint64_t)span},
        "%s spent %s on %s%s", jit_compiler_name(code->compiler), view_duration(view, span),
        code->method->name, code->finished == JIT_NEVER ? ", and had not finished" : "");
    report_add_evidence(finding,
                        "Compilation %u began at %s, on %s bytes of bytecode and %s inlined. The "
                        "time is by the clock, so a busy machine adds to it.",
                        code->id, view_moment(view, code->started),
                        view_count(view, code->method->bytes),
                        view_count(view, code->inlined_bytes));
    report_add_advice(finding, "Other methods wait meanwhile. Split it, or keep its big callees "
                               "from being inlined.");
}

/* In a log that is cut, a task that has no end may well have had one. */
static jit_time time_compiling(const jit_log *log, const jit_compilation *code) {
    bool ran_to_the_end = code->finished == JIT_NEVER && code->installed == JIT_NEVER &&
                          (log->is_complete || log->side_files->len);
    return jit_span(code->started, ran_to_the_end ? log->end : code->finished);
}

void jit_find_delays(jit_diagnosis *self) {
    const jit_log *log = self->view->log;
    find_queue_delay(self, true);
    find_queue_delay(self, false);
    g_autoptr(GPtrArray) slow = jit_ranking_new();
    for (guint i = 0; i < log->compilations->len; i++) {
        jit_time span = time_compiling(log, log->compilations->pdata[i]);
        if (span >= NOTABLE_COMPILE)
            jit_rank(slow, (uint64_t)span, log->compilations->pdata[i]);
    }
    jit_sort_heaviest(slow);
    for (guint i = 0; i < slow->len; i++) {
        const jit_ranked *one = slow->pdata[i];
        add_slow_compile(self, one->item, (jit_time)one->weight);
    }
}
