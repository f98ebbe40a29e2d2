/* One object of a trace, from its birth to its death. */
#ifndef INQUEST_SNAPSHOT_BIOGRAPHY_H
#define INQUEST_SNAPSHOT_BIOGRAPHY_H

#include "report/report.h"
#include "snapshot/history.h"
#include "snapshot/snapshot.h"

#define STILL_ALIVE UINT64_MAX

/* Adds history[]: each event that names it, each that overwrote a reference to it, and its death,
 * which is the number of an event. */
void biography_report(const snapshot *heap, inq_object_id id, uint64_t born, uint64_t died,
                      report *to);

/* The last store that overwrote a reference to it, and words for that: "dropped from [3] of ...".
 * NULL if there was none. The caller frees them. */
char *biography_last_loss(inq_trace *trace, inq_object_id id, uint64_t until, mention *store);

#endif
