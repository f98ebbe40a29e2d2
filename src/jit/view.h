/* What each part of a report needs: the log, where to write, and the words for the model's parts.
 */
#ifndef INQUEST_JIT_VIEW_H
#define INQUEST_JIT_VIEW_H

#include "jit/class_path.h"
#include "jit/model.h"
#include "report/report.h"

typedef struct jit_view {
    const jit_log *log;
    report *out;
    class_path *classes;  /* or NULL */
    const char *log_path; /* for commands to try next; NULL if the log will not be there */
    GStringChunk *phrases;
    size_t listed; /* rows of a --top list */
} jit_view;

jit_view jit_view_new(const jit_log *log, report *out, class_path *classes, const char *log_path);
void jit_view_clear(jit_view *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(jit_view, jit_view_clear)

/* The text that these return lasts as long as the view. */
const char *view_phrase(jit_view *view, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *view_value(jit_view *view, report_value value);
const char *view_count(jit_view *view, uint64_t count);
/* "1 call", "1,234 calls" */
const char *view_counted(jit_view *view, uint64_t count, const char *noun);
/* "once", "1,234 times" */
const char *view_times(jit_view *view, uint64_t count);
const char *view_duration(jit_view *view, jit_time span);
/* A time in the run, to the millisecond. */
const char *view_moment(jit_view *view, jit_time time);
/* "a.B.m:12 (bci 3)", or without a line, "a.B.m (bci 3)". */
const char *view_place(jit_view *view, jit_place place);
/* "C2", "C1 tier 3, OSR at bci 9" */
const char *view_tier(jit_view *view, const jit_compilation *code);
/* Why code was made not entrant, to follow a colon. */
const char *view_fate(jit_view *view, const jit_compilation *code);
/* "a.B 50.0%, a.C 30.0%, others 20.0%" */
const char *view_receivers(jit_view *view, const jit_call *call);

/* 0 if it is unknown. */
uint32_t view_line(jit_view *view, jit_place place);

/* Cells. */
report_value view_place_cell(jit_view *view, jit_place place);
report_value jit_bci_cell(int32_t bci);
report_value jit_time_cell(jit_time time);

const char *jit_compiler_name(jit_compiler compiler);
/* Without its package. */
const char *jit_short_name(const jit_method *method);

#endif
