/* Snapshots of the whole heap. Each returns how long it stopped the program. */
#ifndef INQUEST_AGENT_SNAPSHOT_H
#define INQUEST_AGENT_SNAPSHOT_H

#include "agent/lanes.h"

#include <jni.h>

/* Starts a trace with every object that the program could still name. Sets `path` to the trace's.
 */
uint64_t snapshot_open_window(JNIEnv *env, lane *own, uint32_t window, bool collects_first,
                              const char **path);
/* Records every reachable slot again, after stores were lost. */
uint64_t snapshot_repair(JNIEnv *env, lane *own);

#endif
