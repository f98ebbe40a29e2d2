/* The types of functions' parameters and results, from DWARF. The psABI has every integer of up to
 * 32 bits passed sign-extended from 32, whatever its own sign. */
#ifndef INQUEST_LINT_SIGNATURES_H
#define INQUEST_LINT_SIGNATURES_H

#include "binary/code_file.h"
#include "lint/bits.h"

typedef struct typed {
    bool is_known; /* to be an integer or a pointer, in one register */
    known_bits known;
    const char *name, *type; /* either may be NULL */
} typed;

enum {
    MOST_PARAMETERS = 16 /* a0 to a7, and then the stack */
};

typedef struct signature {
    typed parameters[MOST_PARAMETERS];
    typed result;
    bool never_returns;
} signature;

typedef struct signatures signatures;

signatures *signatures_new(code_member *member);
void signatures_free(signatures *self);

/* All of it is unknown if there is no DWARF for the function. */
signature signature_at(signatures *self, const code_function *function);

/* Without parameters, as the compilation unit of `caller` declares a function. */
signature signature_declared(signatures *self, uint64_t caller, const char *name);

#endif
