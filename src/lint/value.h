/* All that the data flow knows of one register or stack slot. A proof rests on `known` alone, and
 * for a masked comparison on `lane`. `blame` only tells a suspect from an unknown, and says why. */
#ifndef INQUEST_LINT_VALUE_H
#define INQUEST_LINT_VALUE_H

#include "lint/bits.h"

/* Where a value comes from, in order of how badly that speaks of one that is not sign-extended. */
typedef enum value_cause {
    CAUSE_ENTRY,     /* the caller's, with no type */
    CAUSE_STRANGER,  /* set before a jump from elsewhere */
    CAUSE_RESULT,    /* of a call, with no type */
    CAUSE_CLOBBERED, /* by a call or an instruction that is not known */
    CAUSE_LOST_SLOT, /* of the stack */
    CAUSE_UNBOUNDED, /* made in a way that is right if the compiler knew its range */
    CAUSE_UNREACHED, /* a suspect, on a path that may not exist */
    CAUSE_COMPUTED,  /* from here on, it is suspect */
    CAUSE_PARAMETER, /* by its type */
    CAUSE_TYPED_RESULT,
    CAUSE_LENT, /* a variable on the stack, whose address a call was given */
} value_cause;

typedef struct blame {
    uint8_t cause;  /* value_cause */
    uint8_t number; /* of the register, if it is the caller's */
    uint32_t at;    /* the instruction's index */
} blame;

/* What a value is for, if it is an address. */
typedef enum value_kind {
    VALUE_NUMBER,
    VALUE_POINTER,      /* loaded or given whole, not computed: a jump to it leaves the function */
    VALUE_STACK,        /* `place` bytes from the stack pointer at the function's start */
    VALUE_IN_STACK,     /* perhaps anywhere in the frame */
    VALUE_ADDRESS,      /* `place` in the file */
    VALUE_IN_TABLE,     /* that, plus an index */
    VALUE_TABLE_ENTRY,  /* a word that was loaded from there */
    VALUE_TABLE_TARGET, /* such a word, plus `base` */
} value_kind;

/* Two values with the same number are equal. 0 is no number. */
typedef uint32_t value_id;

/* Which part of a word the low 32 bits can be in. */
typedef struct lane {
    value_id within[2]; /* they have no bit that these values lack */
    value_id shift;     /* unless it is 0, they are a value shifted left by this one, */
    uint32_t may, must; /* which had at most these bits, and at least those */
    bool overflows;     /* and which was a byte or a half with its sign */
} lane;

typedef struct value {
    known_bits known;
    value_id id;
    blame blame;
    uint8_t kind;   /* value_kind */
    bool is_raised; /* `lane` is about the high half, as between slli 32 and srli 32 */
    value_id near;  /* it is this value plus an immediate, as in a check of a range */
    lane lane;
    uint64_t place, base;
} value;

static inline value value_new(known_bits known, value_cause cause, uint32_t at) {
    return (value){known, .blame = {(uint8_t)cause, .at = at}};
}

static inline bool value_is_suspect(const value *self) {
    return !bits_are_sign_extended(self->known) && self->blame.cause >= CAUSE_COMPUTED;
}

static inline bool value_is_in_stack(const value *self) {
    return self->kind == VALUE_STACK || self->kind == VALUE_IN_STACK;
}

/* The result of an instruction from RV_ADD on, without an id unless it is a copy. */
value value_compute(const rv_instruction *instruction, uint32_t at, const value *a, const value *b);

/* Makes `self` cover `other` too, and says whether that changed it. If they are not the same value
 * it gets the id `merged`. `hurry` gives up detail, so that a counter does not take 64 rounds. */
bool value_join(value *self, const value *other, value_id merged, bool hurry);

/* Whether the low 32 bits of `self` have none set outside `mask`. */
bool value_is_within(const value *self, const value *mask);

#endif
