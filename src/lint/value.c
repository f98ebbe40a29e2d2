#include "lint/value.h"

#include <glib.h>

/* 0 for a value that is fine, 1 for an unknown, 2 for a suspect. */
static int badness(const value *self) {
    return !bits_are_sign_extended(self->known) + value_is_suspect(self);
}

static bool is_zero(const value *self) {
    return self->known.zeros == UINT64_MAX;
}

static const value *copied(const rv_instruction *instruction, const value *a, const value *b) {
    if (instruction->operation != RV_ADD && instruction->operation != RV_OR)
        return NULL;
    const value *source = is_zero(b) ? a : is_zero(a) ? b : NULL;
    bool is_kept = source && (instruction->width == 8 || bits_are_sign_extended(source->known));
    return is_kept && (source == a || !instruction->has_immediate) ? source : NULL;
}

static bool is_untyped(const value *self) {
    return badness(self) && (self->blame.cause == CAUSE_ENTRY || self->blame.cause == CAUSE_RESULT);
}

/* Clang scales a byte or a half in 64 bits, as in `a << 8` and `3 * a`. */
static bool may_scale_narrow(const rv_instruction *instruction, const value *a, const value *b) {
    if (instruction->operation == RV_SLL)
        return is_untyped(a) && instruction->has_immediate && instruction->immediate <= 16;
    bool is_sum = instruction->operation == RV_ADD || instruction->operation == RV_SUB ||
                  instruction->operation == RV_SHIFT_ADD;
    return is_sum && is_untyped(a) && is_untyped(b) && a->blame.at == b->blame.at &&
           a->blame.number == b->blame.number;
}

/* Bitwise operations keep sign extension, so where it is missing an operand is to blame. */
static blame blame_for(const rv_instruction *instruction, uint32_t at, const value *a,
                       const value *b, known_bits result) {
    blame own = {CAUSE_COMPUTED, .at = at};
    const value *worse = badness(b) > badness(a) ? b : a, *better = worse == a ? b : a;
    if (bits_are_sign_extended(result))
        return own;
    if (may_scale_narrow(instruction, a, b))
        return a->blame;
    switch (instruction->operation) {
    case RV_AND:
    case RV_ANDN:
    case RV_MINU:
        if (bits_are_constant(worse->known) || bits_are_constant(better->known))
            return bits_are_zero_extended(result) ? own : worse->blame;
        return badness(better) ? better->blame : worse->blame; /* either may be small */
    case RV_OR:
    case RV_ORN:
    case RV_XOR:
    case RV_XNOR:
    case RV_PICK:
        return worse->blame;
    case RV_PICK_ZERO:
        return a->blame;
    case RV_ADD: /* a compiler counts in 64 bits where it knows that an int cannot overflow */
        if (!instruction->has_immediate || bits_are_constant(result))
            return own;
        return badness(a) ? a->blame : (blame){CAUSE_UNBOUNDED, .at = at};
    case RV_OPAQUE:
        return instruction->name ? own : (blame){CAUSE_UNBOUNDED, .at = at};
    default:
        return own;
    }
}

static bool is_by_32(const rv_instruction *instruction) {
    return instruction->operation >= RV_SLL && instruction->operation <= RV_SRA &&
           instruction->has_immediate && instruction->immediate == 32;
}

static lane lane_of(const rv_instruction *instruction, const value *a, const value *b) {
    bool keeps_low_half =
        (instruction->operation == RV_ADD || instruction->operation == RV_SHIFT_ADD_UW) &&
        instruction->immediate == 0 && is_zero(b);
    if (keeps_low_half && !a->is_raised)
        return a->lane;
    if (is_by_32(instruction) && a->is_raised == (instruction->operation != RV_SLL))
        return a->lane;
    if (instruction->operation == RV_AND)
        return (lane){.within = {a->id, b->id}};
    bool is_below_32 = instruction->width == 4 || b->known.zeros & 32;
    if (instruction->operation != RV_SLL || !is_below_32)
        return (lane){0};
    return (lane){.shift = b->id,
                  .may = (uint32_t)~a->known.zeros,
                  .must = (uint32_t)a->known.ones,
                  .overflows =
                      a->known.signs > 48 && a->known.signs < 64 && !(a->known.zeros >> 63)};
}

/* In a file that is linked for one address, a constant may be an address. */
static bool is_address(const value *self, uint64_t *address) {
    *address = self->kind == VALUE_ADDRESS ? self->place : self->known.ones;
    return self->kind == VALUE_ADDRESS || bits_are_constant(self->known);
}

static void locate_sum(value *sum, const value *a, const value *b) {
    uint64_t address;
    if (a->kind == VALUE_STACK && bits_are_constant(b->known)) {
        sum->kind = VALUE_STACK;
        sum->place = a->place + b->known.ones;
    } else if (a->kind == VALUE_TABLE_ENTRY && is_address(b, &sum->base)) {
        sum->kind = VALUE_TABLE_TARGET;
        sum->place = a->place;
    } else if (sum->kind == VALUE_NUMBER && a->kind != VALUE_ADDRESS && is_address(b, &address)) {
        sum->kind = bits_are_constant(sum->known) ? VALUE_NUMBER : VALUE_IN_TABLE;
        sum->place = address;
    }
}

