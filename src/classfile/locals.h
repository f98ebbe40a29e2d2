/*
 * The hooks of the frames level: a method's entry, its references in locals, and its exits.
 *
 * An exception leaves through a handler that we add. The verifier lets no handler cover a
 * constructor's call to another, so the one that threw reports for those: see agent/frames.c.
 */
#ifndef INQUEST_CLASSFILE_LOCALS_H
#define INQUEST_CLASSFILE_LOCALS_H

#include "classfile/hooks.h"

bool can_have_frame(const class_file *class, const class_method *method, const method_flow *flow);

typedef struct frame_hooks {
    frame_shape shape;
    const step *held_back; /* a store whose hook must wait */
} frame_hooks;

frame_hooks locals_enter(rewriting *r);
void locals_before_step(rewriting *r, frame_hooks *hooks, const step *current);
void locals_after_step(rewriting *r, frame_hooks *hooks, const step *current);
/* After the last step. */
void locals_add_handlers(rewriting *r);

#endif
