/*
 * What changed between two runs. Two runs of one program never compile alike: what C2 inlines
 * depends on what was compiled first. So a call counts as changed only if it is hot, was inlined in
 * every copy in one run and in none in the other, and for a reason that lies in the program.
 */
#include "jit/diagnosis.h"
#include "jit/names.h"
#include "jit/reasons.h"
#include "jit/reports.h"
#include "jit/sites.h"

enum {
    HOT_IN_BOTH = JIT_HOT_CALLS / 2,
    NOTABLE_LOSSES = 5,
    CLEAR_MAJORITY = 70 /* percent: C2 inlines from 90, and profiles vary */
};

/* All the calls of one method to another. Bytecode indexes would not survive an edit. */
typedef struct edge {
    uint64_t weight;
    bool is_inlined, is_refused, is_unsteady;
    jit_place place;
    const jit_call *call; /* the hottest */
} edge;

typedef struct run {
    const jit_log *log;
    GHashTable *names;   /* stable ones, by method */
    GHashTable *methods; /* by stable name */
    GHashTable *edges;   /* by caller's and callee's stable names */
    GPtrArray *edge_keys;
} run;

/* The calls of a site go by the declared method's name, as the receivers may have changed. */
static char *edge_key(const run *self, jit_place place, const jit_method *callee) {
    return g_strconcat(g_hash_table_lookup(self->names, place.method), " ",
                       callee->name + callee->class_length, callee->signature, NULL);
}

static bool is_steady(const jit_call *call) {
    if (g_strcmp0(call->reason, "virtual call") != 0)
        return jit_explain_inlining(call->reason).is_steady;
    uint64_t known = (uint64_t)call->receiver_counts[0] + call->receiver_counts[1];
    return jit_is_megamorphic(call) && 100 * known < CLEAR_MAJORITY * (uint64_t)call->count;
}

static void add_edges(run *self, const jit_tree *tree) {
    for (uint32_t i = 1; i < tree->call_count; i++) {
        const jit_call *call = &tree->calls[i];
        jit_place place = jit_call_site(tree, call);
        g_autofree char *key = edge_key(self, place, call->callee);
        edge *found = g_hash_table_lookup(self->edges, key);
        if (!found) {
            found = g_new0(edge, 1);
            g_ptr_array_add(self->edge_keys, key);
            g_hash_table_insert(self->edges, g_steal_pointer(&key), found);
        }
        bool is_inlined = call->verdict == JIT_INLINED || call->verdict == JIT_INTRINSIC;
        found->is_inlined |= is_inlined;
        found->is_refused |= !is_inlined;
        if (!found->call || call->weight > found->weight)
            *found = (edge){call->weight,
                            found->is_inlined,
                            found->is_refused,
                            !is_inlined && !is_steady(call),
                            place,
                            call};
    }
}

static run run_new(const jit_log *log) {
    run self = {log, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                g_hash_table_new(g_str_hash, g_str_equal),
                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_ptr_array_new()};
    for (guint i = 0; i < log->methods->len; i++) {
        jit_method *method = log->methods->pdata[i];
        char *name = jit_stable_name(method);
        g_hash_table_insert(self.names, method, name);
        g_hash_table_insert(self.methods, name, method);
    }
    g_autoptr(GPtrArray) optimized = jit_optimized_code(log);
    for (guint i = 0; i < optimized->len; i++)
        add_edges(&self, ((const jit_compilation *)optimized->pdata[i])->tree);
    return self;
}

static void run_clear(run *self) {
    g_hash_table_unref(self->methods);
    g_hash_table_unref(self->names);
    g_hash_table_unref(self->edges);
    g_ptr_array_unref(self->edge_keys);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run, run_clear)

/* The edges that `inlining` always inlined and `calling` never did, as keys. */
static GPtrArray *flipped_edges(const run *inlining, const run *calling, unsigned *noise) {
    GPtrArray *flipped = jit_ranking_new();
    for (guint i = 0; i < calling->edge_keys->len; i++) {
        const char *key = calling->edge_keys->pdata[i];
        const edge *called = g_hash_table_lookup(calling->edges, key);
        const edge *inlined = g_hash_table_lookup(inlining->edges, key);
        if (!inlined || inlined->is_refused || called->is_inlined)
            continue;
        /* The JDK's profiles are shared by all that runs, start-up included. */
        bool is_jdk =
            jit_is_jdk_method(called->place.method) && jit_is_jdk_method(called->call->callee);
        if (called->is_unsteady || is_jdk || MIN(called->weight, inlined->weight) < HOT_IN_BOTH)
            ++*noise;
        else
            jit_rank(flipped, called->weight, key);
    }
    return jit_sort_heaviest(flipped);
}

