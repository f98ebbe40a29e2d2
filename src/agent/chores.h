/* What the agent's thread does while a window is open, each thing as often as it can be afforded.
 */
#ifndef INQUEST_AGENT_CHORES_H
#define INQUEST_AGENT_CHORES_H

#include "agent/lanes.h"

#include <jni.h>

void chores_start(JNIEnv *agent_env, lane *agent_lane);
/* Safe from any thread. */
void chores_note_collection(void);

/* Returns the new trace's path; NULL if it failed, or was skipped because of max-pause. */
const char *chores_open_window(uint32_t window, bool is_at_start);
void chores_in_window(void);
void chores_close_window(void);
/* In a window or between them. */
void chores_keep_ids(void);

#endif
