/* The sites of stack frames. */
#ifndef INQUEST_AGENT_FRAMES_H
#define INQUEST_AGENT_FRAMES_H

#include "classfile/bytes.h"

#include <jvmti.h>

/* A class's name as its class file gave it: a hidden class's has no suffix. */
span class_file_name(const char *signature);

uint32_t site_of_frame(JNIEnv *env, jmethodID method, jlocation location);
/* In the current thread; 0 if its stack is not that deep. */
uint32_t site_at_depth(JNIEnv *env, int depth);
/* See InquestVm. */
jint find_context(JNIEnv *env, uint32_t site);
uint32_t find_delegating_caller(JNIEnv *env, int nth);

#endif
