/*
 * The two sites that a thread carries in its cell, so that hooks need no stack walk.
 *
 * The *context* is the nearest line of the application's own code. An application method sets it
 * before a call and restores it on return. Exceptions skip that, so a handler restores it too.
 * Where the JVM itself calls Java, it is marked unknown, and the next hook walks the stack once.
 *
 * The *pending* site is that of the `new` whose constructor is running. The hook after Object's
 * constructor, the first code that may touch the object, takes it.
 */
#ifndef INQUEST_CLASSFILE_CONTEXT_H
#define INQUEST_CLASSFILE_CONTEXT_H

#include "classfile/hooks.h"

typedef struct carried_sites {
    bool sets_context;
    bool restores_context; /* in its handlers */
    bool interrupts;       /* the JVM calls this method in the middle of other instructions */
    bool keeps_pending;    /* across code that may construct other objects */
    uint32_t cell, saved_context, saved_pending; /* locals */
    int64_t context_line;                        /* the context's line if known, or -1 */
} carried_sites;

/* Whether this may be the method by which the JVM asks a loader for a class. */
bool loads_classes(const class_method *method);

carried_sites context_enter(rewriting *r, bool with_context);
void context_before_step(rewriting *r, carried_sites *sites, const step *current);

#endif
