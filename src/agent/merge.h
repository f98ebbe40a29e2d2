/* For the writer's thread: turns the lanes' records into one trace's events. See lanes.h. */
#ifndef INQUEST_AGENT_MERGE_H
#define INQUEST_AGENT_MERGE_H

#include "agent/lanes.h"
#include "trace/writer.h"

bool merge_start(void);

/* Records go to this writer from now on, or nowhere. Blocks of ids below `first_unused_block` will
 * be introduced by a snapshot. */
void merge_into(trace_writer *next, uint32_t first_unused_block);
/* After a census, ids are handed out from the start again. */
void merge_restart_ids(void);

void merge_lane(lane *source, uint64_t position);
/* An event that is no thread's. */
void merge_own_event(const inq_event *event);
/* A time mark, unless it would say little. */
void merge_time(uint64_t nanos);

#endif
