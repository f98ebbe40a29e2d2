/* The virtual threads that are alive. JVMTI shows a parked one's stack only to those who ask. */
#ifndef INQUEST_AGENT_VIRTUAL_THREADS_H
#define INQUEST_AGENT_VIRTUAL_THREADS_H

#include <jni.h>
#include <stddef.h>

void virtual_threads_add(JNIEnv *env, jobject thread);
/* Makes a local reference to each, calls `each` if it is not NULL, and returns how many there are.
 */
size_t virtual_threads_hold(JNIEnv *env, void (*each)(JNIEnv *, jobject));

/* Call as VirtualThread is initialized. */
void virtual_threads_start(JNIEnv *env, jclass class);
/* NULL until then. */
jclass virtual_threads_class(void);

#endif
