/* What the rewriter must know about a method before it inserts anything. */
#ifndef INQUEST_CLASSFILE_FLOW_H
#define INQUEST_CLASSFILE_FLOW_H

#include "classfile/classfile.h"
#include "classfile/opcodes.h"

typedef enum receiver_kind {
    RECEIVER_ORDINARY,
    RECEIVER_UNINITIALIZED_THIS, /* it cannot be passed to any method yet */
    RECEIVER_NEW,
} receiver_kind;

typedef enum this_state {
    THIS_READY, /* or the method is no constructor */
    THIS_IN_FIRST_LOCAL,
    THIS_ELSEWHERE,
} this_state;

typedef struct step {
    instruction at;
    uint32_t line;
    bool is_reached;
    bool is_target;     /* control can arrive other than from the step before */
    bool catches;       /* it starts a handler for some class of exceptions */
    bool stores_object; /* it puts in a local something that can be passed to a method */
    /* Its handler covers it, as for `finally` and `synchronized`. C1 refuses a call there. */
    bool is_in_own_handler;
    this_state this_state;  /* before it runs */
    receiver_kind receiver; /* of a putfield or a constructor call */
    /* The `new` that makes its object pending just before this step, if any. */
    const struct step *announces;
} step;

typedef struct method_flow {
    method_code code;
    step *steps;
    uint32_t step_count;
    bool catches;
    bool calls_before_super; /* a constructor that may run other code before its object's */
} method_flow;

method_flow flow_of(const class_file *class, const class_method *method);

#endif
