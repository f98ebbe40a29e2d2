/* Finds out which ids are still in use, so that the others can be handed out again. */
#ifndef INQUEST_AGENT_CENSUS_H
#define INQUEST_AGENT_CENSUS_H

#include "agent/lanes.h"

#include <jni.h>

/* Returns how long it stopped the program. */
uint64_t census_take(JNIEnv *env, lane *own);

#endif
