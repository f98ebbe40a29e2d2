#include "classfile/context.h"

#include <string.h>

enum {
    UNKNOWN = -1
};

/* JDK methods that every program calls, and that allocate and store nothing unless they throw. */
static bool is_inert(member callee) {
    static const struct {
        const char *owner, *names;
    } inert[] = {
        {"java/lang/Object", " <init> getClass "},
        {"java/lang/String", " length charAt equals hashCode isEmpty compareTo indexOf "},
        {"java/lang/Math", " min max abs floor ceil sqrt "},
        {"java/lang/Integer", " intValue compare "},
        {"java/lang/Long", " longValue compare "},
        {"java/lang/Double", " doubleValue isNaN "},
        {"java/lang/Boolean", " booleanValue valueOf "},
        {"java/lang/System", " arraycopy "},
        {"java/util/ArrayList", " size get isEmpty "},
    };
    for (size_t i = 0; i < sizeof inert / sizeof *inert; i++) {
        if (!span_is(callee.owner, inert[i].owner))
            continue;
        for (const char *name = inert[i].names + 1; *name;) {
            size_t size = strcspn(name, " ");
            if (span_equals(callee.name, (span){(const uint8_t *)name, size}))
                return true;
            name += size + 1;
        }
    }
    return false;
}

static bool is_own_code(const class_file *class, member callee) {
    for (uint32_t i = 0; span_equals(callee.owner, class->name) && i < class->method_count; i++) {
        const class_method *method = &class->methods[i];
        if (span_equals(method->name, callee.name) &&
            span_equals(method->descriptor, callee.descriptor))
            return method->code_body.size > 0;
    }
    return false;
}

/* Whether the step may lead straight into code that is not the application's. */
static bool needs_context(const rewriting *r, const step *current) {
    if (!current->is_reached || !is_call(current->at.op))
        return false;
    member callee = pool_member(&r->ed.class->pool, current->at.operand);
    if (span_is(callee.name, "<init>") && r->host->is_application(callee.owner))
        return false;
    return !is_inert(callee) && !is_own_code(r->ed.class, callee);
}

static void emit_cell_access(rewriting *r, opcode op, const char *field) {
    emit_constant(&r->ed, op,
                  pool_add_member(&r->ed.class->pool, CONSTANT_FIELD, HOOKS_CLASS, field, "I"));
}

static uint32_t save_int(editor *ed) {
    uint32_t local = editor_add_local(ed, 0);
    emit_local(ed, OP_ISTORE, 'I', local);
    return local;
}

bool loads_classes(const class_method *method) {
    return span_is(method->name, "loadClass") && !(method->access & ACC_STATIC) &&
           span_is(method->descriptor, "(Ljava/lang/String;)Ljava/lang/Class;");
}

carried_sites context_enter(rewriting *r, bool with_context) {
    editor *ed = &r->ed;
    carried_sites sites = {.context_line = UNKNOWN};
    for (uint32_t i = 0; r->is_application && i < ed->flow->step_count && !sites.sets_context; i++)
        sites.sets_context = with_context && needs_context(r, &ed->flow->steps[i]);
    sites.interrupts = span_is(ed->method->name, "<clinit>") || loads_classes(ed->method) ||
                       (span_is(ed->method->name, "transform") &&
                        span_is(ed->class->name, "sun/instrument/InstrumentationImpl"));
    sites.keeps_pending = sites.interrupts || ed->flow->calls_before_super;

    if (sites.keeps_pending) {
        emit_hook(r, "takePending", "()I");
        sites.saved_pending = save_int(ed);
    }
    if (sites.sets_context) {
        emit_hook(r, "cell", "()L" HOOKS_CLASS ";");
        emit(ed, OP_DUP);
        sites.cell = editor_add_local(ed, pool_add_class(&ed->class->pool, span_of(HOOKS_CLASS)));
        emit_local(ed, OP_ISTORE, 'L', sites.cell);
        emit_cell_access(r, OP_GETFIELD, "context");
        sites.saved_context = save_int(ed);
    } else if (sites.interrupts) {
        emit_int(ed, UNKNOWN);
        emit_hook(r, "swapContext", "(I)I");
        sites.saved_context = save_int(ed);
    } else if (with_context && ed->flow->catches) {
        emit_hook(r, "context", "()I");
        sites.saved_context = save_int(ed);
    }
    sites.restores_context = with_context && !sites.interrupts;
    return sites;
}

static void restore_pending(rewriting *r, const carried_sites *sites) {
    emit_local(&r->ed, OP_ILOAD, 'I', sites->saved_pending);
    emit_hook(r, "constructing", "(I)V");
}

static void leave(rewriting *r, const carried_sites *sites) {
    editor *ed = &r->ed;
    if (sites->interrupts)
        restore_pending(r, sites);
    if (sites->sets_context) {
        emit_local(ed, OP_ILOAD, 'L', sites->cell);
        emit_local(ed, OP_ILOAD, 'I', sites->saved_context);
        emit_cell_access(r, OP_PUTFIELD, "context");
    } else if (sites->interrupts) {
        emit_local(ed, OP_ILOAD, 'I', sites->saved_context);
        emit_hook(r, "swapContext", "(I)I");
        emit(ed, OP_POP);
    }
}

static void set_in_cell(rewriting *r, const carried_sites *sites, const char *field,
                        uint32_t line) {
    emit_local(&r->ed, OP_ILOAD, 'L', sites->cell);
    emit_site(r, line);
    emit_cell_access(r, OP_PUTFIELD, field);
}

void context_before_step(rewriting *r, carried_sites *sites, const step *current) {
    if (current->is_target)
        sites->context_line = UNKNOWN;
    if (current->catches) {
        emit(&r->ed, OP_DUP);
        if (sites->restores_context)
            emit_local(&r->ed, OP_ILOAD, 'I', sites->saved_context);
        else
            emit_int(&r->ed, UNKNOWN);
        emit_hook(r, "caught", "(" OBJECT "I)V");
    }
    if (sites->sets_context && sites->context_line != current->line && needs_context(r, current)) {
        set_in_cell(r, sites, "context", current->line);
        sites->context_line = current->line;
    }
    if (is_return(current->at.op))
        leave(r, sites);
    if (current->at.op == OP_INVOKESPECIAL && current->receiver == RECEIVER_UNINITIALIZED_THIS &&
        sites->keeps_pending) {
        restore_pending(r, sites);
    } else if (current->announces && sites->sets_context) {
        set_in_cell(r, sites, "pending", current->announces->line);
    } else if (current->announces) {
        emit_site(r, current->announces->line);
        emit_hook(r, "constructing", "(I)V");
    }
}
