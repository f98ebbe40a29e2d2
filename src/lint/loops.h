/* Whether the comparison between an lr.w and its sc.w sees only the 32 bits that were loaded. */
#ifndef INQUEST_LINT_LOOPS_H
#define INQUEST_LINT_LOOPS_H

#include "lint/dataflow.h"

/* Worst last. */
typedef enum loop_verdict {
    LOOP_PROVED,
    LOOP_UNKNOWN,
    LOOP_SUSPECT,
} loop_verdict;

typedef enum loop_reason {
    REASON_EXTENDED_ALIKE,
    REASON_VALUE,        /* see its blame */
    REASON_LOADED_WORD,  /* the loaded side of the comparison is not sign-extended any more */
    REASON_OUTSIDE_PART, /* the value may be one that the part taken from the word cannot be */
    REASON_OUTSIDE_MASK, /* the value may have bits that the masked word cannot have */
    REASON_ODD_LOOP,     /* not a straight run from lr.w to sc.w */
    REASON_LOST_JUMP,
    REASON_TOO_LARGE,
} loop_reason;

typedef enum loop_form {
    FORM_NO_COMPARISON, /* as in an atomic addition to a byte */
    FORM_ZERO,
    FORM_REGISTER,
    FORM_MASKED,
} loop_form;

typedef struct loop {
    uint32_t start, end; /* the steps of the lr.w and of the last instruction */
    uint32_t comparison;
    loop_form form;
    loop_verdict verdict;
    loop_reason reason;
    unsigned number; /* of the register that the verdict is about */
    value compared;  /* what it holds */
} loop;

/* `start` is an lr.w. */
loop loop_judge(const dataflow *followed, uint32_t start);

#endif
