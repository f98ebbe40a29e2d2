/* Rewrites each class on its way into the VM. */
#ifndef INQUEST_AGENT_LOADING_H
#define INQUEST_AGENT_LOADING_H

#include "classfile/bytes.h"

/* From JVMTI's allocator, or empty to keep the class as it is. */
span loading_rewrite(span bytes);

#endif