static void add_lost_inlining(jit_diagnosis *diagnosis, const edge *old, const edge *now) {
    jit_view *view = diagnosis->view;
    const jit_call *call = now->call;
    jit_inline_meaning meaning = jit_explain_inlining(call->reason);
    report_finding *finding = jit_add_finding(
        diagnosis, (jit_subject){REPORT_WARNING, "inlining_lost", call->callee, now->weight},
        "%s is no longer inlined: %s", call->callee->name, meaning.meaning);
    report_add_detail(finding, "caller", report_name(now->place.method->name));
    report_add_detail(finding, "reason", report_text(call->reason));
    jit_add_place(diagnosis, finding, now->place);
    report_add_evidence(finding, "%s called it %s while profiled.", view_place(view, now->place),
                        view_times(view, now->weight));
    const char *receivers = view_receivers(view, call);
    if (jit_is_megamorphic(call) && receivers)
        report_add_evidence(finding, "Its receivers are now %s.", receivers);
    else if (call->callee->bytes != old->call->callee->bytes)
        report_add_evidence(finding, "It had %s bytes of bytecode, and now has %s.",
                            view_count(view, old->call->callee->bytes),
                            view_count(view, call->callee->bytes));
    report_add_advice(finding, "%s",
                      meaning.remedy ? meaning.remedy
                                     : "Give the new classes a call site of their own.");
}

static void compare_inlining(jit_diagnosis *diagnosis, const run *old, const run *now) {
    static const report_column columns[] = {{"caller", "Caller", REPORT_NAME},
                                            {"callee", "Callee", REPORT_NAME},
                                            {"reason", "It used to be", REPORT_TEXT},
                                            {0}};
    jit_view *view = diagnosis->view;
    unsigned noise = 0;
    g_autoptr(GPtrArray) lost = flipped_edges(old, now, &noise);
    for (guint i = 0; i < lost->len; i++) {
        const char *key = ((const jit_ranked *)lost->pdata[i])->item;
        add_lost_inlining(diagnosis, g_hash_table_lookup(old->edges, key),
                          g_hash_table_lookup(now->edges, key));
    }
    g_autoptr(GPtrArray) gained = flipped_edges(now, old, &noise);
    report_table *table = report_add_table(view->out, "inlining_gained", "Now inlined", columns);
    for (guint i = 0; i < gained->len; i++) {
        const char *key = ((const jit_ranked *)gained->pdata[i])->item;
        const edge *was = g_hash_table_lookup(old->edges, key);
        const edge *is = g_hash_table_lookup(now->edges, key);
        REPORT_ROW(table, report_name(is->place.method->name), report_name(is->call->callee->name),
                   report_text(was->call->reason));
    }
    report_add_fact(view->out, "inlining_noise", NULL, report_count(noise));
    if (noise)
        report_add_note(
            view->out,
            "%u other calls were inlined in only one run, but are cold, the JDK's own, or "
            "hang on the order of compilation.",
            noise);
}

static const char *best_tier(const jit_method *method) {
    const char *best = "interpreted";
    for (const jit_compilation *code = method->compilations; code; code = code->next) {
        if (code->installed != JIT_NEVER && jit_is_optimizing(code))
            return jit_compiler_name(code->compiler);
        best = code->installed != JIT_NEVER ? "C1" : best;
    }
    return best;
}

/* NULL for a generated method: its name may stand for another one in the old run. */
static const jit_method *counterpart(const run *old, const run *now, const jit_method *method) {
    const char *name = g_hash_table_lookup(now->names, method);
    const jit_method *was = g_hash_table_lookup(old->methods, name);
    bool is_generated = strlen(name) != strlen(method->name) + strlen(method->signature);
    return was && was->bytes && method->bytes && !is_generated ? was : NULL;
}

static int64_t more_losses(const jit_method *was, const jit_method *method) {
    return (int64_t)jit_churn_of(method).invalidations - jit_churn_of(was).invalidations;
}

