/* Traps that fire without end, and the exceptions behind them. */
#include "jit/diagnosis.h"
#include "jit/reasons.h"
#include "jit/sites.h"
#include "report/shell.h"

enum {
    STORM_FIRINGS = 1000,
    STORM_RATE = 100, /* a second */
    REPEATED_FIRINGS = 100,
    LOOP_COMPILATIONS = 10,
    DECOMPILE_CUTOFF = 201, /* PerMethodRecompilationCutoff / 2 + 1 */
    SOME_THROWOUTS = 10,
    HOT_THROWOUTS = 1000,
    FRAMES_SHOWN = 6
};

/* A trap that invalidates its code fires once for each frame that is in that code, which with many
 * threads can be often. That passes by itself, unless the same happens to each new compilation. */
static bool persists(const jit_trap_site *site) {
    const jit_trap *trap = site->busiest;
    bool is_kept = trap->code->retired == JIT_NEVER && g_str_equal(trap->action, "maybe_recompile");
    return g_str_equal(trap->action, "none") || is_kept || site->compilations >= LOOP_COMPILATIONS;
}

static bool is_storm(const jit_trap_site *site) {
    const jit_trap *trap = site->busiest;
    bool is_loop = site->compilations >= LOOP_COMPILATIONS && !g_str_equal(trap->action, "none");
    return site->count >= STORM_FIRINGS && (trap->pace->peak >= STORM_RATE || is_loop);
}

/* What the compiler said as it planted the trap, if its task is in the log. */
static const jit_remark *remark_on(const jit_trap *trap) {
    const jit_tree *tree = trap->code->tree;
    const jit_remark *nearest = NULL;
    for (uint32_t i = 0; tree && i < tree->remark_count; i++) {
        const jit_remark *remark = &tree->remarks[i];
        if ((remark->kind == JIT_SLOW_THROW || remark->kind == JIT_TRAP_FROZEN) &&
            remark->place.method == trap->place.method && remark->text == trap->reason &&
            (!nearest || remark->place.bci == trap->place.bci))
            nearest = remark;
    }
    return nearest;
}

static void explain_exception(jit_diagnosis *self, report_finding *finding, const jit_trap *trap,
                              bool is_certain) {
    const jit_trap_meaning *meaning = jit_explain_trap(trap->reason);
    const char *exception = meaning->exception ? meaning->exception : "exception";
    bool has_flag = self->view->log->options.keeps_stack_traces;
    report_add_detail(finding, "cause", report_text("hot_exception"));
    report_add_evidence(
        finding,
        "%s: the code keeps throwing an implicit %s, and C2 must deoptimize to give "
        "each one a stack trace%s.",
        is_certain ? "Cause" : "Likely cause", exception,
        has_flag ? ", because of -XX:-OmitStackTraceInFastThrow" : "");
    report_add_advice(finding, "Keep the exception from being thrown. %s", meaning->remedy);
    report_add_advice(finding,
                      "Or remove `-XX:-OmitStackTraceInFastThrow`%s: hot exceptions then "
                      "lose their stack traces.",
                      has_flag ? "" : ", if it is set");
}

/* The inlined method whose deoptimizations, once for each copy, add up to the most. */
static const jit_method *worst_inlined(const jit_tree *tree, size_t *copies) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const jit_method *worst = NULL;
    for (uint32_t i = 1; tree && i < tree->call_count; i++) {
        const jit_method *callee = tree->calls[i].callee;
        if (!tree->calls[i].is_parsed || !callee->decompiles)
            continue;
        jit_tally(counts, callee->name);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, callee->name));
        if (!worst || count * callee->decompiles > *copies * worst->decompiles) {
            worst = callee;
            *copies = count;
        }
    }
    return worst;
}

static void explain_limit(jit_diagnosis *self, report_finding *finding, const jit_trap *trap,
                          bool is_certain) {
    jit_view *view = self->view;
    const jit_method *outer = trap->code->method;
    report_add_detail(finding, "cause", report_text("recompile_limit"));
    report_add_evidence(finding,
                        "%s: C2 reached its limit on recompiling, but still left this path out of "
                        "the code.",
                        is_certain ? "Cause" : "Likely cause");
    size_t copies = 0;
    const jit_method *inlined = worst_inlined(trap->code->tree, &copies);
    if (inlined && copies * inlined->decompiles >= DECOMPILE_CUTOFF / 4) {
        report_add_detail(finding, "culprit", report_name(inlined->name));
        report_add_evidence(finding,
                            "%s was deoptimized %s and is inlined %s. C2 counts each copy, and "
                            "stops at %d.",
                            inlined->name, view_times(view, inlined->decompiles),
                            view_times(view, copies), DECOMPILE_CUTOFF);
        g_autofree char *flag = shell_word(view_phrase(
            view, "-XX:CompileCommand=dontinline,%.*s::%s", (int)inlined->class_length,
            inlined->name, inlined->name + MIN(inlined->class_length + 1, strlen(inlined->name))));
        report_add_advice(finding, "Split %s, or try `%s`.", outer->name, flag);
    } else {
        if (outer->decompiles)
            report_add_evidence(finding, "%s was deoptimized %s.", outer->name,
                                view_times(view, outer->decompiles));
        report_add_advice(finding, "Split %s. %s", outer->name,
                          jit_explain_trap(trap->reason)->remedy);
    }
    report_add_advice(finding, "Or lift the limits: `-XX:PerMethodRecompilationCutoff=10000 "
                               "-XX:PerBytecodeRecompilationCutoff=10000`.");
}

