/* The reports that `inquest jit` can give. Each adds to the view's report. */
#ifndef INQUEST_JIT_REPORTS_H
#define INQUEST_JIT_REPORTS_H

#include "jit/view.h"

#include <stdio.h>

/* The diagnosis, the overall figures, and the page's charts and trees. */
void jit_report_overview(jit_view *view);
/* The life of each watched method. False if there is none. */
bool jit_report_methods(jit_view *view);
/* What changed since `old`. */
void jit_report_changes(jit_view *view, const jit_log *old);

bool jit_has_list(const char *name);
/* With commas between them. The caller frees it. */
char *jit_list_names(void);
void jit_report_list(jit_view *view, const char *name);

/* The run as Trace Event JSON, for Perfetto. Returns the errno of a failed write, or 0. */
int jit_write_trace_events(jit_view *view, FILE *out);

/* Parts that several reports have. */

/* What every report has: the counts that scripts rely on, and notes on what the log lacks. */
void jit_add_basics(jit_view *view, bool for_people);
void jit_add_charts(jit_view *view);
void jit_add_trap_table(jit_view *view);
/* In order of time. `method` is NULL for all of them. */
void jit_add_history(jit_view *view, report *out, const jit_method *method);
/* `key` may be NULL. */
report_table *jit_add_inline_tree(jit_view *view, report *out, const char *key,
                                  const jit_compilation *code);
/* "inlined: small", "no: too big for C1" */
const char *jit_verdict_words(jit_view *view, jit_verdict verdict, const char *reason);
const char *jit_verdict_name(jit_verdict verdict);
const char *jit_remark_name(jit_remark_kind kind);
const char *jit_outcome_name(const jit_compilation *code);

#endif
