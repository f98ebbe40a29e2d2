/* The locals that a heap walk reports, for the frames that the hooks report too. */
#ifndef INQUEST_AGENT_LOCALS_H
#define INQUEST_AGENT_LOCALS_H

#include "agent/pause.h"

typedef struct stack_local {
    inq_thread_id thread;
    jmethodID method;
    jlocation location;
    uint32_t depth, slot;
} stack_local;

static inline stack_local stack_local_of(const jvmtiHeapReferenceInfoStackLocal *info) {
    return (stack_local){(inq_thread_id)info->thread_id, info->method, info->location,
                         (uint32_t)info->depth, (uint32_t)info->slot};
}

/* The frame's site; 0 for a slot that no hook could have reported, such as an operand's. */
uint32_t site_of_local(JNIEnv *env, const stack_local *local);

#endif
