/* HotSpot's reasons for trapping and for inlining or not, in plain words. */
#ifndef INQUEST_JIT_REASONS_H
#define INQUEST_JIT_REASONS_H

#include "jit/model.h"

typedef struct jit_trap_meaning {
    const char *reason, *meaning, *remedy;
    const char *exception; /* that the failed check throws, if any */
} jit_trap_meaning;

/* Never NULL. */
const jit_trap_meaning *jit_explain_trap(const char *reason);

typedef struct jit_inline_meaning {
    const char *reason; /* or its start */
    const char *meaning;
    const char *remedy; /* NULL if there is nothing to mend */
    bool is_steady;     /* it follows from the program, not from what was compiled first */
} jit_inline_meaning;

/* For a reason that we do not know, the meaning is the reason itself. */
jit_inline_meaning jit_explain_inlining(const char *reason);

#endif
