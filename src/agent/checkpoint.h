/*
 * The JVM's own account of its object graph, for `inquest verify`. It is read through JNI and JVMTI
 * alone, and shares nothing with the hooks, the offsets or the class tables that it checks.
 */
#ifndef INQUEST_AGENT_CHECKPOINT_H
#define INQUEST_AGENT_CHECKPOINT_H

#include "agent/pause.h"

/* Stops the program, and records all but the closing event. */
void checkpoint_record(paused *pause);

#endif