static void explain(jit_diagnosis *self, report_finding *finding, const jit_trap_site *site) {
    const jit_trap *trap = site->busiest;
    const jit_trap_meaning *meaning = jit_explain_trap(trap->reason);
    const jit_remark *remark = remark_on(trap);
    if (!g_str_equal(trap->action, "none") || trap->code->compiler == JIT_GRAAL) {
        bool is_loop = site->compilations >= LOOP_COMPILATIONS;
        report_add_detail(finding, "cause", report_text(is_loop ? "recompile_loop" : "unknown"));
        if (is_loop)
            report_add_evidence(finding, "Cause: %u compilations each made the same assumption.",
                                site->compilations);
        report_add_advice(finding, "%s", meaning->remedy);
    } else if (remark ? remark->kind == JIT_SLOW_THROW : meaning->exception != NULL) {
        explain_exception(self, finding, trap, remark != NULL);
    } else {
        explain_limit(self, finding, trap, remark != NULL);
    }
}

static void add_callers(jit_view *view, report_finding *finding, const jit_trap *trap) {
    g_autoptr(GString) chain = g_string_new(NULL);
    for (uint32_t i = 0; i < trap->caller_count; i++) {
        if (i < FRAMES_SHOWN - 1 || i + 1 == trap->caller_count)
            g_string_append_printf(chain, "%s%s", i ? ", in " : "",
                                   view_place(view, trap->callers[i]));
        else if (i == FRAMES_SHOWN - 1)
            g_string_append(chain, ", ...");
    }
    if (chain->len)
        report_add_evidence(finding, "It is inlined in %s.", chain->str);
}

static void add_storm(jit_diagnosis *self, const jit_trap_site *site) {
    jit_view *view = self->view;
    const jit_trap *trap = site->busiest;
    bool storm = is_storm(site);
    report_finding *finding = jit_add_finding(
        self,
        (jit_subject){storm ? REPORT_ERROR : REPORT_INFO, storm ? "deopt_storm" : "repeated_trap",
                      trap->place.method, site->count},
        "%s in %s: %s %s traps", storm ? "Deoptimization storm" : "A trap keeps firing",
        trap->place.method->name, view_count(view, site->count), trap->reason);
    jit_add_place(self, finding, trap->place);
    report_add_detail(finding, "reason", report_text(trap->reason));
    report_add_detail(finding, "action", report_text(trap->action));
    report_add_detail(finding, "count", report_count(site->count));
    report_add_evidence(finding, "At %s, %s: from %s to %s, up to %s in a second.",
                        view_place(view, trap->place), jit_explain_trap(trap->reason)->meaning,
                        view_moment(view, site->first), view_moment(view, site->last),
                        view_times(view, trap->pace->peak));
    add_callers(view, finding, trap);
    if (g_str_equal(trap->action, "none"))
        report_add_evidence(finding,
                            "Each time the call falls back to the interpreter, and compilation %u "
                            "stays as it is (action none).",
                            trap->code->id);
    explain(self, finding, site);
    jit_suggest_method(self, finding, trap->code->method);
}

void jit_find_storms(jit_diagnosis *self) {
    g_autoptr(GPtrArray) sites = jit_trap_sites(self->view->log);
    for (guint i = 0; i < sites->len; i++) {
        const jit_trap_site *site = sites->pdata[i];
        if (site->count >= REPEATED_FIRINGS && persists(site))
            add_storm(self, site);
    }
}

/* C2 takes a throw for hot after one failure, and a class check fails on any class that is new to
 * it. So there must be more to go by: the method catches exceptions, or often ends in one. */
static bool is_habit(const jit_remark *remark) {
    const jit_method *method = remark->place.method;
    bool checks_class =
        g_str_equal(remark->text, "class_check") || g_str_equal(remark->text, "array_check");
    return remark->taken &&
           (method->throwouts >= SOME_THROWOUTS || (method->has_handlers && !checks_class));
}

static void find_implicit_throws(jit_diagnosis *self) {
    jit_view *view = self->view;
    g_autoptr(GPtrArray) throws = jit_remark_sites(view->log, 1U << JIT_FAST_THROW);
    for (guint i = 0; i < throws->len; i++) {
        const jit_remark *remark = ((const jit_remark_site *)throws->pdata[i])->remark;
        const jit_trap_meaning *meaning = jit_explain_trap(remark->text);
        if (!meaning->exception || !is_habit(remark))
            continue;
        report_finding *finding = jit_add_finding(
            self, (jit_subject){REPORT_INFO, "hot_throw", remark->place.method, remark->taken},
            "%s throws an implicit %s in compiled code", remark->place.method->name,
            meaning->exception);
        jit_add_place(self, finding, remark->place);
        report_add_evidence(
            finding,
            "At %s, %s. Having seen that %s, C2 compiled in the throw of one shared exception, "
            "with no message or stack trace. The log does not count those.",
            view_place(view, remark->place), meaning->meaning, view_times(view, remark->taken));
        report_add_advice(finding, "%s", meaning->remedy);
    }
}

static void find_frequent_throws(jit_diagnosis *self) {
    const jit_log *log = self->view->log;
    g_autoptr(GPtrArray) throwers = jit_throwers(log);
    for (guint i = 0; i < throwers->len; i++) {
        const jit_method *method = ((const jit_ranked *)throwers->pdata[i])->item;
        if (method->throwouts < HOT_THROWOUTS)
            break;
        report_finding *finding = jit_add_finding(
            self, (jit_subject){REPORT_INFO, "hot_throw", method, method->throwouts},
            "%s often ends in an exception", method->name);
        report_add_evidence(finding,
                            "The interpreter and C1 counted this %s. C2's code does not count.",
                            view_times(self->view, method->throwouts));
        report_add_advice(finding, "Return a value for the common case, or throw an exception that "
                                   "is made once and has no stack trace.");
    }
}

void jit_find_hot_throws(jit_diagnosis *self) {
    find_implicit_throws(self);
    find_frequent_throws(self);
}
