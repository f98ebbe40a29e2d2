#include "jit/tasks.h"

#include "jit/attributes.h"
#include "jit/names.h"

task_reader task_reader_new(jit_log *log, bool watches_methods) {
    return (task_reader){log, tree_builder_new(log), watches_methods, .free_cache = -1};
}

void task_reader_clear(task_reader *reader) {
    tree_builder_free(reader->builder);
}

/* A side file may have been left by another JVM that had the same process id. */
static bool is_foreign(jit_log *log, const jit_tag *tag) {
    const jit_method *queued = jit_read_compilation(log, tag)->method;
    return queued != log->unknown_method && queued != jit_method_of(log, tag_text(tag, "method"));
}

static void start_task(task_reader *reader, const jit_tag *tag) {
    jit_log *log = reader->log;
    reader->code = NULL;
    reader->wants_tree = false;
    if (log->side_files->len && is_foreign(log, tag)) {
        log->foreign_tasks++;
        return;
    }
    jit_compilation *code = jit_read_compiled_method(log, tag);
    if (code->outcome != JIT_PENDING)
        return; /* the JVM died while it copied this side file into the log */
    code->started = jit_read_stamp(log, tag);
    code->thread = reader->thread;
    code->osr_bci = (int32_t)tag_integer(tag, "osr_bci", JIT_NO_BCI);
    if (!code->compiler && reader->thread)
        code->compiler = jit_compiler_named(slice_of(reader->thread));
    if (!code->compiler && code->level && code->level < JIT_TOP_LEVEL)
        code->compiler = JIT_C1;
    reader->code = code;
    reader->free_cache = -1;
    /* C1's trees are half the log, and matter only to somebody who asks about a method. */
    reader->wants_tree = code->compiler != JIT_C1 || reader->watches_methods;
    tree_builder_new_task(reader->builder);
}

static void note_verdicts(jit_log *log, const jit_compilation *code, const jit_tree *tree) {
    for (uint32_t i = 1; i < tree->call_count; i++) {
        const jit_call *call = &tree->calls[i];
        if (call->reason && call->verdict == JIT_REFUSED && code->compiler != JIT_C1)
            jit_tally(log->c2_refusals, call->reason);
        if (call->reason && call->verdict == JIT_INTRINSIC)
            jit_tally(log->intrinsics, call->reason);
        if (call->callee->is_watched) {
            jit_use use = {code, jit_call_site(tree, call), call->verdict, call->reason};
            g_array_append_val(call->callee->uses, use);
        }
    }
}

/* An older tree is still needed if it is watched, or has to explain a trap that never ends. */
static bool must_keep_tree(const jit_compilation *code) {
    for (const jit_trap *trap = code->traps; trap; trap = trap->next) {
        if (g_str_equal(trap->action, "none"))
            return true;
    }
    return code->method->is_watched;
}

static void keep_tree(jit_compilation *code, jit_tree tree) {
    if (code->compiler == JIT_C1 && !code->method->is_watched)
        return;
    tree.calls = g_memdup2(tree.calls, tree.call_count * sizeof *tree.calls);
    tree.remarks = g_memdup2(tree.remarks, tree.remark_count * sizeof *tree.remarks);
    code->tree = g_memdup2(&tree, sizeof tree);
    if (code->compiler == JIT_C1)
        return;
    jit_compilation **latest = &code->method->optimized[code->kind == JIT_OSR];
    jit_compilation *older = *latest && (*latest)->id > code->id ? code : *latest;
    if (older != code)
        *latest = code;
    if (older && !must_keep_tree(older))
        jit_drop_tree(older);
}

static void end_task(task_reader *reader, const jit_tag *tag) {
    jit_log *log = reader->log;
    jit_compilation *code = reader->code;
    code->finished = jit_read_stamp(log, tag);
    code->code_size = tag_counter(tag, "nmsize");
    code->inlined_bytes = tag_counter(tag, "inlined_bytes");
    code->outcome = tag_integer(tag, "success", 0)                ? JIT_SUCCEEDED
                    : g_strcmp0(code->failure, "stale task") == 0 ? JIT_STALE
                                                                  : JIT_FAILED;
    if (reader->free_cache >= 0)
        jit_add_cache_sample(log, code->finished, (uint64_t)reader->free_cache);
    jit_tree tree = tree_builder_tree(reader->builder);
    if (code->outcome == JIT_SUCCEEDED && tree.call_count) {
        note_verdicts(log, code, &tree);
        keep_tree(code, tree);
    }
    log->tasks++;
    reader->code = NULL;
    reader->wants_tree = false;
}

static void take_within_task(task_reader *reader, jit_tag *tag) {
    jit_log *log = reader->log;
    switch (tag->element) {
    case TAG_task_done:
        tag_split(tag);
        end_task(reader, tag);
        break;
    case TAG_failure:
        tag_split(tag);
        reader->code->failure = jit_word(log, tag_text(tag, "reason"));
        tree_builder_new_attempt(reader->builder);
        break;
    case TAG_code_cache:
        tag_split(tag);
        reader->free_cache = tag_integer(tag, "free_code_cache", -1);
        break;
    case TAG_inline_fail:
        tag_split(tag);
        if (reader->code->compiler == JIT_C1 && tag_text(tag, "reason").start)
            jit_tally(log->c1_refusals, jit_word(log, tag_text(tag, "reason")));
        if (reader->wants_tree)
            tree_builder_start(reader->builder, tag);
        break;
    default:
        if (reader->wants_tree) {
            tag_split(tag);
            tree_builder_start(reader->builder, tag);
        }
    }
}

void task_reader_take(task_reader *reader, jit_tag *tag) {
    if (tag->is_end) {
        if (reader->wants_tree)
            tree_builder_end(reader->builder, tag);
    } else if (tag->element == TAG_task) {
        tag_split(tag);
        start_task(reader, tag);
    } else if (tag->element == TAG_start_compile_thread) {
        tag_split(tag);
        reader->thread = jit_word(reader->log, tag_text(tag, "name"));
    } else if (reader->code) {
        take_within_task(reader, tag);
    }
}
