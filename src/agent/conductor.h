/* The agent's Java thread. It opens and closes windows, and does everything that needs the VM. */
#ifndef INQUEST_AGENT_CONDUCTOR_H
#define INQUEST_AGENT_CONDUCTOR_H

#include <jni.h>

/* Returns once the first window is open, if that is due at the start. */
void conductor_start(JNIEnv *env);
/* Returns once the last trace is whole. */
void conductor_finish(void);

#endif
