#include "threads/findings.h"

enum {
    NAMES_SAID = 3,
    NAMES_LISTED = 100,
    LONGEST_NAME = 60,
    WIDEST_FRAME = 96,
    CALLERS_SHOWN = 3
};

const char *say(inquiry *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(self->texts, text);
    return text;
}

const char *say_value(inquiry *self, report_value value) {
    g_autofree char *text = report_format(value);
    return say(self, "%s", text);
}

const char *say_count(inquiry *self, size_t count, const char *noun) {
    return say(self, "%s %s%s", say_value(self, report_count(count)), noun, count == 1 ? "" : "s");
}

const char *say_thread(inquiry *self, const dump_thread *thread) {
    if (!*thread->name)
        return say(self, "%sthread #%" G_GUINT64_FORMAT, thread->is_virtual ? "virtual " : "",
                   thread->id ? thread->id : thread->os_id);
    g_autofree char *name = g_strdelimit(g_utf8_make_valid(thread->name, -1), "\n\t", ' ');
    if (g_utf8_strlen(name, -1) <= LONGEST_NAME)
        return say(self, "\"%s\"", name);
    *g_utf8_offset_to_pointer(name, LONGEST_NAME - 1) = 0;
    return say(self, "\"%s…\"", name);
}

const char *say_threads(inquiry *self, const GPtrArray *threads) {
    guint said = threads->len > NAMES_SAID ? NAMES_SAID - 1 : threads->len;
    const char *text = "";
    for (guint i = 0; i < said; i++) {
        const char *separator = i == 0 ? "" : i + 1 == threads->len ? " and " : ", ";
        text = say(self, "%s%s%s", text, separator, say_thread(self, threads->pdata[i]));
    }
    return said == threads->len ? text
                                : say(self, "%s and %s more", text,
                                      say_value(self, report_count(threads->len - said)));
}

static const char *say_lock(inquiry *self, lock_name lock) {
    const char *type = lock.type ? lock.type : "object";
    slice rest = slice_of(type);
    if (slice_skip(&rest, "java.util.concurrent.locks.")) {
        slice outer = rest;
        slice_cut(&rest, "$", &outer);
        type = say(self, "%.*s", (int)outer.length, outer.start);
    }
    return say(self, "%s <%" G_GINT64_MODIFIER "x>", type, lock.number);
}

const char *say_awaited(inquiry *self, const dump_thread *thread) {
    if (thread->wait == WAIT_CLASS)
        return say(self, "the initialization of %s",
                   thread->awaited.type ? thread->awaited.type : "a class");
    if (!lock_is_named(thread->awaited))
        return thread->state == THREAD_BLOCKED ? "a monitor" : "a lock";
    return say_lock(self, thread->awaited);
}

const char *say_site(inquiry *self, const dump_thread *thread) {
    return thread->stack->depth ? say_value(self, place_of(thread)) : "an unknown place";
}

const char *say_standstill(inquiry *self, standstill still) {
    return still.nanos < 0 ? say(self, "in %u dumps", still.dumps)
                           : say(self, "in %u dumps over %s", still.dumps,
                                 say_value(self, report_nanos((uint64_t)still.nanos)));
}

report_value list_names(inquiry *self, const GPtrArray *threads) {
    guint count = MIN(threads->len, NAMES_LISTED);
    const char **names = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++)
        names[i] = ((dump_thread *)threads->pdata[i])->name;
    g_ptr_array_add(self->texts, names);
    return report_list(names);
}

report_value place_of(const dump_thread *thread) {
    if (thread->stack->depth == 0)
        return report_none();
    const java_frame *site = thread->stack->frames[activity_telling_depth(thread->stack)];
    return report_place(site->method, site->line);
}

void attribute(inquiry *self, report_finding *finding, const GPtrArray *threads) {
    const dump_thread *first = threads->pdata[0];

    for (EACH_THREAD(thread, threads))
        thread->is_explained = true;

    report_add_detail(finding, "file", report_name(self->dump->file));
    report_add_detail(finding, "line", report_id(first->line));
    report_add_detail(finding, "thread_count", report_count(threads->len));
    report_add_detail(finding, "threads", list_names(self, threads));
    report_add_detail(finding, "site", place_of(first));
    if (self->names_dump)
        report_add_evidence(finding, "See %s, line %" G_GUINT64_FORMAT, self->dump->file,
                            first->line);
}

static bool append_locks(inquiry *self, GString *out, const dump_thread *thread, int depth,
                         guint *next) {
    size_t before = out->len;
    for (const held_lock *lock; (lock = dump_thread_next_held(thread, depth, next));) {
        if (!lock_equal(lock->name, thread->awaited) &&
            !(lock->name.type && g_str_has_suffix(lock->name.type, "Executor$Worker")))
            g_string_append_printf(out, "%s %s\n",
                                   depth == HELD_SYNCHRONIZER ? "It holds" : "  - holds",
                                   say_lock(self, lock->name));
    }
    return out->len > before;
}

static void append_frame(inquiry *self, GString *out, const java_frame *frame) {
    size_t start = out->len;
    java_frame_append(out, frame);
    if (out->len - start <= WIDEST_FRAME)
        return;
    g_string_append(g_string_truncate(out, start),
                    say_value(self, report_place(frame->method, frame->line)));
}

void show_thread(inquiry *self, report_finding *finding, const dump_thread *thread) {
    const java_stack *stack = thread->stack;
    unsigned site = activity_telling_depth(stack);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GString) locks = g_string_new(NULL);
    bool is_skipping = false;
    guint held = 0;
    for (unsigned depth = 0; depth < stack->depth; depth++) {
        const java_frame *frame = stack->frames[depth];
        bool is_near =
            depth + 1 == site || depth == site ||
            (depth > site && depth <= site + CALLERS_SHOWN && !(frame->traits & FRAME_PLUMBING));
        g_string_truncate(locks, 0);
        if (append_locks(self, locks, thread, (int)depth, &held) ||
            frame->traits & FRAME_INITIALIZES || (is_near && !strstr(frame->method, "$$Lambda"))) {
            g_string_append(lines, is_skipping && lines->len ? "…\n" : "");
            append_frame(self, lines, frame);
            g_string_append_printf(lines, "\n%s", locks->str);
            is_skipping = false;
        } else {
            is_skipping |= !strstr(frame->method, "$$Lambda");
        }
    }
    append_locks(self, lines, thread, HELD_SYNCHRONIZER, &held);
    if (lines->len)
        report_add_listing(report_under_finding(finding), NULL, say_thread(self, thread),
                           lines->str);
}
