/* `why` for one object of a trace, whether or not it is alive at the moment asked for. */
#ifndef INQUEST_SNAPSHOT_FATE_H
#define INQUEST_SNAPSHOT_FATE_H

#include "report/report.h"
#include "snapshot/snapshot.h"

/* False, with nothing reported, if the trace never has such an object. */
bool fate_report(const snapshot *heap, const future *known, inq_object_id id, report *to);

#endif
