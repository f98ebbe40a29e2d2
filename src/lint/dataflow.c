/*
 * A forward fixpoint over the control-flow graph.
 *
 * A state is kept for each label. Where paths meet it only ever grows, so the search ends; a label
 * with one way in takes the newest state as it is, which loses less.
 *
 * A proof needs every path, so whatever is in doubt counts as one: a call returns unless it is
 * known not to, and code that another function jumps to, whose address is taken, or that no known
 * path reaches, is entered by a "stranger" who may bring anything. Jump tables and landing pads are
 * found on the way. If one makes a new label in the middle of a block, the search starts again.
 *
 * An id names the latest value that an instruction made. It cannot be confused with an earlier one
 * of a loop: the first path to the instruction has no such value, and joins keep only what all
 * paths agree on.
 */
#include "lint/dataflow.h"

#include "binary/code_fields.h"
#include "binary/code_unwound.h"
#include "lint/execute.h"

enum {
    MOST_STEPS = 1 << 20,
    MOST_LABELS = 1 << 15,
    MOST_WORK = 1 << 24, /* instructions and edges, in all rounds */
    LONGEST_TABLE = 1 << 16,
    PATIENCE = 6, /* changes of a label's state before it gives up detail */
    MANY_WAYS = NO_STEP - 1,
};

typedef struct label {
    state *start;
    uint32_t way_in; /* the only edge that has led here, or MANY_WAYS */
    unsigned changes;
    bool is_waiting;
} label;

typedef struct search {
    dataflow *result;
    program *whole;
    unsigned depth;
    label *labels; /* for each step */
    bool *is_reached, *is_near_lr;
    uint32_t first_waiting, label_count;
    size_t work;
    bool has_new_labels;
    bool is_reading; /* the states are final */
} search;

/* `way` tells the edges apart: twice the instruction that it leaves, plus 1 if that jumps. */
static void arrive(search *self, uint32_t index, const state *with, uint32_t way) {
    label *there = &self->labels[index];
    self->work++;
    if (self->is_reading)
        return;
    if (!self->result->is_label[index]) {
        self->result->is_label[index] = true;
        self->has_new_labels |= self->is_reached[index];
        way = self->is_reached[index] ? MANY_WAYS : way; /* else a loop here would never settle */
    }
    if (!there->start || (there->way_in == way && way != MANY_WAYS)) {
        self->label_count += !there->start;
        state_free(there->start);
        there->start = state_copy(with);
        there->way_in = way;
    } else {
        there->way_in = MANY_WAYS;
        if (!state_join(there->start, with, first_id(index, ID_MERGED), there->changes > PATIENCE))
            return;
        there->changes++;
    }
    there->is_waiting = true;
    self->first_waiting = MIN(self->first_waiting, index);
}

static void admit_stranger(search *self, uint32_t index) {
    g_autoptr(state) anything = state_new(CAUSE_STRANGER, index, first_id(index, ID_BROUGHT));
    anything->is_exposed = true;
    arrive(self, index, anything, MANY_WAYS);
}

static void lose_track(search *self, uint32_t index) {
    if (self->is_reading)
        self->result->lost_at = index;
}

static void note_return(search *self, const state *now) {
    dataflow_exits *exits = &self->result->exits;
    if (!self->is_reading)
        return;
    known_bits result = now->registers[RV_A0].known;
    exits->result = exits->returns ? bits_either(exits->result, result) : result;
    exits->returns = true;
    for (unsigned i = 1; i < RV_REGISTERS; i++)
        exits->written |= (uint32_t)(now->registers[i].id != i) << i;
}

/* Control goes on in other code, which may return for this function. */
static void leave(search *self, const state *now, const step *jump, uint32_t index) {
    if (!self->is_reading)
        return;
    call_effect effect = call_effect_of(self->whole, jump, self->depth);
    g_autoptr(state) after = state_copy(now);
    execute_call(after, &effect, index);
    if (!effect.never_returns)
        note_return(self, after);
}

static void go_to(search *self, const state *now, const step *jump, uint32_t index, uint32_t way) {
    const code_function *function = self->result->function;
    uint32_t target = routine_find(self->result->steps, jump->target);
    if (target != NO_STEP)
        arrive(self, target, now, way);
    else if (jump->target - function->address < function->size)
        lose_track(self, index);
    else
        leave(self, now, jump, index);
}

static bool is_code(const code_member *member, uint64_t address) {
    const code_section *section = code_section_at(member, address);
    return section && section->flags & SHF_EXECINSTR;
}

/* The table is taken to go on up to the next thing that any code refers to, or to the first word
 * that is no address of code. That may be too far, but is never too short. */
