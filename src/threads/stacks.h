/* Frames and stacks. Each is kept once, so that equal ones have equal addresses. */
#ifndef INQUEST_THREADS_STACKS_H
#define INQUEST_THREADS_STACKS_H

#include "input/slice.h"

#include <stdint.h>

typedef struct java_frame {
    const char *method; /* a.B.m, without its module or a hidden class's address */
    const char *source; /* B.java, Native Method */
    uint32_t line;      /* 0 if unknown */
    unsigned traits;    /* see activity.h */
} java_frame;

typedef struct java_stack {
    unsigned depth;
    unsigned traits;            /* those of all its frames */
    unsigned site;              /* the depth of the innermost that is not plumbing, or `depth` */
    const java_frame *frames[]; /* innermost first */
} java_stack;

typedef struct stack_store stack_store;

stack_store *stack_store_new(void);
void stack_store_free(stack_store *self);

const char *stack_store_text(stack_store *self, slice text);
/* Reads `a.B.m(B.java:12)`, as any JDK or tool spells it. NULL if it is no frame. */
const java_frame *stack_store_frame(stack_store *self, slice text);
const java_stack *stack_store_stack(stack_store *self, const GPtrArray *frames);

/* a.B.m(B.java:12) */
void java_frame_append(GString *out, const java_frame *frame);

#endif
