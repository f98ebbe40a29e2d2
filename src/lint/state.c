#include "lint/state.h"

enum {
    MOST_SLOTS = 256
};

static slot *slot_at(const state *self, guint index) {
    return &g_array_index(self->slots, slot, index);
}

/* The registers, and then the slots. */
static value *value_at(state *self, guint index) {
    return index < RV_REGISTERS ? &self->registers[index]
                                : &slot_at(self, index - RV_REGISTERS)->held;
}

#define EACH_VALUE(each, self)                                                                     \
    for (guint index = 1; index < RV_REGISTERS + (self)->slots->len; index++)                      \
        for (value *each = value_at(self, index); each; each = NULL)

state *state_new(value_cause cause, uint32_t at, value_id first_id) {
    state *self = g_new(state, 1);
    for (unsigned i = 0; i < RV_REGISTERS; i++)
        self->registers[i] = (value){
            ANY_BITS, first_id + i, {(uint8_t)cause, (uint8_t)i, at}, .kind = VALUE_POINTER};
    self->registers[RV_ZERO] = value_new(bits_constant(0), CAUSE_COMPUTED, at);
    self->registers[RV_SP].kind = VALUE_STACK;
    self->slots = g_array_new(FALSE, FALSE, sizeof(slot));
    self->is_exposed = false;
    return self;
}

state *state_copy(const state *self) {
    state *copy = g_memdup2(self, sizeof *self);
    copy->slots = g_array_new(FALSE, FALSE, sizeof(slot));
    g_array_append_vals(copy->slots, self->slots->data, self->slots->len);
    return copy;
}

void state_free(state *self) {
    if (self)
        g_array_unref(self->slots);
    g_free(self);
}

static guint slots_before(const state *self, int64_t offset) {
    guint low = 0, high = self->slots->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (slot_at(self, middle)->offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const value *held_at(const state *self, int64_t offset) {
    guint index = slots_before(self, offset);
    return index < self->slots->len && slot_at(self, index)->offset == offset
               ? &slot_at(self, index)->held
               : NULL;
}

/* What stays of a suspect whose slot may have changed. Most likely it was spilled, and is still
 * there, so the blame stays. */
static value only_blame(const value *suspect) {
    return (value){ANY_BITS, .blame = suspect->blame, .kind = VALUE_POINTER};
}

static bool join_slots(state *self, const state *other, bool hurry) {
    bool has_changed = false;
    for (guint i = self->slots->len; i--;) {
        value *held = &slot_at(self, i)->held, anything = {ANY_BITS, .kind = VALUE_POINTER};
        const value *same = held_at(other, slot_at(self, i)->offset);
        if (same || value_is_suspect(held)) {
            has_changed |= value_join(held, same ? same : &anything, 0, hurry);
        } else {
            g_array_remove_index(self->slots, i);
            has_changed = true;
        }
    }
    for (guint i = 0; i < other->slots->len && self->slots->len < MOST_SLOTS; i++) {
        const slot *theirs = slot_at(other, i);
        if (value_is_suspect(&theirs->held) && !held_at(self, theirs->offset)) {
            g_array_insert_vals(self->slots, slots_before(self, theirs->offset),
                                &(slot){theirs->offset, only_blame(&theirs->held)}, 1);
            has_changed = true;
        }
    }
    return has_changed;
}

bool state_join(state *self, const state *other, value_id first_id, bool hurry) {
    bool has_changed = other->is_exposed && !self->is_exposed;
    self->is_exposed |= other->is_exposed;
    for (unsigned i = 1; i < RV_REGISTERS; i++)
        has_changed |= value_join(&self->registers[i], &other->registers[i], first_id + i, hurry);
    return join_slots(self, other, hurry) || has_changed;
}

void state_set(state *self, unsigned number, value given) {
    if (number == RV_SP && !value_is_in_stack(&given))
        given.kind = VALUE_IN_STACK;
    if (number != RV_ZERO)
        self->registers[number] = given;
}

const value *state_load(const state *self, const value *base, int64_t offset) {
    return base->kind == VALUE_STACK ? held_at(self, (int64_t)(base->place + (uint64_t)offset))
                                     : NULL;
}

static void forget_slots(state *self) {
    for (guint i = self->slots->len; i--;) {
        value *held = &slot_at(self, i)->held;
        if (value_is_suspect(held))
            *held = only_blame(held);
        else
            g_array_remove_index(self->slots, i);
    }
}

void state_store(state *self, const value *base, int64_t offset, unsigned width,
                 const value *stored) {
    self->is_exposed |= stored && value_is_in_stack(stored);
    int64_t start = (int64_t)(base->place + (uint64_t)offset);
    if (base->kind != VALUE_STACK || width == 0 || start != (int32_t)start) {
        if (self->is_exposed || value_is_in_stack(base))
            forget_slots(self);
        return;
    }
    guint first = slots_before(self, start - 7), end = slots_before(self, start + width);
    if (first < end)
        g_array_remove_range(self->slots, first, end - first);
    if (stored && width == 8 && self->slots->len < MOST_SLOTS)
        g_array_insert_vals(self->slots, first, &(slot){start, *stored}, 1);
}

void state_lend(state *self, uint32_t registers) {
    for (unsigned i = 0; i < RV_REGISTERS; i++)
        self->is_exposed |= registers >> i & 1 && value_is_in_stack(&self->registers[i]);
    if (self->is_exposed)
        forget_slots(self);
}

static void learn(state *self, unsigned number, known_bits fact) {
    const value *subject = &self->registers[number];
    EACH_VALUE(each, self) {
        if (each == subject || (each->id && each->id == subject->id))
            each->known = bits_both(each->known, fact);
        else if (each->id && each->id == subject->near)
            each->known =
                bits_both(each->known, bits_signed(MIN(MAX(65 - fact.signs, 12) + 1, 64)));
    }
}

/* Any number from 0 to `largest`. */
static known_bits up_to(uint64_t largest) {
    return bits_unsigned(largest ? 64 - (unsigned)__builtin_clzll(largest) : 0);
}

void state_assume(state *self, const rv_instruction *branch, bool is_taken) {
    rv_operation test = branch->operation;
    bool is_strict = (test == RV_BLT || test == RV_BLTU) == is_taken;
    unsigned small = is_strict ? branch->rs1 : branch->rs2;
    unsigned large = is_strict ? branch->rs2 : branch->rs1;
    known_bits low = self->registers[small].known, high = self->registers[large].known;
    if (test == RV_BEQ || test == RV_BNE) {
        if ((test == RV_BEQ) == is_taken) {
            learn(self, small, high);
            learn(self, large, low);
        }
    } else if (test == RV_BLTU || test == RV_BGEU || low.zeros >> 63) {
        if (test == RV_BLT || test == RV_BGE)
            learn(self, large, high = bits_both(high, bits_unsigned(63)));
        learn(self, small, up_to(~high.zeros - is_strict));
    }
}

void state_excuse(state *self, uint32_t at) {
    EACH_VALUE(each, self) {
        if (value_is_suspect(each))
            each->blame = (blame){CAUSE_UNREACHED, .at = at};
    }
}
