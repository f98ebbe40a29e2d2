/* Methods whose optimized code is thrown away again and again. */
#include "jit/diagnosis.h"
#include "jit/reasons.h"
#include "jit/sites.h"

enum {
    /* A big method loses its code some times in warm-up, as its rare paths come to light. */
    NOTABLE_LOSSES = 10,
    TOO_MANY_LOSSES = 25,
    TOO_MANY_FOR_ONE_CAUSE = 10,
    CAUSES_SHOWN = 3
};

static const char *remedy_for(const jit_compilation *code) {
    if (code->fate == JIT_TRAPPED)
        return jit_explain_trap(code->last_trap->reason)->remedy;
    return "Load the classes and set the call sites before the code gets hot, and look for an "
           "agent that redefines classes.";
}

static jit_time compile_time_of(const jit_method *method) {
    jit_time total = 0;
    for (const jit_compilation *code = method->compilations; code; code = code->next)
        total += MAX(jit_span(code->started, code->finished), 0);
    return total;
}

static void add_invalidations(jit_diagnosis *self, const jit_method *method, jit_churn churn) {
    static const char *const cause_names[] = {[JIT_TRAPPED] = "trap",
                                              [JIT_ASSUMPTION_BROKEN] = "dependency",
                                              [JIT_UNEXPLAINED] = "unknown"};
    jit_view *view = self->view;
    g_autoptr(GPtrArray) causes = jit_causes(method);
    const jit_cause *chief = causes->pdata[0];
    bool is_fault =
        churn.invalidations >= TOO_MANY_LOSSES || chief->count >= TOO_MANY_FOR_ONE_CAUSE;
    report_finding *finding = jit_add_finding(
        self,
        (jit_subject){is_fault ? REPORT_WARNING : REPORT_INFO, "recompiled", method,
                      churn.invalidations},
        "%s lost its optimized code %s", method->name, view_times(view, churn.invalidations));
    report_add_detail(finding, "count", report_count(churn.invalidations));
    report_add_detail(finding, "cause", report_text(cause_names[chief->example->fate]));
    for (guint i = 0; i < MIN(causes->len, CAUSES_SHOWN); i++) {
        const jit_cause *one = causes->pdata[i];
        report_add_evidence(finding, "%s of them: %s.", view_count(view, one->count),
                            view_fate(view, one->example));
    }
    if (causes->len > CAUSES_SHOWN)
        report_add_evidence(finding, "There are %u causes in all.", causes->len);
    jit_time spent = compile_time_of(method);
    if (spent)
        report_add_evidence(finding, "Compiling it took %s, and it ran slowly between times.",
                            view_duration(view, spent));
    report_add_advice(finding, "%s", remedy_for(chief->example));
    jit_suggest_method(self, finding, method);
}

/* A name that several class loaders define looks the same in the log. */
static void add_evictions(jit_diagnosis *self, const jit_method *method, jit_churn churn) {
    report_finding *finding = jit_add_finding(
        self, (jit_subject){REPORT_INFO, "recompiled", method, churn.evictions},
        "%s was compiled afresh %s", method->name, view_times(self->view, churn.evictions));
    report_add_detail(finding, "count", report_count(churn.evictions));
    report_add_detail(finding, "cause", report_text("evicted_or_reloaded"));
    report_add_evidence(finding, "Its earlier code was never made not entrant: either the code "
                                 "cache dropped it, or its class is loaded again and again.");
    report_add_advice(finding, "Reuse the class loader, or raise `-XX:ReservedCodeCacheSize`.");
}

void jit_find_recompiles(jit_diagnosis *self) {
    const jit_log *log = self->view->log;
    g_autoptr(GPtrArray) methods = jit_ranking_new();
    for (guint i = 0; i < log->methods->len; i++) {
        const jit_method *method = log->methods->pdata[i];
        jit_churn churn = jit_churn_of(method);
        if (method != log->unknown_method &&
            MAX(churn.invalidations, churn.evictions) >= NOTABLE_LOSSES)
            jit_rank(methods, (uint64_t)churn.invalidations << 32 | churn.evictions, method);
    }
    jit_sort_heaviest(methods);
    for (guint i = 0; i < methods->len; i++) {
        const jit_method *method = ((const jit_ranked *)methods->pdata[i])->item;
        jit_churn churn = jit_churn_of(method);
        if (churn.invalidations >= NOTABLE_LOSSES)
            add_invalidations(self, method, churn);
        else
            add_evictions(self, method, churn);
    }
}
