/* A trace's sites, as a report shows them. */
#ifndef INQUEST_HEAP_PLACES_H
#define INQUEST_HEAP_PLACES_H

#include "inquest/trace.h"
#include "report/report.h"

/* report_none() for site 0. */
static inline report_value place_of_site(const inq_trace *trace, inq_site_id id) {
    const inq_site *site = inq_trace_site(trace, id);
    return report_place(id ? inq_trace_method(trace, site->method)->name : NULL, site->line);
}

#endif
