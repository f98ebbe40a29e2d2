#include "jit/view.h"

#include <inttypes.h>

jit_view jit_view_new(const jit_log *log, report *out, class_path *classes, const char *log_path) {
    return (jit_view){log, out, classes, log_path, g_string_chunk_new(1 << 12), 0};
}

void jit_view_clear(jit_view *view) {
    g_string_chunk_free(view->phrases);
}

const char *view_phrase(jit_view *view, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(view->phrases, text);
}

const char *view_value(jit_view *view, report_value value) {
    g_autofree char *text = report_format(value);
    return g_string_chunk_insert(view->phrases, text);
}

const char *view_count(jit_view *view, uint64_t count) {
    return view_value(view, report_count(count));
}

const char *view_counted(jit_view *view, uint64_t count, const char *noun) {
    return view_phrase(view, "%s %s%s", view_count(view, count), noun, count == 1 ? "" : "s");
}

const char *view_times(jit_view *view, uint64_t count) {
    return count == 1 ? "once" : view_counted(view, count, "time");
}

const char *view_duration(jit_view *view, jit_time span) {
    return span == 0 ? "under 1 ms" : view_value(view, jit_time_cell(span));
}

const char *view_moment(jit_view *view, jit_time time) {
    return view_phrase(view, "%" PRId64 ".%03d s", time / 1000, (int)(time % 1000));
}

uint32_t view_line(jit_view *view, jit_place place) {
    uint32_t line = jit_line_of(view->log, place);
    return line || !view->classes ? line : class_path_line(view->classes, view->log, place);
}

report_value view_place_cell(jit_view *view, jit_place place) {
    return report_place(place.method->name, view_line(view, place));
}

const char *view_place(jit_view *view, jit_place place) {
    const char *name = view_value(view, view_place_cell(view, place));
    return place.bci < 0 ? name : view_phrase(view, "%s (bci %d)", name, place.bci);
}

report_value jit_bci_cell(int32_t bci) {
    return bci < 0 ? report_none() : report_id((uint64_t)bci);
}

report_value jit_time_cell(jit_time time) {
    return time == JIT_NEVER ? report_none() : report_nanos((uint64_t)time * 1000000);
}

const char *jit_compiler_name(jit_compiler compiler) {
    static const char *const names[] = {[JIT_C1] = "C1", [JIT_C2] = "C2", [JIT_GRAAL] = "Graal"};
    return names[compiler];
}

const char *jit_short_name(const jit_method *method) {
    const char *dot = memrchr(method->name, '.', method->class_length);
    return dot ? dot + 1 : method->name;
}

const char *view_tier(jit_view *view, const jit_compilation *code) {
    if (code->kind == JIT_WRAPPER)
        return "native wrapper";
    const char *tier = code->compiler == JIT_C1 ? view_phrase(view, "C1 tier %d", code->level)
                                                : jit_compiler_name(code->compiler);
    if (code->kind != JIT_OSR)
        return tier;
    return code->osr_bci < 0 ? view_phrase(view, "%s OSR", tier)
                             : view_phrase(view, "%s OSR@%d", tier, code->osr_bci);
}

const char *view_fate(jit_view *view, const jit_compilation *code) {
    const jit_dependency *broken = code->dependency;
    switch (code->fate) {
    case JIT_REPLACED:
        return "a change of tier, as is normal";
    case JIT_TRAPPED:
        return view_phrase(view, "the %s trap at %s", code->last_trap->reason,
                           view_place(view, code->last_trap->place));
    case JIT_ASSUMPTION_BROKEN:
        if (broken && g_strcmp0(broken->type, "call_site_target_value") == 0)
            return "probably a call site's target was changed";
        if (broken && broken->witness)
            return view_phrase(view, "probably the loading of %s, which broke an assumption (%s)",
                               broken->witness, broken->type ? broken->type : "?");
        return "a class was loaded or redefined, or a call site's target was changed";
    default:
        return code->stated_fate ? code->stated_fate
                                 : "no cause is logged; class loading, redefinition or a code "
                                   "cache flush can do it";
    }
}

const char *view_receivers(jit_view *view, const jit_call *call) {
    g_autoptr(GString) text = g_string_new(NULL);
    uint64_t others = call->count;
    for (size_t i = 0; i < G_N_ELEMENTS(call->receivers) && call->receivers[i]; i++) {
        uint64_t count = MIN(call->receiver_counts[i], others);
        g_string_append_printf(text, "%s%s %s", i ? ", " : "", call->receivers[i],
                               view_value(view, report_share(count, call->count)));
        others -= count;
    }
    if (!text->len)
        return NULL;
    if (others)
        g_string_append_printf(text, ", others %s",
                               view_value(view, report_share(others, call->count)));
    return g_string_chunk_insert(view->phrases, text->str);
}