static void compare_methods(jit_view *view, const run *old, const run *now) {
    static const report_column columns[] = {
        {"method", "Method", REPORT_NAME},
        {"bytecode_change", "Bytecode", REPORT_COUNT_CHANGE},
        {"invalidation_change", "Invalidations", REPORT_COUNT_CHANGE},
        {"old_tier", "Was", REPORT_TEXT},
        {"tier", "Is", REPORT_TEXT},
        {0},
    };
    g_autoptr(GPtrArray) changed = jit_ranking_new();
    for (guint i = 0; i < now->log->methods->len; i++) {
        const jit_method *method = now->log->methods->pdata[i];
        const jit_method *was = counterpart(old, now, method);
        if (!was)
            continue;
        uint64_t losses = (uint64_t)ABS(more_losses(was, method));
        losses = losses >= NOTABLE_LOSSES ? losses : 0;
        if (losses || method->bytes != was->bytes)
            jit_rank(changed,
                     (uint64_t)!jit_is_jdk_method(method) << 63 | losses << 32 |
                         method->invocations,
                     method);
    }
    jit_sort_heaviest(changed);
    report_table *table = report_add_table(view->out, "changed", "Methods that changed", columns);
    for (guint i = 0; i < changed->len; i++) {
        const jit_method *method = ((const jit_ranked *)changed->pdata[i])->item;
        const jit_method *was = counterpart(old, now, method);
        REPORT_ROW(table, report_name(method->name),
                   report_count_change((int64_t)method->bytes - was->bytes),
                   report_count_change(more_losses(was, method)), report_text(best_tier(was)),
                   report_text(best_tier(method)));
    }
}

enum {
    TOTAL_COUNT = 6
};

static void totals_of(const jit_log *log, uint64_t totals[TOTAL_COUNT]) {
    totals[0] = log->nmethods;
    totals[1] = log->traps_fired;
    for (guint i = 0; i < log->compilations->len; i++) {
        const jit_compilation *code = log->compilations->pdata[i];
        totals[2] += jit_is_optimizing(code) && code->installed != JIT_NEVER;
        totals[3] += jit_is_optimizing(code) && jit_was_invalidated(code);
        totals[4] += code->size;
        totals[5] += (uint64_t)MAX(jit_span(code->started, code->finished), 0);
    }
}

static void compare_totals(jit_view *view, const jit_log *old) {
    static const report_column columns[] = {{"what", "What", REPORT_TEXT},
                                            {"old", "Old", REPORT_COUNT},
                                            {"new", "New", REPORT_COUNT},
                                            {"change", "Change", REPORT_COUNT_CHANGE},
                                            {0}};
    static const char *const names[TOTAL_COUNT] = {
        "compilations",          "traps fired",   "optimized compilations",
        "of those, invalidated", "bytes of code", "milliseconds of compiling"};
    uint64_t before[TOTAL_COUNT] = {0}, after[TOTAL_COUNT] = {0};
    totals_of(old, before);
    totals_of(view->log, after);
    report_table *table = report_add_table(view->out, "totals", "Totals", columns);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        REPORT_ROW(table, report_text(names[i]), report_count(before[i]), report_count(after[i]),
                   report_count_change((int64_t)(after[i] - before[i])));
}

static void list_old_faults(jit_view *view, const jit_diagnosis *before,
                            const jit_diagnosis *after) {
    static const report_column columns[] = {
        {"gone", "Gone", REPORT_FLAG}, {"title", "Problem", REPORT_TEXT}, {0}};
    report_table *table =
        report_add_table(view->out, "old_problems", "The old run's problems", columns);
    GList *keys = g_list_sort(g_hash_table_get_keys(before->found), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        const jit_found *found = g_hash_table_lookup(before->found, key->data);
        if (found->severity != REPORT_INFO)
            REPORT_ROW(table, report_flag(!g_hash_table_contains(after->found, key->data)),
                       report_text(found->title));
    }
    g_list_free(keys);
}

void jit_report_changes(jit_view *view, const jit_log *old) {
    g_autoptr(report) unseen = report_new("The old run");
    g_auto(jit_view) old_view = jit_view_new(old, unseen, NULL, NULL);
    g_auto(jit_diagnosis) before = jit_diagnosis_new(&old_view);
    before.is_compared = true;
    jit_diagnose(&before);
    g_auto(jit_diagnosis) after = jit_diagnosis_new(view);
    after.is_compared = true;
    after.before = &before;
    jit_diagnose(&after);

    g_auto(run) old_run = run_new(old);
    g_auto(run) new_run = run_new(view->log);
    list_old_faults(view, &before, &after);
    compare_inlining(&after, &old_run, &new_run);
    compare_methods(view, &old_run, &new_run);
    compare_totals(view, old);
    report_add_fact(view->out, "verdict", "Verdict",
                    report_text(after.faults ? view_counted(view, after.faults, "regression")
                                             : "No regressions"));
    report_add_fact(view->out, "regressions", NULL, report_count(after.faults));
    jit_add_basics(view, false);
    if (!old->is_complete)
        report_add_note(view->out, "%s was cut short, so the old run is known only in part.",
                        old->name);
    if (old->version && view->log->version && !g_str_equal(old->version, view->log->version))
        report_add_note(view->out, "The JDK was %s, and is %s.", old->version, view->log->version);
}
