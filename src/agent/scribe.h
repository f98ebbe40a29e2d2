/* The writer's thread. It alone touches the trace's file, so a slow disk holds up nothing else. */
#ifndef INQUEST_AGENT_SCRIBE_H
#define INQUEST_AGENT_SCRIBE_H

#include "classfile/bytes.h"

/* False, having failed the recording. */
bool scribe_start(void);

/* These wait until everything recorded so far has been dealt with. */

/* Creates the next trace. Returns its path, which lasts until the next one's, or NULL. */
const char *scribe_open(uint32_t window, uint32_t first_unused_block);
/* `stopped_because` is NULL for a complete trace. */
void scribe_close(const char *stopped_because);
void scribe_restart_ids(void);
void scribe_note_snapshot_end(void);
void scribe_catch_up(void);

/* Whether the open trace has had its share of max-size. */
bool scribe_is_full(void);

/* For this trace and every later one. Safe from any thread. */
void scribe_note_left_alone(span class_name, span method_name, const char *cause);

#endif
