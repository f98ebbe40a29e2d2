/* Growth outside the Java heap, from the recorder's samples of the process. */
#ifndef INQUEST_LEAKS_OUTSIDE_H
#define INQUEST_LEAKS_OUTSIDE_H

#include "inquest/events.h"
#include "report/report.h"

typedef enum outside_area {
    OUTSIDE_DIRECT,
    OUTSIDE_THREADS,
    OUTSIDE_METASPACE,
    OUTSIDE_NATIVE, /* what is resident beyond the heap and the others */
    OUTSIDE_AREA_COUNT
} outside_area;

typedef struct outside_sample {
    uint64_t nanos;
    int64_t amounts[OUTSIDE_AREA_COUNT];
} outside_sample;

/* Of a `memory` event. */
outside_sample outside_sample_of(const inq_event *event);

/* Adds a finding for each area that keeps growing. `is_explained` says, by area, whether a suspect
 * in the heap holds it. */
void outside_report(const GArray *samples, const bool *is_explained, report *into);

#endif
