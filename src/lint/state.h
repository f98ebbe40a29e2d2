/* The registers and the stack frame at one point of a function. */
#ifndef INQUEST_LINT_STATE_H
#define INQUEST_LINT_STATE_H

#include "lint/value.h"

#include <glib.h>

/* Eight bytes that were stored whole. Narrower loads extend what they load, and need no past. */
typedef struct slot {
    int64_t offset;
    value held;
} slot;

typedef struct state {
    value registers[RV_REGISTERS];
    GArray *slots;   /* by offset */
    bool is_exposed; /* a pointer to the frame is loose, so any call or store may change a slot */
} state;

/* Each register holds something else, with ids from `first_id` on. */
state *state_new(value_cause cause, uint32_t at, value_id first_id);
state *state_copy(const state *self);
void state_free(state *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(state, state_free)

/* Makes `self` cover `other` too, and says whether that changed it. See value_join(). */
bool state_join(state *self, const state *other, value_id first_id, bool hurry);

void state_set(state *self, unsigned number, value given);

/* NULL if nothing is known of the eight bytes there. */
const value *state_load(const state *self, const value *base, int64_t offset);
/* `stored` is NULL unless it is an integer register. A `width` of 0 is unknown. */
void state_store(state *self, const value *base, int64_t offset, unsigned width,
                 const value *stored);
/* Code that is not seen here has run, and was given these registers, a bit for each. */
void state_lend(state *self, uint32_t registers);

/* Learns from a branch that it was taken, or that it was not. */
void state_assume(state *self, const rv_instruction *branch, bool is_taken);

/* Makes every suspect an unknown, since control may never get past the instruction. */
void state_excuse(state *self, uint32_t at);

#endif
