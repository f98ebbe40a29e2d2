/* What one instruction does to a state, apart from where control goes. */
#ifndef INQUEST_LINT_EXECUTE_H
#define INQUEST_LINT_EXECUTE_H

#include "lint/dataflow.h"
#include "lint/state.h"

/* The first of the ids that belong to an instruction, one for each register: of what it writes,
 * of what paths that meet there disagree on, and of what a stranger brings there. */
typedef enum id_use {
    ID_WRITTEN,
    ID_MERGED,
    ID_BROUGHT,
    ID_USES,
} id_use;

static inline value_id first_id(uint32_t index, id_use use) {
    return (index * ID_USES + use + 1) * RV_REGISTERS;
}

operands operands_of(const state *now, const step *each, uint32_t index);

/* Any but a call, a jump or a branch. */
void execute(state *now, const step *each, uint32_t index);
void execute_call(state *now, const call_effect *effect, uint32_t index);

#endif
