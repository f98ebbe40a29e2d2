/*
 * One hook for several stores. Half of all events are an allocation and the `this.x = x` lines of
 * its constructor, so a *run* of those, in which nothing can throw or jump, is reported at its end.
 * That also leaves the JIT free to drop the barriers on a new object's fields.
 */
#ifndef INQUEST_CLASSFILE_STORE_RUNS_H
#define INQUEST_CLASSFILE_STORE_RUNS_H

#include "classfile/hooks.h"

enum {
    RUN_LIMIT = 3
};

typedef struct store_run {
    const step *last; /* NULL if there is no run */
    bool constructs;  /* it starts with the call to Object's constructor */
    uint32_t holder;  /* a local */
    uint32_t count;
    const step *stores[RUN_LIMIT]; /* of references */
} store_run;

/* The run that starts at this step. With `must_name_this`, a hook needs `this` right after that
 * call. */
store_run store_run_at(const rewriting *r, const step *first, bool must_name_this);
/* After its last step. */
void store_run_hook(rewriting *r, const store_run *run);

#endif
