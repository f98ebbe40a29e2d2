/* Rewrites each class on its way into the VM. */
#ifndef INQUEST_AGENT_LOADING_H
#define INQUEST_AGENT_LOADING_H

#include "classfile/bytes.h"

#include <jvmti.h>

/* From JVMTI's allocator, or empty to keep the class as it is. */
span loading_rewrite(span bytes);

jvmtiEventClassFileLoadHook loading_hook(void);

/* From now on, rewrites each class after the agents that are loaded. They then see the class as it
 * was compiled, and the code that they add is recorded. */
void loading_go_last(void);

#endif
