#include "classfile/rewrite.h"

#include "classfile/context.h"
#include "classfile/locals.h"
#include "classfile/store_runs.h"

#include <string.h>

/* A method that outgrows the class file format is tried again with less. */
typedef enum attempt {
    WITH_EVERYTHING,
    WITH_WIDE_GOTOS,
    WITHOUT_FRAME,
    WITHOUT_CONTEXT,
    WITH_ONLY_A_WARNING,
    ATTEMPT_COUNT
} attempt;

static bool is_method(const editor *ed, const char *holder, const char *name) {
    return span_is(ed->method->name, name) && span_is(ed->class->name, holder);
}

static void hook_entry(rewriting *r) {
    editor *ed = &r->ed;
    if (is_method(ed, "java/lang/Thread", "dispatchUncaughtException")) {
        emit_local(ed, OP_ILOAD, 'L', 1);
        emit_int(ed, 0);
        emit_hook(r, "caught", "(" OBJECT "I)V");
    } else if (loads_classes(ed->method)) {
        /* A program's class loader is never asked for our class: it might refuse, or log it. */
        emit_local(ed, OP_ILOAD, 'L', 1);
        emit_hook(r, "ourClass", "(Ljava/lang/String;)Ljava/lang/Class;");
        emit_return_unless_null(ed, pool_add_class(&ed->class->pool, span_of("java/lang/Class")));
    }
}

static void hook_in_run(rewriting *r, store_run *run, const step *current, bool with_frame) {
    if (!run->last)
        *run = store_run_at(r, current, with_frame);
    if (run->last)
        editor_copy_step(&r->ed, current);
    else
        hook_instruction(r, current);
    if (run->last == current) {
        store_run_hook(r, run);
        run->last = NULL;
    }
}

static frame_shape hook_steps(rewriting *r, const method_flow *flow, bool with_context,
                              bool with_frame) {
    hook_entry(r);
    carried_sites sites = context_enter(r, with_context);
    store_run run = {0};
    frame_hooks frame = with_frame ? locals_enter(r) : (frame_hooks){0};
    for (const step *each = flow->steps; each < flow->steps + flow->step_count; each++) {
        editor_start_step(&r->ed, each);
        if (!each->is_reached) {
            editor_copy_step(&r->ed, each);
            continue;
        }
        context_before_step(r, &sites, each);
        if (with_frame)
            locals_before_step(r, &frame, each);
        hook_in_run(r, &run, each, with_frame);
        if (with_frame)
            locals_after_step(r, &frame, each);
    }
    editor_end_steps(&r->ed);
    if (with_frame)
        locals_add_handlers(r);
    return frame.shape;
}

static void warn_at_exits(rewriting *r, const method_flow *flow) {
    for (const step *each = flow->steps; each < flow->steps + flow->step_count; each++) {
        editor_start_step(&r->ed, each);
        if (is_return(each->at.op))
            emit_hook(r, "missed", "()V");
        editor_copy_step(&r->ed, each);
    }
    editor_end_steps(&r->ed);
}

static void rewrite_method(rewriting r, class_file *class, class_method *method) {
    method_flow flow = flow_of(class, method);
    bool wants_frame = r.wants_frames && can_have_frame(class, method, &flow);
    frame_shape shape = {0};
    for (attempt next = 0; next < ATTEMPT_COUNT && !method->new_code.size; next++) {
        r.ed = editor_new(class, method, &flow);
        r.ed.widens_gotos = next != WITH_EVERYTHING && next != WITH_ONLY_A_WARNING;
        if (next == WITH_ONLY_A_WARNING) {
            r.host->left_alone(class->name, method->name, "it would outgrow the JVM's limits");
            warn_at_exits(&r, &flow);
        } else {
            shape =
                hook_steps(&r, &flow, next != WITHOUT_CONTEXT, wants_frame && next < WITHOUT_FRAME);
        }
        if (r.ed.out.size == flow.code.instructions.size)
            break;
        method->new_code = editor_finish(&r.ed);
    }
    if (shape.body)
        r.host->has_frame(r.method_number, shape);
    else if (wants_frame)
        r.host->left_alone(class->name, method->name, "it is too long to report its frame");
}

static span rewrite(const rewrite_host *host, class_file *class) {
    /* Unsafe's callers report for it, and the hooks themselves call it. */
    if (span_is(class->name, "jdk/internal/misc/Unsafe") || span_starts(class->name, HOOKS_CLASS) ||
        pool_names_class(&class->pool, HOOKS_CLASS))
        return (span){0};
    if (span_is(class->name, "java/lang/Thread"))
        class_file_add_field(class, ACC_SYNTHETIC, CELL_FIELD, "L" HOOKS_CLASS ";");
    if (span_is(class->name, "java/lang/Class"))
        class_file_add_field(class, ACC_SYNTHETIC, CLASS_ID_FIELD, "I");

    rewriting r = {.host = host,
                   .is_application = host->is_application(class->name),
                   .wants_frames = host->wants_frames && host->wants_frames(class->name)};
    for (uint32_t i = 0; i < class->method_count; i++) {
        if (class->methods[i].code_body.size)
            rewrite_method(r, class, &class->methods[i]);
    }
    if (class->pool.count == class->pool.original_count)
        return (span){0};
    span written = class_file_write(class);
    void *copy = host->allocate(written.size);
    if (!copy)
        arena_fail(class->memory, "memory ran out");
    return (span){memcpy(copy, written.bytes, written.size), written.size};
}

/* Apart from its caller, whose locals then keep their values across the jump. */
static __attribute__((noinline)) span try_rewrite(const rewrite_host *host, arena *memory,
                                                  class_file *class, span bytes) {
    if (setjmp(memory->on_failure))
        return (span){0};
    class_file_read(class, memory, bytes);
    return rewrite(host, class);
}

span rewrite_class(const rewrite_host *host, span bytes) {
    arena memory = {0};
    class_file class = {0};
    span rewritten = try_rewrite(host, &memory, &class, bytes);
    if (memory.failure)
        host->left_alone(class.name.size ? class.name : span_of("?"), span_of(""), memory.failure);
    arena_free(&memory);
    return rewritten;
}