static void follow_table(search *self, const state *now, const value *target, uint32_t index) {
    const code_member *member = self->whole->member;
    const code_section *section = code_section_at(member, target->place);
    uint64_t base = target->kind == VALUE_TABLE_TARGET ? target->base : 0;
    uint64_t end = code_address_after(self->whole->survey->references, target->place), entry;
    unsigned count = 0;
    for (uint64_t at = target->place;
         section && !(section->flags & SHF_WRITE) && at < end && count < LONGEST_TABLE &&
         code_linked_number(member, at, 4, &entry);
         at += 4, count++) {
        step jump = {.link = LINK_JUMP, .target = base + (uint64_t)code_signed(entry, 32)};
        /* A case that cannot happen may point just past the end. */
        if (!is_code(member, jump.target) && !is_code(member, jump.target - 1))
            break;
        go_to(self, now, &jump, index, MANY_WAYS);
    }
    if (count == 0 || count == LONGEST_TABLE)
        lose_track(self, index);
}

static bool has_strangers(const search *self) {
    const code_function *function = self->result->function;
    return code_address_after(self->whole->survey->entries, function->address) - function->address <
           function->size;
}

static void jump_to_register(search *self, const state *now, const step *jump, uint32_t index) {
    const value *target = &now->registers[jump->code.rs1], *sp = &now->registers[RV_SP];
    bool has_frame = sp->kind == VALUE_STACK && (int64_t)sp->place < 0;
    if (target->id == RV_RA || (jump->code.rs1 == RV_RA && target->kind == VALUE_POINTER))
        note_return(self, now);
    else if (target->kind == VALUE_TABLE_ENTRY || target->kind == VALUE_TABLE_TARGET)
        follow_table(self, now, target, index);
    else if ((target->kind == VALUE_POINTER || target->kind == VALUE_ADDRESS) &&
             (!has_frame || has_strangers(self)))
        leave(self, now, jump, index); /* a tail call, or a goto to a label that has a stranger */
    else
        lose_track(self, index);
}

/* Returns whether it comes back. */
static bool call(search *self, state *now, const step *each, uint32_t index) {
    call_effect effect = call_effect_of(self->whole, each, self->depth);
    uint64_t pad = code_landing_pad(self->whole->survey->call_sites, each->address);
    if (pad) {
        g_autoptr(state) thrown = state_copy(now);
        execute_call(thrown, &(call_effect){.written = RV_CALLER_SAVED, .result.known = ANY_BITS},
                     index);
        go_to(self, thrown, &(step){.target = pad}, index, 2 * index + 1);
    }
    effect.written |= 1u << each->code.rd;
    execute_call(now, &effect, index);
    bool is_last = index + 1 == self->result->steps->len;
    return !effect.never_returns && (!is_last || self->result->function->is_guessed);
}

/* Returns whether control goes on to the next instruction. */
static bool take_step(search *self, state *now, uint32_t index) {
    const step *each = dataflow_step(self->result, index);
    const rv_instruction *code = &each->code;
    if (rv_is_branch(code)) {
        g_autoptr(state) taken = state_copy(now);
        state_assume(taken, code, true);
        go_to(self, taken, each, index, 2 * index + 1);
        state_assume(now, code, false);
    } else if (code->operation == RV_JAL || code->operation == RV_JALR) {
        if (code->rd)
            return call(self, now, each, index);
        if (each->link == LINK_JUMP)
            go_to(self, now, each, index, 2 * index + 1);
        else
            jump_to_register(self, now, each, index);
        return false;
    } else if (code->operation == RV_ILLEGAL) {
        return false;
    } else {
        execute(now, each, index);
    }
    return true;
}

static void keep_operands(dataflow *result, const state *now, uint32_t index) {
    operands both = operands_of(now, dataflow_step(result, index), index);
    g_hash_table_insert(result->operands, GUINT_TO_POINTER(index), g_memdup2(&both, sizeof both));
}

static void run_block(search *self, uint32_t index) {
    dataflow *result = self->result;
    g_autoptr(state) now = state_copy(self->labels[index].start);
    do {
        self->is_reached[index] = true;
        self->work++;
        if (self->is_reading && self->is_near_lr[index])
            keep_operands(result, now, index);
        if (!take_step(self, now, index))
            return;
    } while (++index < result->steps->len && !result->is_label[index]);
    if (index < result->steps->len)
        arrive(self, index, now, 2 * (index - 1));
    else if (dataflow_step(result, index - 1)->code.operation != RV_EBREAK)
        leave(self, now, &(step){0}, index - 1);
}

static bool is_over_limit(const search *self) {
    return self->work > MOST_WORK || self->label_count > MOST_LABELS;
}

/* Always the earliest label first, which in compiled code is near the best order. */
static void settle(search *self) {
    while (self->first_waiting < self->result->steps->len && !is_over_limit(self)) {
        uint32_t index = self->first_waiting++;
        if (self->labels[index].is_waiting) {
            self->labels[index].is_waiting = false;
            run_block(self, index);
        }
    }
}

