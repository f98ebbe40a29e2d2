#include "heap/survival.h"

enum {
    FIRST_SHOWN = 10, /* 1 KiB */
    FIRST_IN_EXCERPT = 20,
    EXCERPT_STEP = 2,
};

static report_value share(double fraction) {
    return (report_value){REPORT_SHARE, .real = fraction};
}

static double surviving(uint64_t died, uint64_t at_risk) {
    return at_risk ? 1 - (double)died / (double)at_risk : 1;
}

/* Kaplan and Meier's estimate: an object that outlives the trace counts up to its age at the end.
 */
void survival_report(const survival *curve, report *into) {
    static const report_column columns[] = {{"age_bytes", "After allocating", REPORT_BYTES},
                                            {"objects", "Objects", REPORT_SHARE},
                                            {"bytes", "Bytes", REPORT_SHARE},
                                            {0}};
    report_table *series = report_add_series(into, "survival", "Still alive", columns);
    report_add_hints(series, REPORT_LOG_X | REPORT_NOT_IN_TEXT);
    report_table *excerpt = report_add_table(into, NULL, "Survival", columns);
    report_add_hints(excerpt, REPORT_ONLY_IN_TEXT);

    occupancy_level at_risk[SURVIVAL_AGES + 1] = {0};
    for (int bits = SURVIVAL_AGES; bits-- > 0;) {
        occupancy_level died = curve->died[bits], left = curve->outlived_trace[bits];
        at_risk[bits] = (occupancy_level){at_risk[bits + 1].objects + died.objects + left.objects,
                                          at_risk[bits + 1].bytes + died.bytes + left.bytes};
    }
    double objects = 1, bytes = 1;
    for (int bits = 0; bits < 64 && at_risk[bits].objects; bits++) {
        objects *= surviving(curve->died[bits].objects, at_risk[bits].objects);
        bytes *= surviving(curve->died[bits].bytes, at_risk[bits].bytes);
        if (bits < FIRST_SHOWN)
            continue;
        report_value row[] = {report_bytes(UINT64_C(1) << bits), share(objects), share(bytes)};
        report_add_row(series, row, G_N_ELEMENTS(row));
        if (bits >= FIRST_IN_EXCERPT && bits % EXCERPT_STEP == 0)
            report_add_row(excerpt, row, G_N_ELEMENTS(row));
    }
}
