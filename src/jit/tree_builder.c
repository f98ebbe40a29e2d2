/*
 * `parse` elements nest as the inline tree, but the verdicts beside them name no callee, and do not
 * pair off with them. At a virtual call that has two common receivers, C2 writes:
 *
 *     <bc bci='56'/>
 *     <call method='declared' virtual='1' receiver='A' receiver2='B'/>
 *     <call method='A.m'/> <inline_success/>
 *     <call method='B.m'/> <inline_fail/>
 *     <virtual_call/>
 *     <parse method='A.m'> ... </parse>
 *
 * So a verdict goes to the latest call, a declared target that got none gives way to the first real
 * one, and a parse looks for its method among the calls made since the last `bc`.
 *
 * C2 puts some calls off until the rest is parsed. `late_inline` then gives the whole path to the
 * call, and the parse after it goes there, even if by now the callee has turned out to be another.
 */
#include "jit/tree_builder.h"

#include "jit/names.h"
#include "jit/task_ids.h"

enum {
    NO_CALL = 0, /* the root is nobody's call */
    BUSY_BRANCH = 1000,
    EVEN_PERCENT = 45
};

typedef struct frame {
    uint32_t node;
    int32_t bci;
    uint32_t site_start; /* the calls at this bci are among those from here on */
    uint32_t last_call;
} frame;

struct tree_builder {
    jit_log *log;
    task_ids *ids;
    GArray *calls, *remarks, *frames;
    GArray *path; /* of the late_inline being read, innermost first */
    bool is_reading_path, is_huge;
    bool remark_wants_place;
    uint32_t failures_here; /* of a check at this bytecode, by the profile */
    uint32_t late_call;
    const char *late_reason;
    const char *virtual_call;
};

tree_builder *tree_builder_new(jit_log *log) {
    tree_builder *builder = g_new(tree_builder, 1);
    *builder = (tree_builder){
        .log = log,
        .ids = task_ids_new(log),
        .calls = g_array_new(FALSE, FALSE, sizeof(jit_call)),
        .remarks = g_array_new(FALSE, FALSE, sizeof(jit_remark)),
        .frames = g_array_new(FALSE, FALSE, sizeof(frame)),
        .path = g_array_new(FALSE, FALSE, sizeof(jit_place)),
        .virtual_call = jit_word(log, slice_of("virtual call")),
    };
    return builder;
}

void tree_builder_free(tree_builder *builder) {
    task_ids_free(builder->ids);
    g_array_unref(builder->calls);
    g_array_unref(builder->remarks);
    g_array_unref(builder->frames);
    g_array_unref(builder->path);
    g_free(builder);
}

void tree_builder_new_attempt(tree_builder *builder) {
    g_array_set_size(builder->calls, 0);
    g_array_set_size(builder->remarks, 0);
    g_array_set_size(builder->frames, 0);
    builder->is_reading_path = builder->remark_wants_place = builder->is_huge = false;
    builder->late_call = NO_CALL;
    builder->late_reason = NULL;
}

void tree_builder_new_task(tree_builder *builder) {
    task_ids_forget(builder->ids);
    tree_builder_new_attempt(builder);
}

jit_tree tree_builder_tree(const tree_builder *builder) {
    return (jit_tree){(jit_call *)builder->calls->data, (jit_remark *)builder->remarks->data,
                      builder->is_huge ? 0 : builder->calls->len, builder->remarks->len};
}

static jit_call *call_at(const tree_builder *builder, uint32_t index) {
    return &g_array_index(builder->calls, jit_call, index);
}

static frame *top_frame(const tree_builder *builder) {
    GArray *frames = builder->frames;
    return frames->len ? &g_array_index(frames, frame, frames->len - 1) : NULL;
}

static uint32_t add_call(tree_builder *builder, jit_call call) {
    call.depth = builder->calls->len ? call_at(builder, call.parent)->depth + 1 : 0;
    builder->is_huge = call.depth > JIT_DEEPEST_CALL || builder->calls->len > JIT_MOST_CALLS;
    builder->log->huge_trees += builder->is_huge;
    g_array_append_val(builder->calls, call);
    return builder->calls->len - 1;
}

/* The call that a verdict here would be about, or NULL. */
static jit_call *current_call(const tree_builder *builder) {
    const frame *top = top_frame(builder);
    uint32_t index = top ? top->last_call : builder->late_call;
    return index == NO_CALL ? NULL : call_at(builder, index);
}

static void read_position(tree_builder *builder, const jit_tag *tag) {
    builder->failures_here = 0;
    frame *top = top_frame(builder);
    if (top)
        *top = (frame){top->node, (int32_t)tag_integer(tag, "bci", JIT_NO_BCI), builder->calls->len,
                       NO_CALL};
}

