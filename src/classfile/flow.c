/*
 * Follows each uninitialized object from its `new`, or from a constructor's entry, to the call that
 * initializes it. The verifier lets such a value survive a merge only if every path agrees on it,
 * so the first path to reach an instruction is enough, and each instruction is visited once.
 */
#include "classfile/flow.h"

#include <string.h>

/* A slot holds one of these, or FIRST_NEW plus the number of the step that made its object. */
enum {
    ORDINARY,
    THIS,
    RETURN_ADDRESS,
    FIRST_NEW
};

typedef struct state {
    struct state *next;
    uint32_t step, height; /* the height counts the locals too */
    bool is_before_super;
    uint32_t slots[];
} state;

typedef struct analysis {
    const class_file *class;
    method_flow flow;
    uint32_t *step_numbers; /* by pc, from 1; 0 inside an instruction */
    state *waiting, *spare;
} analysis;

static uint32_t step_number(const analysis *a, uint32_t pc) {
    if (pc >= a->flow.code.instructions.size || a->step_numbers[pc] == 0)
        arena_fail(a->class->memory, "it jumps into an instruction");
    return a->step_numbers[pc] - 1;
}

static void read_steps(analysis *a) {
    arena *memory = a->class->memory;
    span code = a->flow.code.instructions;
    a->step_numbers = ARENA_ARRAY(memory, uint32_t, code.size);
    for (uint32_t pc = 0; pc < code.size; pc += instruction_at(memory, code, pc).size)
        a->step_numbers[pc] = ++a->flow.step_count;
    a->flow.steps = ARENA_ARRAY(memory, step, a->flow.step_count);
    for (uint32_t pc = 0, i = 0; pc < code.size; pc += a->flow.steps[i++].at.size)
        a->flow.steps[i].at = instruction_at(memory, code, pc);
}

static void read_lines(analysis *a) {
    for (attributes table = attributes_of(a->class, a->flow.code.attributes);
         attributes_next(&table);) {
        if (!span_is(table.name, "LineNumberTable"))
            continue;
        cursor in = {a->class->memory, table.body};
        for (uint32_t left = read_u2(&in); left > 0; left--) {
            uint32_t pc = read_u2(&in);
            uint32_t line = read_u2(&in);
            if (pc < a->flow.code.instructions.size && a->step_numbers[pc])
                a->flow.steps[a->step_numbers[pc] - 1].line = line;
        }
    }
    for (uint32_t i = 1; i < a->flow.step_count; i++) {
        if (a->flow.steps[i].line == 0)
            a->flow.steps[i].line = a->flow.steps[i - 1].line;
    }
}

static uint32_t capacity(const analysis *a) {
    return a->flow.code.max_locals + a->flow.code.max_stack;
}

static void push(const analysis *a, state *s, uint32_t value, uint32_t count) {
    if (s->height + count > capacity(a))
        arena_fail(a->class->memory, "a method overflows its operand stack");
    while (count--)
        s->slots[s->height++] = value;
}

/* Returns the deepest of the slots that it takes. */
static uint32_t pop(const analysis *a, state *s, uint32_t count) {
    if (s->height < a->flow.code.max_locals + count)
        arena_fail(a->class->memory, "a method underflows its operand stack");
    s->height -= count;
    return count ? s->slots[s->height] : ORDINARY;
}

/* Queues a copy of `from`, or a state with no uninitialized objects. NULL if `pc` was reached. */
static state *reach(analysis *a, uint32_t pc, const state *from) {
    uint32_t number = step_number(a, pc);
    step *target = &a->flow.steps[number];
    target->is_target = true;
    if (target->is_reached)
        return NULL;
    target->is_reached = true;
    size_t size = sizeof(state) + capacity(a) * sizeof(uint32_t);
    state *s = a->spare ? a->spare : arena_take(a->class->memory, size);
    a->spare = s->next;
    if (from)
        memcpy(s, from, size);
    else
        ((state *)memset(s, 0, size))->height = a->flow.code.max_locals;
    s->step = number;
    s->next = a->waiting;
    return a->waiting = s;
}

static void reach_handler(analysis *a, handler entry, const state *from) {
    state *s = reach(a, entry.target, from);
    if (s) {
        s->height = a->flow.code.max_locals;
        push(a, s, ORDINARY, 1);
    }
}

static void note_receiver(step *current, uint32_t receiver) {
    current->receiver = receiver == ORDINARY ? RECEIVER_ORDINARY
                        : receiver == THIS   ? RECEIVER_UNINITIALIZED_THIS
                                             : RECEIVER_NEW;
}

/* Before the `new` itself if nothing can happen in between, for the JIT to see the two as one. */
static void place_announcement(step *allocation, step *call) {
    const step *between = allocation + 1;
    while (between < call && (between->at.op == OP_DUP || is_plain_push(between->at.op)))
        between++;
    (between == call ? allocation : call)->announces = allocation;
}