static void locate(value *result, const rv_instruction *instruction, const value *a,
                   const value *b) {
    rv_operation operation = instruction->operation;
    bool is_sum = instruction->width == 8 && operation == RV_ADD;
    uint64_t unused;
    if (value_is_in_stack(a) || value_is_in_stack(b))
        result->kind = operation == RV_SLT ? VALUE_NUMBER : VALUE_IN_STACK;
    if (is_sum && instruction->has_immediate) {
        if (a->kind == VALUE_STACK || a->kind == VALUE_ADDRESS) {
            result->kind = a->kind;
            result->place = a->place + b->known.ones;
        }
    } else if (is_sum) {
        locate_sum(result, a, b);
        locate_sum(result, b, a);
    } else if (operation == RV_SUB && instruction->width == 8 && a->kind == VALUE_STACK &&
               bits_are_constant(b->known)) {
        result->kind = VALUE_STACK;
        result->place = a->place - b->known.ones;
    } else if ((operation == RV_SHIFT_ADD || operation == RV_SHIFT_ADD_UW) &&
               result->kind == VALUE_NUMBER && is_address(b, &unused)) {
        locate_sum(result, &(value){.known = ANY_BITS}, b);
    }
}

value value_compute(const rv_instruction *instruction, uint32_t at, const value *a,
                    const value *b) {
    const value *source = copied(instruction, a, b);
    if (source && !is_zero(source))
        return *source;
    value result = {.known = bits_compute(instruction, a->known, b->known),
                    .is_raised = is_by_32(instruction) && instruction->operation == RV_SLL,
                    .lane = lane_of(instruction, a, b)};
    if (instruction->operation == RV_ADD && instruction->width == 8 && instruction->has_immediate)
        result.near = a->id;
    result.blame = blame_for(instruction, at, a, b, result.known);
    locate(&result, instruction, a, b);
    return result;
}

static bool join_lanes(lane *self, const lane *other) {
    bool has_changed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(self->within); i++) {
        if (self->within[i] && self->within[i] != other->within[0] &&
            self->within[i] != other->within[1]) {
            self->within[i] = 0;
            has_changed = true;
        }
    }
    if (!self->shift)
        return has_changed;
    has_changed |= self->shift != other->shift || other->may & ~self->may ||
                   self->must & ~other->must || other->overflows > self->overflows;
    self->shift = self->shift == other->shift ? self->shift : 0;
    self->may |= other->may;
    self->must &= other->must;
    self->overflows |= other->overflows;
    return has_changed;
}

static bool is_whole(const value *self) {
    return self->kind == VALUE_POINTER || self->kind == VALUE_ADDRESS || is_zero(self);
}

static value_kind common_kind(const value *a, const value *b) {
    if (a->kind == b->kind && a->place == b->place && a->base == b->base)
        return a->kind;
    if (value_is_in_stack(a) || value_is_in_stack(b))
        return VALUE_IN_STACK;
    return is_whole(a) && is_whole(b) ? VALUE_POINTER : VALUE_NUMBER;
}

/* The nearest of a few sizes. */
static known_bits coarse(known_bits known) {
    static const unsigned sizes[] = {8, 16, 31, 32};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        if (~known.zeros >> sizes[i] == 0)
            return bits_unsigned(sizes[i]);
    }
    return bits_are_sign_extended(known) ? bits_signed(32) : ANY_BITS;
}

bool value_join(value *self, const value *other, value_id merged, bool hurry) {
    bool has_changed = badness(other) > badness(self);
    if (has_changed)
        self->blame = other->blame;
    value_kind kind = common_kind(self, other);
    value_id id = self->id == other->id ? self->id : merged;
    value_id near = self->near == other->near ? self->near : 0;
    has_changed |= kind != self->kind || id != self->id || near != self->near;
    self->kind = (uint8_t)kind;
    self->id = id;
    self->near = near;

    known_bits known = bits_either(self->known, other->known);
    if (!bits_equal(known, self->known)) {
        self->known = hurry ? coarse(known) : known;
        has_changed = true;
    }
    return join_lanes(&self->lane,
                      self->is_raised == other->is_raised ? &other->lane : &(lane){0}) ||
           has_changed;
}

bool value_is_within(const value *self, const value *mask) {
    const lane *own = self->is_raised ? &(lane){0} : &self->lane;
    return (uint32_t)(~self->known.zeros & ~mask->known.ones) == 0 ||
           (mask->id &&
            (self->id == mask->id || own->within[0] == mask->id || own->within[1] == mask->id)) ||
           (own->shift && !mask->is_raised && own->shift == mask->lane.shift &&
            (own->may & ~mask->lane.must) == 0);
}
