#include "crash/stack.h"

#include <inttypes.h>

enum {
    DEEPEST_NATIVE_FRAME = 100 /* as many as the VM prints by default */
};

static bool is_jdk_method(const char *name) {
    return crash_has_any(name, "^java.|^javax.|^jdk.|^sun.|^com.sun.") &&
           !crash_has_any(name, "^com.sun.jna.");
}

static bool is_reporting(const crash_frame *frame) {
    return crash_has_any(frame->name, "VMError::|report_vm_|report_fatal|report_should_not|"
                                      "report_unimplemented|report_java_out_of_memory");
}

static bool is_same_frame(const crash_frame *a, const crash_frame *b) {
    /* Windows lists a frame of generated code as a bare address. */
    return a->library ? crash_is(a->library, b->library) && a->offset == b->offset
                      : crash_is(a->name, b->name) || !b->name;
}

static void collect_native(crash_stack *stack, const crash_log *log) {
    if (log->frame.kind)
        g_ptr_array_add(stack->native, (void *)&log->frame);
    if (crash_frame_is_java(&log->frame))
        return;
    for (EACH_ITEM(crash_frame, each, log->native_frames)) {
        bool is_first = (const char *)each == log->native_frames->data;
        if (crash_frame_is_java(each) || stack->native->len == DEEPEST_NATIVE_FRAME)
            break;
        if (!is_reporting(each) &&
            !(is_first && log->frame.kind && is_same_frame(&log->frame, each)))
            g_ptr_array_add(stack->native, (void *)each);
    }
}

static void collect_java(crash_stack *stack, const crash_log *log) {
    const GArray *lists[] = {log->java_frames, log->native_frames};
    for (size_t i = 0; i < G_N_ELEMENTS(lists) && stack->java->len == 0; i++) {
        for (EACH_ITEM(crash_frame, each, lists[i])) {
            if (crash_frame_is_java(each))
                g_ptr_array_add(stack->java, (void *)each);
        }
    }
    if (stack->java->len == 0 && crash_frame_is_java(&log->frame))
        g_ptr_array_add(stack->java, (void *)&log->frame);
}

crash_stack crash_stack_of(const crash_log *log) {
    crash_stack stack = {.native = g_ptr_array_new(), .java = g_ptr_array_new()};
    collect_native(&stack, log);
    collect_java(&stack, log);
    stack.top = stack.native->len ? stack.native->pdata[0] : NULL;
    stack.caller = stack.java->len ? stack.java->pdata[0] : NULL;
    for (guint i = 0; i < stack.native->len && !stack.foreign; i++) {
        const crash_frame *each = stack.native->pdata[i];
        if (!each->library)
            continue;
        library_facts about = each->kind == 'V' ? (library_facts){.role = LIBRARY_VM}
                                                : library_named(log, each->library);
        if (!stack.owner && about.role != LIBRARY_SYSTEM)
            stack.owner = each;
        if (library_is_foreign(about.role)) {
            stack.foreign = each;
            stack.foreign_library = about;
        }
    }
    for (guint i = 0; i < stack.java->len && !stack.application; i++) {
        const crash_frame *each = stack.java->pdata[i];
        stack.application = is_jdk_method(each->name) ? NULL : each;
    }
    return stack;
}

void crash_stack_clear(crash_stack *stack) {
    g_ptr_array_unref(stack->native);
    g_ptr_array_unref(stack->java);
}

const crash_frame *crash_find_frame(const GPtrArray *frames, guint depth, const char *parts) {
    for (guint i = 0; i < MIN(frames->len, depth); i++) {
        const crash_frame *each = frames->pdata[i];
        if (crash_has_any(each->name, parts) || crash_has_any(each->library, parts))
            return each;
    }
    return NULL;
}

/* The length of "com.example." in com.example.a.B.m; 0 in the unnamed package. */
static size_t maker_length(const char *method) {
    size_t length = 0;
    for (int part = 0; part < 2 && g_ascii_islower(method[length]); part++) {
        const char *dot = strchr(method + length, '.');
        if (!dot || !strchr(dot + 1, '.'))
            break;
        length = (size_t)(dot + 1 - method);
    }
    return length;
}

bool crash_stack_calls_own_code(const crash_stack *stack) {
    if (!stack->caller || stack->caller != stack->application)
        return false;
    if (maker_length(stack->caller->name) == 0)
        return true; /* nobody publishes a library in the unnamed package */
    /* Only a main method shows whose program it is: a library may have started any other thread. */
    const crash_frame *first = stack->java->pdata[stack->java->len - 1];
    size_t length = maker_length(first->name);
    return g_str_has_suffix(first->name, ".main") && length == maker_length(stack->caller->name) &&
           strncmp(first->name, stack->caller->name, length) == 0;
}

/* Drops template arguments, parameters and the return type. */
static char *brief_symbol(const char *symbol) {
    if (crash_has_any(symbol, "^-[|^+[|^~|^__"))
        return g_strdup(symbol);
    GString *brief = g_string_new(NULL);
    int depth = 0;
    for (const char *at = symbol; *at && (depth > 0 || *at != '(' || at == symbol); at++) {
        depth += *at == '<';
        if (depth == 0 && (*at == ' ' || *at == '*') && at[1] != '[')
            g_string_truncate(brief, 0);
        else if (depth == 0)
            g_string_append_c(brief, *at);
        depth -= *at == '>' && depth > 0;
    }
    return g_string_free(brief->len ? brief : g_string_assign(brief, symbol), FALSE);
}

bool crash_frame_is_named(const crash_frame *frame) {
    const uint64_t longest_function = 8 << 10;
    return frame->name && (frame->kind != 'C' || frame->symbol_offset < longest_function);
}

char *crash_frame_brief(const crash_frame *frame) {
    if (crash_frame_is_named(frame))
        return frame->library ? brief_symbol(frame->name) : g_strdup(frame->name);
    if (!frame->library)
        return g_strdup_printf("0x%" PRIx64, frame->pc);
    g_autofree char *name = library_stable_name(frame->library);
    return g_strdup_printf("%s+0x%" PRIx64, name, frame->offset);
}

char *crash_frame_site(const crash_frame *frame) {
    if (!crash_frame_is_named(frame))
        return frame->library ? crash_frame_brief(frame) : NULL;
    /* A lambda's class is numbered anew in each run. */
    const char *lambda = strstr(frame->name, "$$Lambda");
    const char *hidden = lambda ? lambda + strlen("$$Lambda") : strstr(frame->name, "/0x");
    return hidden ? g_strndup(frame->name, (size_t)(hidden - frame->name)) : g_strdup(frame->name);
}
