/* The hooks on instructions that allocate or store. */
#include "classfile/hooks.h"

enum {
    FIRST_VERSION_WITH_CLASS_CONSTANTS = 49
};

bool takes_route(const rewriting *r, route way) {
    return !(r->host->routes_left_out >> way & 1);
}

uint32_t site_at(rewriting *r, uint32_t line) {
    const editor *ed = &r->ed;
    if (!r->method_number)
        r->method_number =
            r->host->method(ed->class->name, ed->method->name, ed->method->descriptor,
                            ed->class->source_file, r->is_application);
    return r->host->site(r->method_number, line);
}

void emit_site(rewriting *r, uint32_t line) {
    emit_int(&r->ed, (int32_t)site_at(r, line));
}

void emit_hook(rewriting *r, const char *name, const char *descriptor) {
    constant_pool *pool = &r->ed.class->pool;
    emit_constant(&r->ed, OP_INVOKESTATIC,
                  pool_add_member(pool, CONSTANT_METHOD, HOOKS_CLASS, name, descriptor));
}

static void emit_store_hook(rewriting *r, const step *store, member field, const char *hook) {
    emit_int(&r->ed, (int32_t)r->host->probes(&(field_store){site_at(r, store->line), field}, 1));
    emit_hook(r, hook, "(" OBJECT OBJECT "I)V");
}

static bool is_collectors_link(member field) {
    return span_is(field.name, "discovered") && span_is(field.owner, "java/lang/ref/Reference");
}

static bool is_thread_name(member field) {
    return span_is(field.name, "name") && span_is(field.owner, "java/lang/Thread");
}

bool has_own_hook(member field) {
    return is_collectors_link(field) || is_thread_name(field);
}

static const char *putfield_hook(const rewriting *r, member field) {
    if (is_collectors_link(field))
        return takes_route(r, ROUTE_REFERENT) ? "collected" : NULL;
    if (!takes_route(r, ROUTE_PUTFIELD))
        return NULL;
    return is_thread_name(field) ? "storedThreadName" : "stored";
}

static void hook_putfield(rewriting *r, const step *store, member field) {
    bool is_early = store->receiver != RECEIVER_ORDINARY;
    const char *hook = is_early ? NULL : putfield_hook(r, field);
    if (is_early && takes_route(r, ROUTE_EARLY_STORES))
        r->host->early_store((field_store){site_at(r, store->line), field});
    if (hook)
        emit(&r->ed, OP_DUP2);
    editor_copy_step(&r->ed, store);
    if (hook)
        emit_store_hook(r, store, field, hook);
}

static void hook_putstatic(rewriting *r, const step *store, member field) {
    editor *ed = &r->ed;
    emit(ed, OP_DUP);
    editor_copy_step(ed, store);
    if (ed->class->version >= FIRST_VERSION_WITH_CLASS_CONSTANTS) {
        emit_constant(ed, OP_LDC_W, field.owner_index);
    } else { /* An empty array of the class stands for it. */
        emit(ed, OP_ICONST_0);
        emit_constant(ed, OP_ANEWARRAY, field.owner_index);
    }
    emit_store_hook(r, store, field, "storedStatic");
}

static void hook_aastore(rewriting *r, const step *store) {
    /* array, index, value -> array, index, array, index, value. Unlike locals, this keeps the
     * origins that a NullPointerException's message names. */
    static const uint8_t shuffle[] = {OP_DUP_X2, OP_POP, OP_DUP2_X1, OP_DUP2_X1, OP_POP2};
    put_span(&r->ed.out, (span){shuffle, sizeof shuffle});
    editor_copy_step(&r->ed, store);
    emit_site(r, store->line);
    emit_hook(r, "storedElement", "([" OBJECT "II)V");
}

static void hook_new_array(rewriting *r, const step *allocation) {
    editor_copy_step(&r->ed, allocation);
    emit(&r->ed, OP_DUP);
    emit_site(r, allocation->line);
    emit_hook(r, allocation->at.op == OP_MULTIANEWARRAY ? "made" : "madeArray", "(" OBJECT "I)V");
}

bool calls_object_constructor(const rewriting *r, const step *current) {
    return current->at.op == OP_INVOKESPECIAL && current->receiver != RECEIVER_ORDINARY &&
           span_is(pool_member(&r->ed.class->pool, current->at.operand).owner, "java/lang/Object");
}

/* For `new Object()`, deserialization, and constructors too odd for a run of stores. */
static void hook_object_constructor(rewriting *r, const step *call) {
    emit(&r->ed, OP_DUP);
    editor_copy_step(&r->ed, call);
    emit_hook(r, "constructed", "(" OBJECT ")V");
}

void hook_instruction(rewriting *r, const step *current) {
    opcode op = current->at.op;
    member field = {0};
    if (op == OP_PUTFIELD || op == OP_PUTSTATIC)
        field = pool_member(&r->ed.class->pool, current->at.operand);
    bool stores_reference = is_reference_type(field.descriptor);

    if (calls_object_constructor(r, current))
        hook_object_constructor(r, current);
    else if (is_call(op))
        hook_call(r, current);
    else if (op == OP_PUTFIELD && stores_reference)
        hook_putfield(r, current, field);
    else if (op == OP_PUTSTATIC && stores_reference && takes_route(r, ROUTE_PUTSTATIC))
        hook_putstatic(r, current, field);
    else if (op == OP_AASTORE && takes_route(r, ROUTE_AASTORE))
        hook_aastore(r, current);
    else if ((op == OP_NEWARRAY || op == OP_ANEWARRAY || op == OP_MULTIANEWARRAY) &&
             takes_route(r, ROUTE_NEW_ARRAY))
        hook_new_array(r, current);
    else
        editor_copy_step(&r->ed, current);
}