static void read_profile(const tree_builder *builder, const jit_tag *tag, jit_call *call) {
    int64_t count = tag_integer(tag, "count", 0); /* -1 if there is no profile */
    double share = text_real(tag_text(tag, "prof_factor"));
    call->count = (uint32_t)CLAMP(count, 0, INT32_MAX);
    call->weight = (uint32_t)(call->count * MIN(share, 1));
    call->is_virtual = tag_integer(tag, "virtual", 0);
    if (!call->is_virtual)
        return;
    call->receivers[0] = task_ids_class(builder->ids, tag_text(tag, "receiver"));
    call->receivers[1] = task_ids_class(builder->ids, tag_text(tag, "receiver2"));
    call->receiver_counts[0] = tag_counter(tag, "receiver_count");
    call->receiver_counts[1] = tag_counter(tag, "receiver2_count");
}

static void read_call(tree_builder *builder, const jit_tag *tag) {
    frame *top = top_frame(builder);
    if (!top)
        return;
    jit_method *callee = task_ids_method(builder->ids, tag_text(tag, "method"));
    jit_call *earlier = current_call(builder);
    if (earlier && earlier->verdict == JIT_UNDECIDED) {
        earlier->callee = callee;
        return;
    }
    jit_call call = {.callee = callee, .parent = top->node, .bci = top->bci};
    read_profile(builder, tag, &call);
    if (earlier && earlier->receivers[1] && earlier->count) /* the rarer of two receivers */
        call.weight = (uint32_t)((uint64_t)call.weight *
                                 MIN(earlier->receiver_counts[1], earlier->count) / earlier->count);
    top->last_call = add_call(builder, call);
}

static void decide(tree_builder *builder, jit_verdict verdict, const char *reason) {
    jit_call *call = current_call(builder);
    if (!top_frame(builder) && verdict != JIT_INTRINSIC) {
        builder->late_reason = verdict == JIT_INLINED ? reason : NULL;
    } else if (call && !call->is_parsed) {
        call->verdict = verdict;
        call->reason = reason;
    }
}

/* JDK 8 and earlier give no verdict on a call that stays virtual. */
static void read_virtual_call(tree_builder *builder) {
    const jit_call *call = current_call(builder);
    if (call && call->verdict == JIT_UNDECIDED)
        decide(builder, JIT_REFUSED, builder->virtual_call);
}

static bool lies_on_path(const tree_builder *builder, uint32_t index) {
    for (guint i = 0; i < builder->path->len; i++) {
        jit_place step = g_array_index(builder->path, jit_place, i);
        const jit_call *call = call_at(builder, index);
        if (index == NO_CALL || call->bci != step.bci ||
            call_at(builder, call->parent)->callee != step.method)
            return false;
        index = call->parent;
    }
    return index == NO_CALL;
}

/* The JVM's own target if it is there, as two receivers of one call may both have been put off. */
static void find_late_call(tree_builder *builder) {
    builder->is_reading_path = false;
    builder->late_call = NO_CALL;
    for (uint32_t i = builder->calls->len; i-- > 1;) {
        const jit_call *call = call_at(builder, i);
        if (call->is_parsed || !lies_on_path(builder, i))
            continue;
        builder->late_call = i;
        if (call->verdict == JIT_INLINED)
            return;
    }
}

static uint32_t call_to_parse(tree_builder *builder, jit_method *callee) {
    const frame *top = top_frame(builder);
    if (!top) {
        uint32_t late = builder->late_call;
        if (late == NO_CALL)
            return add_call(builder, (jit_call){.callee = callee, .bci = JIT_NO_BCI});
        jit_call *call = call_at(builder, late);
        if (call->callee != callee || call->verdict != JIT_INLINED)
            call->reason = builder->late_reason;
        call->callee = callee;
        builder->late_call = NO_CALL;
        return late;
    }
    for (uint32_t i = top->site_start; i < builder->calls->len; i++) {
        const jit_call *call = call_at(builder, i);
        if (call->parent == top->node && call->callee == callee && !call->is_parsed)
            return i;
    }
    return add_call(builder, (jit_call){.callee = callee, .parent = top->node, .bci = top->bci});
}

static void start_parse(tree_builder *builder, const jit_tag *tag) {
    uint32_t node = call_to_parse(builder, task_ids_method(builder->ids, tag_text(tag, "method")));
    jit_call *call = call_at(builder, node);
    if (call->verdict != JIT_INLINED && call->reason != builder->late_reason)
        call->reason = NULL;
    call->verdict = JIT_INLINED;
    call->is_parsed = true;
    frame entered = {node, JIT_NO_BCI, builder->calls->len, NO_CALL};
    g_array_append_val(builder->frames, entered);
}

static jit_remark *add_remark(tree_builder *builder, jit_remark_kind kind, const char *text) {
    const frame *top = top_frame(builder);
    if (top && top->bci == JIT_NO_BCI && builder->frames->len > 1)
        top--; /* up to JDK 11, the receiver's null check is logged inside the callee */
    jit_remark remark = {kind, {builder->log->unknown_method, JIT_NO_BCI}, text, 0, 0};
    if (builder->calls->len)
        remark.place =
            (jit_place){call_at(builder, top ? top->node : 0)->callee, top ? top->bci : JIT_NO_BCI};
    g_array_append_val(builder->remarks, remark);
    return &g_array_index(builder->remarks, jit_remark, builder->remarks->len - 1);
}

