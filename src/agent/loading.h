/* Rewrites each class on its way into the VM. */
#ifndef INQUEST_AGENT_LOADING_H
#define INQUEST_AGENT_LOADING_H

#include "classfile/bytes.h"

#include <jvmti.h>

/* From JVMTI's allocator, or empty to keep the class as it is. */
span loading_rewrite(span bytes);

void JNICALL loading_on_class_file(jvmtiEnv *unused, JNIEnv *env, jclass redefined, jobject loader,
                                   const char *name, jobject domain, jint size,
                                   const unsigned char *bytes, jint *new_size,
                                   unsigned char **new_bytes);

/* From now on, rewrites each class after the agents that are loaded. They then see the class as it
 * was compiled, and the code that they add is recorded. */
void loading_go_last(void);

#endif
