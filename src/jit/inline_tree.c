/* One compilation's inline tree, with each verdict in plain words. */
#include "jit/reasons.h"
#include "jit/reports.h"

const char *jit_verdict_name(jit_verdict verdict) {
    static const char *const names[] = {[JIT_UNDECIDED] = "call",
                                        [JIT_INLINED] = "inlined",
                                        [JIT_INTRINSIC] = "intrinsic",
                                        [JIT_REFUSED] = "call"};
    return names[verdict];
}

const char *jit_verdict_words(jit_view *view, jit_verdict verdict, const char *reason) {
    if (!reason)
        return verdict == JIT_INLINED ? "inlined" : "call: no reason given";
    if (verdict == JIT_INTRINSIC)
        return view_phrase(view, "intrinsic %s", reason);
    return view_phrase(view, "%s: %s", jit_verdict_name(verdict),
                       jit_explain_inlining(reason).meaning);
}

typedef struct tree_walk {
    jit_view *view;
    report_table *table;
    const jit_compilation *code;
    uint32_t *first_child, *next_sibling;
} tree_walk;

static void add_children(const tree_walk *walk, uint32_t parent, size_t depth) {
    jit_view *view = walk->view;
    const jit_tree *tree = walk->code->tree;
    for (uint32_t i = walk->first_child[parent]; i; i = walk->next_sibling[i]) {
        const jit_call *call = &tree->calls[i];
        uint32_t line = view_line(view, jit_call_site(tree, call));
        REPORT_BRANCH(walk->table, depth, report_name(call->callee->name),
                      report_name(jit_short_name(call->callee)), jit_bci_cell(call->bci),
                      line ? report_id(line) : report_none(), report_count(call->callee->bytes),
                      walk->code->compiler == JIT_C1 ? report_none() : report_count(call->weight),
                      report_text(jit_verdict_name(call->verdict)), report_text(call->reason),
                      report_text(jit_verdict_words(view, call->verdict, call->reason)),
                      report_text(view_receivers(view, call)));
        add_children(walk, i, depth + 1);
    }
}

#define TREE_COLUMNS(line_label)                                                                   \
    {                                                                                              \
        {"method", NULL, REPORT_NAME}, {NULL, "Callee", REPORT_NAME}, {"bci", "Bci", REPORT_ID},   \
            {"line", line_label, REPORT_ID}, {"bytes", "Bytes", REPORT_COUNT},                     \
            {"count", "Calls", REPORT_COUNT}, {"verdict", NULL, REPORT_TEXT},                      \
            {"reason", NULL, REPORT_TEXT}, {"meaning", "Verdict", REPORT_TEXT},                    \
            {"receivers", NULL, REPORT_TEXT}, {0},                                                 \
    }

report_table *jit_add_inline_tree(jit_view *view, report *out, const char *key,
                                  const jit_compilation *code) {
    static const report_column with_lines[] = TREE_COLUMNS("Line"), without[] = TREE_COLUMNS(NULL);
    const jit_tree *tree = code->tree;
    g_autofree uint32_t *first_child = g_new0(uint32_t, tree->call_count);
    g_autofree uint32_t *next_sibling = g_new0(uint32_t, tree->call_count);
    for (uint32_t i = tree->call_count; i-- > 1;) {
        next_sibling[i] = first_child[tree->calls[i].parent];
        first_child[tree->calls[i].parent] = i;
    }
    const char *title = view_phrase(view, "Inline tree of %s, compilation %u (%s)",
                                    jit_short_name(code->method), code->id, view_tier(view, code));
    report_table *table = report_add_tree(out, key, title, view->classes ? with_lines : without);
    add_children(&(tree_walk){view, table, code, first_child, next_sibling}, 0, 0);
    return table;
}