/* These come after parsing, so the frames that follow say where. */
static void add_elimination(tree_builder *builder, jit_remark_kind kind, const jit_tag *tag) {
    add_remark(builder, kind, task_ids_class(builder->ids, tag_text(tag, "type")));
    builder->remark_wants_place = true;
}

static void read_frame(tree_builder *builder, const jit_tag *tag) {
    jit_place place = {task_ids_method(builder->ids, tag_text(tag, "method")),
                       (int32_t)tag_integer(tag, "bci", JIT_NO_BCI)};
    if (builder->is_reading_path)
        g_array_append_val(builder->path, place);
    else if (builder->remark_wants_place)
        g_array_index(builder->remarks, jit_remark, builder->remarks->len - 1).place = place;
    builder->remark_wants_place = false;
}

static void read_branch(tree_builder *builder, const jit_tag *tag) {
    uint64_t taken = tag_counter(tag, "taken"), not_taken = tag_counter(tag, "not_taken");
    uint64_t count = taken + not_taken;
    if (count < BUSY_BRANCH || 100 * MIN(taken, not_taken) < EVEN_PERCENT * count)
        return;
    jit_remark *remark = add_remark(builder, JIT_EVEN_BRANCH, NULL);
    remark->taken = (uint32_t)taken;
    remark->count = (uint32_t)count;
}

static void add_trap_remark(tree_builder *builder, jit_remark_kind kind, const jit_tag *tag) {
    const char *reason = jit_trap_reason(builder->log, tag_text(tag, "reason"), JIT_C2);
    add_remark(builder, kind, reason)->taken = builder->failures_here;
    builder->failures_here = 0;
}

static void read_observation(tree_builder *builder, const jit_tag *tag) {
    slice that = tag_text(tag, "that");
    const frame *top = top_frame(builder);
    if (slice_is(that, "trap_action_change"))
        add_trap_remark(builder, JIT_TRAP_FROZEN, tag);
    else if (top && slice_is(that, "has_exception_handlers"))
        call_at(builder, top->node)->callee->has_handlers = true;
    else if (!that.start && !tag_text(tag, "total").start && !tag_text(tag, "mcount").start)
        builder->failures_here = MIN(tag_counter(tag, "count"), UINT8_MAX); /* -1 when full */
}

void tree_builder_start(tree_builder *builder, const jit_tag *tag) {
    switch (builder->is_huge ? TAG_OTHER : tag->element) {
    case TAG_type:
    case TAG_klass:
    case TAG_method:
        task_ids_declare(builder->ids, tag);
        break;
    case TAG_bc:
        read_position(builder, tag);
        break;
    case TAG_call:
        read_call(builder, tag);
        break;
    case TAG_inline_success:
        decide(builder, JIT_INLINED, jit_word(builder->log, tag_text(tag, "reason")));
        break;
    case TAG_inline_fail:
        decide(builder, JIT_REFUSED, jit_word(builder->log, tag_text(tag, "reason")));
        break;
    case TAG_intrinsic:
        decide(builder, JIT_INTRINSIC, jit_word(builder->log, tag_text(tag, "id")));
        break;
    case TAG_virtual_call:
        read_virtual_call(builder);
        break;
    case TAG_parse:
        start_parse(builder, tag);
        break;
    case TAG_late_inline:
        builder->is_reading_path = true;
        g_array_set_size(builder->path, 0);
        break;
    case TAG_jvms:
        read_frame(builder, tag);
        break;
    case TAG_branch:
        read_branch(builder, tag);
        break;
    case TAG_hot_throw:
        add_trap_remark(builder,
                        tag_integer(tag, "preallocated", 0) ? JIT_FAST_THROW : JIT_SLOW_THROW, tag);
        break;
    case TAG_observe:
        read_observation(builder, tag);
        break;
    case TAG_eliminate_allocation:
        add_elimination(builder, JIT_NO_ALLOCATION, tag);
        break;
    case TAG_eliminate_boxing:
        add_elimination(builder, JIT_NO_BOXING, tag);
        break;
    case TAG_eliminate_lock: /* each unlock has a tag too */
        if (!slice_is(tag_text(tag, "class"), "unlock") && tag_integer(tag, "lock", 1))
            add_elimination(builder, JIT_NO_LOCK, tag);
        break;
    case TAG_replace_string_concat:
        add_elimination(builder, JIT_FUSED_CONCAT, tag);
        break;
    default:
        break;
    }
}

void tree_builder_end(tree_builder *builder, const jit_tag *tag) {
    if (tag->element == TAG_parse && builder->frames->len)
        g_array_set_size(builder->frames, builder->frames->len - 1);
    else if (tag->element == TAG_late_inline && builder->is_reading_path)
        find_late_call(builder);
    builder->remark_wants_place = false;
}
