/* The process's memory, as the kernel and the VM count it. */
#ifndef INQUEST_AGENT_MEMORY_H
#define INQUEST_AGENT_MEMORY_H

#include "inquest/events.h"

#include <jni.h>

/* An INQ_MEMORY event. What cannot be found out is 0. */
inq_event memory_sample(JNIEnv *env);

#endif
