/* What the runs of a study share with its report. */
#ifndef INQUEST_GC_STUDY_INSIDE_H
#define INQUEST_GC_STUDY_INSIDE_H

#include "gc/results.h"
#include "gc/study.h"

typedef struct study {
    inq_trace *trace;
    const future *known;
    const gc_request *request;
    bool has_peak; /* only if some size depends on it */
    uint64_t peak_live;
    bool is_small; /* enough to explore */
    GArray *results;
    GArray *others; /* losing schedules of collectors that lose nothing at their pace */
} study;

static inline void announce(const study *self, const char *activity, const char *subject) {
    g_autofree char *text = g_strjoin(" ", activity, subject, NULL);
    inq_trace_rewind(self->trace); /* or the last pass would show as this one's progress */
    self->request->announce(g_intern_string(text), self->trace);
}

static inline uint64_t allocated_bytes(const study *self) {
    const timeline *line = future_timeline(self->known);
    return timeline_at(line, line->events).allocated;
}

void study_report(const study *self, report *into);

#endif
