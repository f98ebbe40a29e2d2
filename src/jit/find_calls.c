/* Hot calls that C2's latest code still makes, where the program's own code could avoid them. */
#include "jit/diagnosis.h"
#include "jit/names.h"
#include "jit/reasons.h"
#include "jit/sites.h"

static const char *within(jit_view *view, const jit_refusal *site) {
    const jit_method *outer = site->code->method;
    return outer == site->place.method ? "" : view_phrase(view, ", inlined in %s,", outer->name);
}

static void add_not_inlined(jit_diagnosis *self, const jit_refusal *site) {
    jit_view *view = self->view;
    const jit_method *callee = site->call->callee;
    jit_inline_meaning meaning = jit_explain_inlining(site->call->reason);
    report_finding *finding =
        jit_add_finding(self, (jit_subject){REPORT_INFO, "not_inlined", callee, site->weight},
                        "%s is not inlined: %s", callee->name, meaning.meaning);
    report_add_detail(finding, "reason", report_text(site->call->reason));
    report_add_detail(finding, "caller", report_name(site->place.method->name));
    jit_add_place(self, finding, site->place);
    report_add_evidence(finding, "%s%s called it %s while profiled. It has %s bytes (\"%s\").",
                        view_place(view, site->place), within(view, site),
                        view_times(view, site->weight), view_count(view, callee->bytes),
                        site->call->reason);
    report_add_advice(finding, "%s", meaning.remedy);
}

static void add_megamorphic(jit_diagnosis *self, const jit_refusal *site) {
    jit_view *view = self->view;
    report_finding *finding = jit_add_finding(
        self, (jit_subject){REPORT_INFO, "megamorphic", site->place.method, site->weight},
        "%s calls %s on too many classes to inline it", site->place.method->name,
        jit_short_name(site->call->callee));
    report_add_detail(finding, "callee", report_name(site->call->callee->name));
    jit_add_place(self, finding, site->place);
    const char *receivers = view_receivers(view, site->call);
    report_add_evidence(finding, "%s made %s calls while profiled%s%s.",
                        view_place(view, site->place), view_count(view, site->call->count),
                        receivers ? ": " : "", receivers ? receivers : "");
    report_add_advice(finding, "Test for the commonest class and call it from a line of its own, "
                               "or give each caller its own copy of this code.");
}

void jit_find_costly_calls(jit_diagnosis *self) {
    g_autoptr(GPtrArray) refusals = jit_refusals(self->view->log);
    g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) megamorphic = g_ptr_array_new();
    for (guint i = 0; i < refusals->len; i++) {
        const jit_refusal *site = refusals->pdata[i];
        if (site->weight < JIT_HOT_CALLS)
            break;
        bool is_own_call = !jit_is_jdk_method(site->place.method);
        const jit_method *callee = site->call->callee;
        /* A handle is called through the JDK's own adapters, and size is the callee's to mend. */
        bool can_mend = g_str_has_suffix(site->call->reason, "not constant")
                            ? !jit_is_jdk_method(site->code->method)
                            : !jit_is_jdk_method(callee);
        if (jit_is_megamorphic(site->call) && is_own_call)
            g_ptr_array_add(megamorphic, (void *)site);
        else if (can_mend && jit_explain_inlining(site->call->reason).remedy &&
                 g_hash_table_add(callees, (void *)callee))
            add_not_inlined(self, site);
    }
    for (guint i = 0; i < megamorphic->len; i++)
        add_megamorphic(self, megamorphic->pdata[i]);
}
