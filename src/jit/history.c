/* What happened to compilations, in order of time. */
#include "jit/reasons.h"
#include "jit/reports.h"

typedef struct step {
    jit_time time;
    const jit_method *method;
    const jit_compilation *code; /* NULL for a ban */
    const char *event, *detail;
    const jit_trap *trap;
} step;

static void add_step(GArray *steps, const jit_compilation *code, jit_time time, const char *event,
                     const char *detail) {
    if (time != JIT_NEVER)
        g_array_append_vals(steps, &(step){time, code->method, code, event, detail, NULL}, 1);
}

static const char *compiled_detail(jit_view *view, const jit_compilation *code) {
    const char *size = view_value(view, report_bytes(code->size ? code->size : code->code_size));
    jit_time span = jit_span(code->started, code->finished);
    if (span == JIT_NEVER)
        return view_phrase(view, "%s, %s", view_tier(view, code), size);
    return view_phrase(view, "%s, %s, in %s, with %s inlined", view_tier(view, code), size,
                       view_duration(view, span), view_counted(view, code->inlined_bytes, "byte"));
}

static const char *trap_detail(jit_view *view, const jit_trap *trap, bool is_elsewhere) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (trap->count > 1)
        g_string_append_printf(text, "%s x ", view_count(view, trap->count));
    g_string_append_printf(text, "%s at bci %d", trap->reason, trap->place.bci);
    uint32_t line = view_line(view, trap->place);
    if (line)
        g_string_append_printf(text, ", line %u", line);
    if (is_elsewhere)
        g_string_append_printf(text, ", inlined in %s", jit_short_name(trap->code->method));
    else if (trap->place.method != trap->code->method)
        g_string_append_printf(text, " of %s", jit_short_name(trap->place.method));
    return view_phrase(view, "%s: %s", text->str, jit_explain_trap(trap->reason)->meaning);
}

static void add_trap(jit_view *view, GArray *steps, const jit_trap *trap, bool is_elsewhere) {
    step fired = {trap->first,
                  trap->code->method,
                  trap->code,
                  "trapped",
                  trap_detail(view, trap, is_elsewhere),
                  trap};
    g_array_append_val(steps, fired);
}

static void add_compilation(jit_view *view, GArray *steps, const jit_compilation *code) {
    add_step(steps, code, code->queued, "queued",
             view_phrase(view, "for %s, after %s and %s", view_tier(view, code),
                         view_counted(view, code->invocations, "call"),
                         view_counted(view, code->backedges, "back edge")));
    if (code->outcome == JIT_STALE)
        add_step(steps, code, code->finished, "dropped", "it went cold while it waited");
    else if (code->outcome == JIT_FAILED)
        add_step(steps, code, code->finished, "failed", code->failure);
    else if (code->installed == JIT_NEVER && code->finished == JIT_NEVER)
        add_step(steps, code, code->started, "started", "the log ends before the compilation does");
    else
        add_step(steps, code, code->installed != JIT_NEVER ? code->installed : code->finished,
                 "compiled", compiled_detail(view, code));
    for (const jit_trap *trap = code->traps; trap; trap = trap->next)
        add_trap(view, steps, trap, false);
    if (code->retired != JIT_NEVER)
        add_step(steps, code, code->retired, "made not entrant",
                 code->fate == JIT_TRAPPED
                     ? view_phrase(view, "by the %s trap", code->last_trap->reason)
                     : view_fate(view, code));
    add_step(steps, code, code->reclaimed, "zombie", "no frame runs it now, so it can be freed");
}

static void add_ban(jit_view *view, GArray *steps, const jit_ban *ban) {
    const char *tier = ban->level > 0 ? view_phrase(view, "tier %d", ban->level) : "any tier";
    const char *detail = view_phrase(view, "%sat %s: %s", ban->is_osr ? "OSR " : "", tier,
                                     ban->reason ? ban->reason : "no reason is logged");
    step banned = {ban->time, ban->method, NULL, "not compilable", detail, NULL};
    g_array_append_val(steps, banned);
}

static void add_method(jit_view *view, GArray *steps, const jit_method *method) {
    for (const jit_compilation *code = method->compilations; code; code = code->next)
        add_compilation(view, steps, code);
    for (const jit_trap *trap = method->traps; trap; trap = trap->next_here) {
        if (trap->code->method != method)
            add_trap(view, steps, trap, true);
    }
    for (const GSList *ban = method->bans; ban; ban = ban->next)
        add_ban(view, steps, ban->data);
}

static void add_everything(jit_view *view, GArray *steps) {
    const jit_log *log = view->log;
    for (guint i = 0; i < log->compilations->len; i++)
        add_compilation(view, steps, log->compilations->pdata[i]);
    for (guint i = 0; i < log->bans->len; i++)
        add_ban(view, steps, log->bans->pdata[i]);
}

/* Within a millisecond, old code is replaced only after the new has come. */
static int by_time(gconstpointer a, gconstpointer b) {
    const step *steps[] = {a, b};
    jit_time keys[2];
    for (size_t i = 0; i < 2; i++)
        keys[i] = 2 * steps[i]->time + (steps[i]->code && steps[i]->code->fate == JIT_REPLACED &&
                                        g_str_equal(steps[i]->event, "made not entrant"));
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

static GArray *steps_of(jit_view *view, const jit_method *method) {
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(step));
    if (method)
        add_method(view, steps, method);
    else
        add_everything(view, steps);
    g_array_sort(steps, by_time);
    return steps;
}

#define HISTORY_COLUMNS(method_label)                                                              \
    {                                                                                              \
        {"nanos", NULL, REPORT_NANOS}, {NULL, "Time", REPORT_TEXT},                                \
            {"compile_id", "Id", REPORT_ID}, {"method", method_label, REPORT_NAME},                \
            {"event", "Event", REPORT_TEXT}, {"detail", "Detail", REPORT_TEXT},                    \
            {"bci", NULL, REPORT_ID}, {"reason", NULL, REPORT_TEXT},                               \
            {"action", NULL, REPORT_TEXT}, {"count", NULL, REPORT_COUNT}, {0},                     \
    }

void jit_add_history(jit_view *view, report *out, const jit_method *method) {
    static const report_column of_one[] = HISTORY_COLUMNS(NULL),
                               of_all[] = HISTORY_COLUMNS("Method");
    report_table *table = report_add_table(out, "history", "History", method ? of_one : of_all);
    g_autoptr(GArray) steps = steps_of(view, method);
    for (guint i = 0; i < steps->len; i++) {
        const step *one = &g_array_index(steps, step, i);
        const jit_trap *trap = one->trap;
        REPORT_ROW(table, jit_time_cell(one->time), report_text(view_moment(view, one->time)),
                   one->code ? report_id(one->code->id) : report_none(),
                   report_name(one->method->name), report_text(one->event),
                   report_text(one->detail), jit_bci_cell(trap ? trap->place.bci : JIT_NO_BCI),
                   report_text(trap ? trap->reason : NULL), report_text(trap ? trap->action : NULL),
                   trap ? report_count(trap->count) : report_none());
    }
}
