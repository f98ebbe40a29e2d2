/* The structure of each class that the program has used. */
#ifndef INQUEST_AGENT_CLASSES_H
#define INQUEST_AGENT_CLASSES_H

#include "agent/sites.h"
#include "agent/support.h"
#include "inquest/events.h"

#include <jvmti.h>

enum {
    CLASS_LIMIT = 1 << 22,
    FIELD_LIMIT = 1 << 24
};

typedef struct field_entry {
    const char *name, *descriptor;
    jfieldID jni_id;
    uint32_t holder, offset, flags;
} field_entry;

typedef struct class_entry {
    const char *descriptor;
    const char *name; /* as in its class file */
    jweak mirror;     /* NULL once it is unloaded */
    uint32_t super, size, element_size, flags;
    inq_strength strength;
    uint32_t first_field, field_count;
    uint32_t interface_count, *interfaces;
    bool can_unload;
    _Atomic uint32_t mirror_id, loader_id; /* set by the writer while the class is a root */
} class_entry;

/* The reference fields, for the hooks: instance fields, inherited ones too, then statics, then
 * the instance fields that constructors store early. */
typedef struct layout {
    int32_t run_starts[4]; /* in bytes from here */
    _Atomic int32_t announced_in;
    slot slots[];
} layout;

/* These only grow, so an entry can be read without a lock. */
extern class_entry *classes;
extern field_entry *fields;
extern layout **layouts;

/* False, having failed the recording. */
bool classes_start(JNIEnv *env);
jlong classes_first_element(JNIEnv *env);
uint32_t classes_count(void);

/* The class's id; 0 if that failed the recording. */
uint32_t classes_register(JNIEnv *env, jclass class);
void classes_resolve(uint32_t number, uint32_t class_id);
/* NULL if neither the class nor a superclass has it. */
const field_entry *classes_find_field(uint32_t class_id, jfieldID jni_id);
/* Adds the ids of the classes that have gone since the last call. */
void classes_find_unloaded(JNIEnv *env, list *ids);

#endif
