/* What a call does to its caller's registers. */
#ifndef INQUEST_LINT_CALLEES_H
#define INQUEST_LINT_CALLEES_H

#include "lint/routine.h"
#include "lint/signatures.h"
#include "lint/survey.h"

/* One ELF file, and what has been worked out about it. */
typedef struct program {
    code_member *member;
    survey *survey;
    signatures *signatures;
    GHashTable *effects; /* by function */
    size_t effort_left;  /* for callees, in bytes of code */
} program;

program *program_new(code_member *member);
void program_free(program *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(program, program_free)

typedef struct call_effect {
    const char *name; /* or NULL */
    bool never_returns;
    bool may_never_return; /* as some function ends with a call of it */
    bool returns_twice;
    uint32_t written; /* registers, a bit for each */
    unsigned pushed;  /* bytes by which it lowers the stack pointer */
    typed result;     /* `is_known` only by its type */
} call_effect;

/* `depth` is how many calls deep the callee's own code is followed. With 0, only its name and its
 * type count. */
call_effect call_effect_of(program *self, const step *call, unsigned depth);

#endif