static void run_call(analysis *a, state *s, step *current) {
    member callee = pool_member(&a->class->pool, current->at.operand);
    cursor parameters = parameters_of(a->class->memory, callee.descriptor);
    for (span type; (type = next_parameter(&parameters)).size;)
        pop(a, s, slots_of(type));
    uint32_t receiver = pop(a, s, has_receiver(current->at.op));
    if (span_is(callee.name, "<init>")) {
        note_receiver(current, receiver);
        if (receiver >= FIRST_NEW)
            place_announcement(&a->flow.steps[receiver - FIRST_NEW], current);
        s->is_before_super &= receiver != THIS;
        for (uint32_t i = 0; i < s->height; i++)
            s->slots[i] = s->slots[i] == receiver ? ORDINARY : s->slots[i];
    }
    a->flow.calls_before_super |= s->is_before_super;
    push(a, s, ORDINARY, slots_of(parameters.rest));
}

static void run_field_access(const analysis *a, state *s, step *current) {
    opcode op = current->at.op;
    uint32_t size = slots_of(pool_member(&a->class->pool, current->at.operand).descriptor);
    bool stores = op == OP_PUTFIELD || op == OP_PUTSTATIC;
    pop(a, s, stores ? size : 0);
    note_receiver(current, pop(a, s, op == OP_PUTFIELD || op == OP_GETFIELD));
    push(a, s, ORDINARY, stores ? 0 : size);
}

static void run_shuffle(const analysis *a, state *s, opcode op) {
    static const char *const results[] = {"00", "101", "2012", "0101", "12012", "230123", "10"};
    uint32_t taken[4];
    pop(a, s, slots_popped(op));
    memcpy(taken, &s->slots[s->height], slots_popped(op) * sizeof *taken);
    for (const char *source = results[op - OP_DUP]; *source; source++)
        push(a, s, taken[*source - '0'], 1);
}

static uint32_t *local(const analysis *a, state *s, uint32_t number) {
    if (number >= a->flow.code.max_locals)
        arena_fail(a->class->memory, "a method names a local that it does not have");
    return &s->slots[number];
}

static void run_step(analysis *a, state *s, step *current) {
    opcode op = current->at.op;
    if (is_call(op)) {
        run_call(a, s, current);
    } else if (op >= OP_GETSTATIC && op <= OP_PUTFIELD) {
        run_field_access(a, s, current);
    } else if (op >= OP_DUP && op <= OP_SWAP) {
        run_shuffle(a, s, op);
    } else if (is_reference_load(op)) {
        push(a, s, *local(a, s, current->at.operand), 1);
    } else if (op == OP_ASTORE || (op >= OP_ASTORE_0 && op <= OP_ASTORE_3)) {
        uint32_t value = pop(a, s, 1);
        *local(a, s, current->at.operand) = value;
        current->stores_object = value == ORDINARY;
    } else if (op == OP_JSR || op == OP_JSR_W) {
        push(a, s, RETURN_ADDRESS, 1);
    } else {
        pop(a, s, op == OP_MULTIANEWARRAY ? current->at.bytes[3] : slots_popped(op));
        push(a, s, op == OP_NEW ? FIRST_NEW + s->step : ORDINARY, slots_pushed(op));
    }
}

static void run_path(analysis *a, state *s) {
    const method_code *code = &a->flow.code;
    for (;;) {
        step *current = &a->flow.steps[s->step];
        /* Elsewhere a handler cannot see an uninitialized object. */
        for (size_t i = 0; s->is_before_super && i < code->handlers.size; i += HANDLER_SIZE) {
            if (handler_at(code, i).start == current->at.pc)
                reach_handler(a, handler_at(code, i), s);
        }
        if (s->is_before_super)
            current->this_state = s->slots[0] == THIS ? THIS_IN_FIRST_LOCAL : THIS_ELSEWHERE;
        run_step(a, s, current);
        for (uint32_t jump = 0; jump < current->at.jumps.count; jump++)
            reach(a, jump_target(&current->at, jump), s);
        pop(a, s, current->at.op == OP_JSR || current->at.op == OP_JSR_W);
        if (!falls_through(current->at.op) || ++s->step == a->flow.step_count ||
            current[1].is_reached)
            return;
        current[1].is_reached = true;
    }
}

static void run_waiting(analysis *a) {
    while (a->waiting) {
        state *s = a->waiting;
        a->waiting = s->next;
        run_path(a, s);
        s->next = a->spare;
        a->spare = s;
    }
}

static void mark_handler(analysis *a, handler catcher) {
    step *target = &a->flow.steps[step_number(a, catcher.target)];
    const step *end = a->flow.steps + a->flow.step_count;
    bool covers_itself = catcher.start <= catcher.target && catcher.target < catcher.end;
    for (step *each = target; covers_itself && each < end && each->at.pc < catcher.end; each++)
        each->is_in_own_handler = true;
    target->catches |= catcher.type && !covers_itself;
    a->flow.catches |= target->catches;
}

method_flow flow_of(const class_file *class, const class_method *method) {
    analysis a = {.class = class, .flow.code = method_code_read(class, method)};
    read_steps(&a);
    read_lines(&a);
    state *entry = reach(&a, 0, NULL);
    if (entry && span_is(method->name, "<init>") && !span_is(class->name, "java/lang/Object")) {
        *local(&a, entry, 0) = THIS;
        entry->is_before_super = true;
    }
    run_waiting(&a);
    for (size_t i = 0; i < a.flow.code.handlers.size; i += HANDLER_SIZE) {
        handler catcher = handler_at(&a.flow.code, i);
        reach_handler(&a, catcher, NULL);
        mark_handler(&a, catcher);
    }
    run_waiting(&a);
    return a.flow;
}
