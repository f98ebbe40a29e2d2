/* The trace files of this JVM. */
#ifndef INQUEST_AGENT_OUTPUT_H
#define INQUEST_AGENT_OUTPUT_H

#include "trace/writer.h"

/* Before the program starts, and can change its directory. False, having failed the recording. */
bool output_start(void);

/* The rest are for the writer's thread. */

/* Never an existing file: a crashed JVM's trace is the evidence. -1, having failed the recording.
 */
int output_create(const char **path);
void output_write_properties(trace_writer *writer, uint32_t window);
/* Deletes the oldest windows until max-size and the disk's reserve allow the open one. */
void output_make_room(uint64_t open_size);

#endif
