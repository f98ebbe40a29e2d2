/* What the agent needs from inside HotSpot, found through its tables for debuggers. */
#ifndef INQUEST_AGENT_HOTSPOT_H
#define INQUEST_AGENT_HOTSPOT_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct hotspot_facts {
    int hash_shift;
    int alignment;
    const char *collector;
    const int *klass_offset; /* of a class object's Klass pointer; set once the VM has started */
    uint64_t layout_offset;  /* of a Klass's layout helper */
    jint (*identity_hash)(JNIEnv *, jobject); /* only for vm_hash() */
    jlong (*committed_heap)(void), (*free_heap)(void);
} hotspot_facts;

extern hotspot_facts hotspot;

/* Fills in `hotspot` and sets the VM's flags. Returns what is missing, or NULL. */
const char *hotspot_prepare(const void *address_in_vm);

#endif
