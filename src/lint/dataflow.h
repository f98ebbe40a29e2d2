/* What the registers may hold at each instruction of a function. */
#ifndef INQUEST_LINT_DATAFLOW_H
#define INQUEST_LINT_DATAFLOW_H

#include "lint/callees.h"
#include "lint/value.h"

/* What a caller needs to know. */
typedef struct dataflow_exits {
    bool returns;
    uint32_t written; /* registers, a bit for each */
    known_bits result;
} dataflow_exits;

typedef struct operands {
    value first, second; /* rs1, and rs2 or the immediate */
} operands;

enum {
    LONGEST_LOOP = 64 /* instructions after an lr.w. The architecture promises progress for 16 */
};

typedef struct dataflow {
    const code_function *function;
    GArray *steps;
    signature type;
    bool *is_label;       /* for each step: control can get there other than from the one before */
    GHashTable *operands; /* by step, of those that soon follow an lr.w */
    uint32_t lost_at;     /* NO_STEP, or a jump that may go anywhere, so that nothing is proved */
    bool is_too_large;    /* likewise */
    dataflow_exits exits;
} dataflow;

/* See call_effect_of() for `depth`. */
dataflow *dataflow_of(program *whole, const code_function *function, unsigned depth);
/* Follows nothing, as if a jump were lost. That is enough for a loop that compares with zero. */
dataflow *dataflow_glance(const code_function *function);
void dataflow_free(dataflow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataflow, dataflow_free)

static inline const step *dataflow_step(const dataflow *self, uint32_t index) {
    return &g_array_index(self->steps, step, index);
}

static inline bool step_is_lr_w(const step *self) {
    return self->code.operation == RV_LR && self->code.width == 4;
}

#endif