static void enter(search *self) {
    const dataflow *result = self->result;
    g_autoptr(state) start = state_new(CAUSE_ENTRY, 0, 0);
    start->is_exposed = result->function->is_guessed;
    for (unsigned i = 0; i < MOST_PARAMETERS; i++) {
        const typed *parameter = &result->type.parameters[i];
        value given = {parameter->known,
                       i < RV_ARGUMENTS ? RV_A0 + i : 0,
                       {CAUSE_PARAMETER, (uint8_t)(RV_A0 + i), 0},
                       .kind = VALUE_POINTER};
        if (parameter->is_known && i < RV_ARGUMENTS)
            state_set(start, RV_A0 + i, given);
        else if (parameter->is_known)
            state_store(start, &start->registers[RV_SP], 8 * (i - RV_ARGUMENTS), 8, &given);
    }
    arrive(self, 0, start, MANY_WAYS);
    const GArray *entries = self->whole->survey->entries;
    const code_function *function = result->function;
    for (uint64_t at = function->address;
         (at = code_address_after(entries, at)) - function->address < function->size;) {
        uint32_t index = routine_find(result->steps, at);
        if (index != NO_STEP)
            admit_stranger(self, index);
    }
}

static bool is_padding(const step *each) {
    return each->code.operation == RV_ILLEGAL || each->code.operation == RV_EBREAK ||
           (each->code.operation == RV_ADD && each->code.rd == RV_ZERO);
}

static void forget_states(search *self) {
    for (guint i = 0; i < self->result->steps->len; i++) {
        state_free(self->labels[i].start);
        self->labels[i] = (label){0};
        self->is_reached[i] = false;
    }
    self->label_count = 0;
}

static void find_fixpoint(search *self) {
    do {
        forget_states(self);
        self->has_new_labels = false;
        enter(self);
        settle(self);
        for (uint32_t i = 0; i < self->result->steps->len && !self->has_new_labels; i++) {
            if (!self->is_reached[i] && !is_padding(dataflow_step(self->result, i)) &&
                !is_over_limit(self)) {
                admit_stranger(self, i);
                settle(self);
            }
        }
    } while (self->has_new_labels && !is_over_limit(self));
}

static dataflow *dataflow_new(const code_function *function) {
    dataflow *self = g_new(dataflow, 1);
    GArray *steps = routine_decode(function);
    *self = (dataflow){function,
                       steps,
                       .is_label = g_new0(bool, steps->len),
                       .operands = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       .lost_at = NO_STEP,
                       .exits.result = ANY_BITS};
    for (uint32_t i = 0; i < steps->len; i++) {
        const step *each = dataflow_step(self, i);
        uint32_t target =
            each->link == LINK_JUMP && !each->code.rd ? routine_find(steps, each->target) : NO_STEP;
        if (target != NO_STEP)
            self->is_label[target] = true;
    }
    return self;
}

/* For each step, whether an lr.w is it or stands shortly before it. */
static bool *mark_near_lr(const dataflow *self) {
    bool *is_near = g_new(bool, self->steps->len);
    for (uint32_t i = 0, end = 0; i < self->steps->len; i++) {
        end = step_is_lr_w(dataflow_step(self, i)) ? i + LONGEST_LOOP + 1 : end;
        is_near[i] = i < end;
    }
    return is_near;
}

dataflow *dataflow_glance(const code_function *function) {
    dataflow *result = dataflow_new(function);
    g_autofree bool *is_near_lr = mark_near_lr(result);
    g_autoptr(state) anything = state_new(CAUSE_STRANGER, 0, 0);
    for (uint32_t i = 1; i < result->steps->len; i++) {
        if (step_is_lr_w(dataflow_step(result, i - 1))) {
            g_autoptr(state) loaded = state_copy(anything);
            execute(loaded, dataflow_step(result, i - 1), i - 1);
            keep_operands(result, loaded, i);
        } else if (is_near_lr[i]) {
            keep_operands(result, anything, i);
        }
    }
    result->lost_at = 0;
    return result;
}

dataflow *dataflow_of(program *whole, const code_function *function, unsigned depth) {
    dataflow *result = dataflow_new(function);
    const GArray *steps = result->steps;
    result->type = signature_at(whole->signatures, function);
    g_autofree label *labels = g_new0(label, steps->len);
    g_autofree bool *is_reached = g_new0(bool, steps->len);
    g_autofree bool *is_near_lr = mark_near_lr(result);
    search self = {result, whole, depth, labels, is_reached, is_near_lr, .first_waiting = NO_STEP};
    if (steps->len && steps->len < MOST_STEPS)
        find_fixpoint(&self);
    result->is_too_large = self.label_count == 0 || is_over_limit(&self);
    self.is_reading = true;
    for (uint32_t i = 0; i < steps->len && !result->is_too_large; i++) {
        if (labels[i].start)
            run_block(&self, i);
    }
    forget_states(&self);
    if (result->is_too_large || result->lost_at != NO_STEP)
        result->exits = (dataflow_exits){true, UINT32_MAX, ANY_BITS};
    return result;
}

void dataflow_free(dataflow *self) {
    g_array_unref(self->steps);
    g_free(self->is_label);
    g_hash_table_unref(self->operands);
    g_free(self);
}
