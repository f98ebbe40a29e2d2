#include "classfile/locals.h"

enum {
    PARAMETERS_AT_ENTRY = 3
};

bool can_have_frame(const class_file *class, const class_method *method, const method_flow *flow) {
    /* These begin as one thread and end as another. */
    if (span_starts(class->name, "java/lang/VirtualThread") ||
        span_starts(class->name, "jdk/internal/vm/Continuation"))
        return false;
    /* The hooks call these, or the interpreter has code of its own for them. */
    if (span_is(class->name, "java/lang/ref/Reference") ||
        span_is(class->name, "java/lang/ref/PhantomReference"))
        return !span_is(method->name, "reachabilityFence") &&
               !span_starts(method->name, "refersTo") && !span_is(method->name, "get");
    /* A finalizer that does anything at all makes its class finalizable. */
    if (span_is(method->name, "finalize") && flow->step_count == 1)
        return false;
    return !span_is(class->name, "java/lang/Object") || !span_is(method->name, "<init>");
}

static void emit_slot_hook(rewriting *r, const char *hook, uint32_t slot, uint32_t line) {
    emit_local(&r->ed, OP_ILOAD, 'L', slot);
    emit_site(r, line);
    emit_int(&r->ed, (int32_t)slot);
    emit_hook(r, hook, "(" OBJECT "II)V");
}

/* Returns how many there are. A constructor's own object is not one yet. */
static uint32_t find_reference_parameters(const editor *ed, uint8_t slots[UINT8_MAX]) {
    uint32_t count = 0;
    uint32_t slot = !(ed->method->access & ACC_STATIC);
    if (slot && !span_is(ed->method->name, "<init>"))
        slots[count++] = 0;
    cursor parameters = parameters_of(ed->class->memory, ed->method->descriptor);
    for (span type; (type = next_parameter(&parameters)).size; slot += slots_of(type)) {
        if (slot >= UINT8_MAX)
            arena_fail(ed->class->memory, "a method has too many parameters");
        if (is_reference_type(type))
            slots[count++] = (uint8_t)slot;
    }
    return count;
}

frame_hooks locals_enter(rewriting *r) {
    static const char *const descriptors[] = {"(II)V", "(" OBJECT "II)V", "(" OBJECT OBJECT "II)V",
                                              "(" OBJECT OBJECT OBJECT "II)V"};
    editor *ed = &r->ed;
    uint32_t line = ed->flow->steps[0].line;
    uint8_t slots[UINT8_MAX];
    uint32_t count = find_reference_parameters(ed, slots);
    uint32_t passed = 0;
    int32_t packed_slots = 0;
    for (; passed < count && passed < PARAMETERS_AT_ENTRY; passed++) {
        emit_local(ed, OP_ILOAD, 'L', slots[passed]);
        packed_slots |= slots[passed] << 8 * passed;
    }
    emit_site(r, line);
    emit_int(ed, packed_slots);
    emit_hook(r, "entered", descriptors[passed]);
    for (; passed < count; passed++)
        emit_slot_hook(r, "parameter", slots[passed], line);
    return (frame_hooks){
        .shape = {.local_count = ed->flow->code.max_locals, .body = (uint32_t)ed->out.size}};
}

void locals_before_step(rewriting *r, frame_hooks *hooks, const step *current) {
    const step *store = current->is_target ? NULL : hooks->held_back;
    hooks->held_back = store && current->is_in_own_handler ? store : NULL;
    if (store && !hooks->held_back)
        emit_slot_hook(r, "storedLocal", store->at.operand, store->line);

    if (!is_return(current->at.op))
        return;
    if (current->at.op == OP_ARETURN)
        emit(&r->ed, OP_DUP);
    emit_site(r, current->line);
    if (current->at.op == OP_ARETURN)
        emit_hook(r, "returned", "(" OBJECT "I)V");
    else
        emit_hook(r, "exited", "(I)V");
}

static bool initializes_this(const step *current) {
    return current->at.op == OP_INVOKESPECIAL && current->receiver == RECEIVER_UNINITIALIZED_THIS;
}

void locals_after_step(rewriting *r, frame_hooks *hooks, const step *current) {
    if (hooks->held_back && current->at.op != OP_MONITOREXIT && !is_reference_load(current->at.op))
        hooks->held_back = NULL; /* its local may have changed type */
    bool stores = current->stores_object && takes_route(r, ROUTE_LOCALS);
    if (stores && current->is_in_own_handler)
        hooks->held_back = current;
    else if (stores)
        emit_slot_hook(r, "storedLocal", current->at.operand, current->line);
    if (initializes_this(current)) {
        hooks->shape.delegation = r->ed.positions[current->at.pc];
        if (current->this_state == THIS_IN_FIRST_LOCAL)
            emit_slot_hook(r, "storedLocal", 0, current->line);
    }
}

static bool is_covered_as(const step *current, this_state state) {
    return current->is_reached && current->this_state == state && !initializes_this(current);
}

static void add_handler(rewriting *r, this_state state) {
    editor *ed = &r->ed;
    const step *end = ed->flow->steps + ed->flow->step_count;
    bool is_needed = false;
    for (const step *first = ed->flow->steps; first < end; first++) {
        const step *next = first;
        while (next < end && is_covered_as(next, state))
            next++;
        if (next > first)
            editor_catch_here(ed, first->at.pc, next[-1].at.pc + next[-1].at.size);
        is_needed |= next > first;
        first = next - (next == end);
    }
    if (!is_needed)
        return;
    editor_start_handler(ed, state == THIS_IN_FIRST_LOCAL);
    emit_site(r, 0);
    emit_hook(r, span_is(ed->method->name, "<init>") ? "constructorThrew" : "threw", "(I)V");
    emit(ed, OP_ATHROW);
}

void locals_add_handlers(rewriting *r) {
    add_handler(r, THIS_READY);
    add_handler(r, THIS_IN_FIRST_LOCAL);
}
