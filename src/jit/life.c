/* All that the log says about the methods that the user asked for. */
#include "jit/diagnosis.h"
#include "jit/reports.h"
#include "jit/sites.h"

const char *jit_remark_name(jit_remark_kind kind) {
    static const char *const names[] = {
        [JIT_NO_ALLOCATION] = "allocation removed",
        [JIT_NO_BOXING] = "boxing removed",
        [JIT_NO_LOCK] = "lock removed",
        [JIT_FUSED_CONCAT] = "concatenation fused",
        [JIT_FAST_THROW] = "throws without a trace",
        [JIT_SLOW_THROW] = "throws by trapping",
        [JIT_TRAP_FROZEN] = "will not recompile",
        [JIT_EVEN_BRANCH] = "branch goes both ways",
    };
    return names[kind];
}

const char *jit_outcome_name(const jit_compilation *code) {
    if (code->outcome == JIT_FAILED || code->outcome == JIT_STALE)
        return code->outcome == JIT_STALE ? "stale" : "failed";
    if (code->fate != JIT_IN_USE)
        return code->fate == JIT_REPLACED ? "replaced" : "invalidated";
    return code->installed != JIT_NEVER || code->outcome == JIT_SUCCEEDED ? "in use" : "pending";
}

static void add_remarks(jit_view *view, report *out, const jit_compilation *code, unsigned hints) {
    static const report_column columns[] = {
        {"what", "What", REPORT_TEXT},
        {"detail", "Detail", REPORT_NAME},
        {"", "Where", REPORT_PLACE},
        {"bci", "Bci", REPORT_ID},
        {0},
    };
    report_table *table = report_add_table(
        out, "remarks", view_phrase(view, "Also in compilation %u", code->id), columns);
    report_add_hints(table, hints);
    for (uint32_t i = 0; i < code->tree->remark_count; i++) {
        const jit_remark *remark = &code->tree->remarks[i];
        REPORT_ROW(table, report_text(jit_remark_name(remark->kind)), report_name(remark->text),
                   view_place_cell(view, remark->place), jit_bci_cell(remark->place.bci));
    }
}

static void add_intrinsics(report *out, const jit_tree *tree) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 1; i < tree->call_count; i++) {
        const jit_call *call = &tree->calls[i];
        if ((call->verdict == JIT_INTRINSIC || g_strcmp0(call->reason, "intrinsic") == 0) &&
            !g_ptr_array_find(names, call->callee->name, NULL))
            g_ptr_array_add(names, (void *)call->callee->name);
    }
    g_ptr_array_add(names, NULL);
    report_add_fact(out, "intrinsics", NULL, report_list((const char *const *)names->pdata));
}

/* Text has room for the best and latest tree of each kind. The page and JSON have them all. */
static void find_best_trees(const jit_method *method, const jit_compilation *best[]) {
    int32_t level = 0;
    for (const jit_compilation *code = method->compilations; code; code = code->next)
        level = MAX(level, code->tree ? code->level : 0);
    for (const jit_compilation *code = method->compilations; code; code = code->next) {
        if (code->tree && code->level == level)
            best[code->kind] = code;
    }
}

static void add_compilations(jit_view *view, report *out, const jit_method *method) {
    static const report_column columns[] = {
        {"compile_id", "Id", REPORT_ID},
        {"compiler", NULL, REPORT_TEXT},
        {"level", NULL, REPORT_ID},
        {"osr_bci", NULL, REPORT_ID},
        {NULL, "Tier", REPORT_TEXT},
        {"state", "State", REPORT_TEXT},
        {"bytes", "Size", REPORT_BYTES},
        {"compile_nanos", "Compile time", REPORT_NANOS},
        {"deoptimized_frames", NULL, REPORT_COUNT},
        {0},
    };
    report_table *table = report_add_table(out, "compilations", "Compilations", columns);
    const jit_compilation *best[JIT_WRAPPER + 1] = {0};
    find_best_trees(method, best);
    for (const jit_compilation *code = method->compilations; code; code = code->next) {
        REPORT_ROW(table, report_id(code->id), report_text(jit_compiler_name(code->compiler)),
                   report_id((uint64_t)code->level), jit_bci_cell(code->osr_bci),
                   report_text(view_tier(view, code)), report_text(jit_outcome_name(code)),
                   code->size ? report_bytes(code->size) : report_none(),
                   jit_time_cell(jit_span(code->started, code->finished)),
                   report_count(code->deoptimized_frames));
        report *below = report_under_row(table);
        if (code->tree) {
            unsigned hints = code == best[code->kind] ? 0 : REPORT_NOT_IN_TEXT;
            report_add_hints(jit_add_inline_tree(view, below, "inline_tree", code), hints);
            add_intrinsics(below, code->tree);
            add_remarks(view, below, code, hints);
        } else {
            report_add_fact(below, "inline_tree", NULL, report_none());
        }
        if (code->assembly)
            report_add_listing(below, "assembly", "Assembly", code->assembly->str);
    }
}

static void add_uses(jit_view *view, report *out, const jit_method *method) {
    static const report_column columns[] = {
        {"compile_id", "Id", REPORT_ID},
        {"tier", "Tier", REPORT_TEXT},
        {"into", "Code of", REPORT_NAME},
        {"caller", NULL, REPORT_PLACE},
        {"bci", NULL, REPORT_ID},
        {"copies", "Sites", REPORT_COUNT},
        {"verdict", NULL, REPORT_TEXT},
        {"reason", NULL, REPORT_TEXT},
        {"meaning", "Verdict", REPORT_TEXT},
        {0},
    };
    g_autoptr(GPtrArray) sites = jit_use_sites(method);
    report_table *table = report_add_table(out, "callers", "Where it was inlined, or not", columns);
    for (guint i = 0; i < sites->len; i++) {
        const jit_use_site *site = sites->pdata[i];
        const jit_use *use = site->use;
        REPORT_ROW(table, report_id(use->code->id), report_text(view_tier(view, use->code)),
                   report_name(use->code->method->name), view_place_cell(view, use->place),
                   jit_bci_cell(use->place.bci), report_count(site->copies),
                   report_text(jit_verdict_name(use->verdict)), report_text(use->reason),
                   report_text(jit_verdict_words(view, use->verdict, use->reason)));
    }
}

bool jit_report_methods(jit_view *view) {
    static const report_column columns[] = {
        {"method", "Method", REPORT_NAME},
        {"signature", "Signature", REPORT_TEXT},
        {"bytes", "Bytes", REPORT_COUNT},
        {0},
    };
    g_autoptr(GPtrArray) watched = jit_ranking_new();
    for (guint i = 0; i < view->log->methods->len; i++) {
        const jit_method *method = view->log->methods->pdata[i];
        if (method->is_watched)
            jit_rank(watched, (uint64_t)jit_churn_of(method).compilations << 32 | method->uses->len,
                     method);
    }
    if (!jit_sort_heaviest(watched)->len)
        return false;
    g_auto(jit_diagnosis) diagnosis = jit_diagnosis_new(view);
    diagnosis.only_watched = true;
    jit_diagnose(&diagnosis);
    jit_add_basics(view, false);
    report_table *table = report_add_table(view->out, "methods", "Methods", columns);
    for (guint i = 0; i < watched->len; i++) {
        const jit_method *method = ((const jit_ranked *)watched->pdata[i])->item;
        REPORT_ROW(table, report_name(method->name), report_text(method->signature),
                   report_count(method->bytes));
        report *below = report_under_row(table);
        jit_add_history(view, below, method);
        add_compilations(view, below, method);
        add_uses(view, below, method);
    }
    return true;
}
