#include "jit/events.h"

#include "jit/attributes.h"
#include "jit/names.h"

enum {
    MAX_FRAMES = 1024
};

event_reader event_reader_new(jit_log *log) {
    return (event_reader){.log = log, .stack = g_array_new(FALSE, FALSE, sizeof(jit_place))};
}

static void end_trap(event_reader *reader) {
    jit_firing *firing = &reader->firing;
    if (!firing->code)
        return;
    if (!reader->stack->len) {
        jit_place somewhere = {firing->code->method, JIT_NO_BCI};
        g_array_append_val(reader->stack, somewhere);
    }
    firing->stack = &g_array_index(reader->stack, jit_place, 0);
    firing->depth = reader->stack->len;
    if (firing->code->method == reader->log->unknown_method)
        firing->code->method = firing->stack[firing->depth - 1].method;
    jit_add_firing(reader->log, firing);
    firing->code = NULL;
    g_array_set_size(reader->stack, 0);
}

void event_reader_flush(event_reader *reader) {
    end_trap(reader);
    reader->in_deoptimized = false;
}

void event_reader_clear(event_reader *reader) {
    g_array_unref(reader->stack);
}

static void start_trap(event_reader *reader, const jit_tag *tag) {
    end_trap(reader);
    jit_log *log = reader->log;
    jit_compilation *code = jit_read_compilation(log, tag);
    slice action = tag_text(tag, "action");
    reader->firing = (jit_firing){
        .code = code,
        .reason = jit_trap_reason(log, tag_text(tag, "reason"), code->compiler),
        .action = jit_word(log, action.start ? action : slice_of("unknown")),
        .time = jit_read_stamp(log, tag),
    };
}

static void read_frame(event_reader *reader, const jit_tag *tag) {
    jit_place frame = {jit_read_method(reader->log, tag),
                       (int32_t)tag_integer(tag, "bci", JIT_NO_BCI)};
    if (reader->firing.code && reader->stack->len < MAX_FRAMES)
        g_array_append_val(reader->stack, frame);
}

static void read_queued(jit_log *log, const jit_tag *tag) {
    jit_compilation *code = jit_read_compiled_method(log, tag);
    code->queued = jit_read_stamp(log, tag);
    code->osr_bci = (int32_t)tag_integer(tag, "osr_bci", JIT_NO_BCI);
    code->invocations = tag_counter(tag, "count");
    code->backedges = tag_counter(tag, "backedge_count");
    code->trigger = jit_word(log, tag_text(tag, "comment"));
}

static void read_nmethod(jit_log *log, const jit_tag *tag) {
    jit_compilation *code = jit_read_compiled_method(log, tag);
    code->installed = jit_read_stamp(log, tag);
    code->size = tag_counter(tag, "size");
    log->nmethods++;
}

static void read_not_entrant(event_reader *reader, const jit_tag *tag) {
    jit_log *log = reader->log;
    jit_compilation *code = jit_read_compilation(log, tag);
    jit_time time = jit_read_stamp(log, tag);
    if (tag_integer(tag, "zombie", 0)) {
        code->reclaimed = time;
        log->zombies++;
        return;
    }
    log->not_entrant++;
    if (code->retired != JIT_NEVER)
        return;
    code->retired = time;
    code->stated_fate = jit_word(log, tag_text(tag, "reason"));
    code->dependency = reader->dependency;
}

static void read_dependency(event_reader *reader, const jit_tag *tag) {
    jit_log *log = reader->log;
    slice context = tag_text(tag, "ctxk");
    if (text_integer(context, 0) || text_integer(tag_text(tag, "x"), 0) ||
        text_integer(tag_text(tag, "x0"), 0))
        return; /* a task's own, with ids for names */
    jit_dependency *dependency = g_new(jit_dependency, 1);
    *dependency = (jit_dependency){
        .type = jit_word(log, tag_text(tag, "type")),
        .context = jit_class_word(log, context),
        .witness = jit_class_word(log, tag_text(tag, "witness")),
        .time = jit_read_stamp(log, tag),
    };
    g_ptr_array_add(log->owned, dependency);
    reader->dependency = dependency;
}

static void read_ban(jit_log *log, const jit_tag *tag) {
    jit_ban ban = {
        .method = jit_read_method(log, tag),
        .reason = jit_word(log, tag_text(tag, "reason")),
        .time = jit_read_stamp(log, tag),
        .level = (int32_t)tag_integer(tag, "level", 0),
        .is_osr = tag_integer(tag, "osr", 0),
    };
    jit_add_ban(log, ban);
}

static void read_cache_state(jit_log *log, const jit_tag *tag) {
    jit_time time = jit_read_stamp(log, tag);
    int64_t free_bytes = tag_integer(tag, "free_code_cache", -1);
    if (free_bytes >= 0)
        jit_add_cache_sample(log, time, (uint64_t)free_bytes);
    if (tag->element == TAG_code_cache_full)
        jit_add_cache_full(log, time);
}

void event_reader_start(event_reader *reader, const jit_tag *tag) {
    jit_log *log = reader->log;
    switch (tag->element) {
    case TAG_uncommon_trap:
        start_trap(reader, tag);
        break;
    case TAG_jvms:
        read_frame(reader, tag);
        break;
    case TAG_task_queued:
        read_queued(log, tag);
        break;
    case TAG_nmethod:
        read_nmethod(log, tag);
        break;
    case TAG_make_not_entrant:
        read_not_entrant(reader, tag);
        break;
    case TAG_deoptimized:
        jit_read_compilation(log, tag)->deoptimized_frames++;
        log->deoptimized_frames++;
        reader->in_deoptimized = true;
        break;
    case TAG_dependency_failed:
        read_dependency(reader, tag);
        break;
    case TAG_make_not_compilable:
        read_ban(log, tag);
        break;
    case TAG_code_cache_full:
    case TAG_sweeper:
        read_cache_state(log, tag);
        break;
    default:
        break;
    }
}

void event_reader_end(event_reader *reader, const jit_tag *tag) {
    if (tag->element == TAG_uncommon_trap)
        end_trap(reader);
    else if (tag->element == TAG_deoptimized)
        reader->in_deoptimized = false;
}
