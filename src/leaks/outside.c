#include "leaks/outside.h"

#include "leaks/trend.h"

enum {
    FEWEST_SAMPLES = 3,
    /* The JIT's code and its arenas grow for about this long, and so do the recorder's tables. */
    NATIVE_WARM_UP_SAMPLES = 20,
};

static const struct area {
    const char *key, *subject, *advice;
    int64_t least_gain;
} areas[OUTSIDE_AREA_COUNT] = {
    [OUTSIDE_DIRECT] = {"direct", "Direct buffers grew",
                        "-XX:MaxDirectMemorySize: a dead buffer is freed only by a collection, "
                        "which that limit brings on",
                        4 << 20},
    [OUTSIDE_THREADS] = {"threads", "The number of threads grew",
                         "`inquest threads --pid PID`, to see what they are", 16},
    [OUTSIDE_METASPACE] = {"metaspace", "Metaspace grew",
                           "-Xlog:class+load, to see which classes keep coming", 16 << 20},
    [OUTSIDE_NATIVE] = {"native", "Native memory grew",
                        "-XX:NativeMemoryTracking=summary and `jcmd PID VM.native_memory`. What "
                        "that does not show is a native library's",
                        64 << 20},
};

/* The heap may be committed without being resident, so the native amount is a lower bound. */
outside_sample outside_sample_of(const inq_event *event) {
    uint64_t known = event->heap + event->metaspace + event->direct;
    return (outside_sample){
        event->nanos,
        {[OUTSIDE_DIRECT] = (int64_t)(event->direct & INT64_MAX / 2),
         [OUTSIDE_THREADS] = (int64_t)(event->threads & INT64_MAX / 2),
         [OUTSIDE_METASPACE] = (int64_t)(event->metaspace & INT64_MAX / 2),
         [OUTSIDE_NATIVE] =
             (int64_t)(event->resident - MIN(known, event->resident)) & INT64_MAX / 2}};
}

/* Stages here are of time: a native leak need not allocate. */
static void resample(const GArray *samples, outside_area area, int64_t amounts[STAGE_COUNT + 1]) {
    for (uint64_t stage = 0; stage <= STAGE_COUNT; stage++) {
        uint64_t position = stage * (samples->len - 1);
        const outside_sample *before =
            &g_array_index(samples, outside_sample, position / STAGE_COUNT);
        int64_t part = (int64_t)(position % STAGE_COUNT);
        int64_t step = part ? before[1].amounts[area] - before->amounts[area] : 0;
        amounts[stage] =
            before->amounts[area] + (int64_t)((double)step * (double)part / STAGE_COUNT);
    }
}

static char *format_amount(outside_area area, int64_t amount) {
    return report_format((area == OUTSIDE_THREADS ? report_count : report_bytes)((uint64_t)amount));
}

static void judge(const GArray *samples, outside_area area, bool is_explained, report *into) {
    int64_t amounts[STAGE_COUNT + 1];
    resample(samples, area, amounts);
    trend growth = trend_of_count(amounts);
    guint spanned = (samples->len - 1) * (guint)(growth.to - growth.from) / STAGE_COUNT + 1;
    if (growth.gain < areas[area].least_gain || growth.to - growth.from < STAGE_COUNT / 2 ||
        spanned < (area == OUTSIDE_NATIVE ? NATIVE_WARM_UP_SAMPLES : FEWEST_SAMPLES))
        return;
    uint64_t duration = g_array_index(samples, outside_sample, samples->len - 1).nanos -
                        g_array_index(samples, outside_sample, 0).nanos;
    g_autofree char *from = format_amount(area, amounts[growth.to] - growth.gain);
    g_autofree char *to = format_amount(area, amounts[growth.to]);
    g_autofree char *time =
        report_format(report_nanos(duration / STAGE_COUNT * (uint64_t)(growth.to - growth.from)));
    report_finding *finding =
        report_add_finding(into, REPORT_WARNING, "outside_heap", "%s from %s to %s in %s",
                           areas[area].subject, from, to, time);
    report_add_detail(finding, "area", report_text(areas[area].key));
    report_add_detail(finding, "gain", report_count((uint64_t)growth.gain));
    if (is_explained)
        report_add_evidence(finding, "A leak in the heap, above, accounts for it.");
    else
        report_add_advice(finding, "%s", areas[area].advice);
}

void outside_report(const GArray *samples, const bool *is_explained, report *into) {
    for (outside_area area = 0; samples->len >= FEWEST_SAMPLES && area < OUTSIDE_AREA_COUNT; area++)
        judge(samples, area, is_explained[area], into);
}
