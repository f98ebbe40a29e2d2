/* The lists of --top KIND. */
#include "jit/diagnosis.h"
#include "jit/reasons.h"
#include "jit/reports.h"
#include "jit/sites.h"

#define LIST_ROW(view, ...) ((view)->listed++, REPORT_ROW(__VA_ARGS__))

typedef struct list list;
struct list {
    const char *name, *title;
    void (*add)(jit_view *view, const list *self);
    /* For a list of compilations: what ranks one, or a negative number to leave it out. */
    int64_t (*weigh)(const jit_compilation *code);
    unsigned remark_kinds;
};

static report_table *add_table(jit_view *view, const list *self, const report_column *columns) {
    return report_add_table(view->out, "top", self->title, columns);
}

static int64_t by_code_size(const jit_compilation *code) {
    return code->installed == JIT_NEVER ? -1 : (int64_t)code->size;
}

static int64_t by_bytecode_size(const jit_compilation *code) {
    if (code->installed == JIT_NEVER)
        return -1;
    for (const jit_compilation *later = code->next; later; later = later->next) {
        if (later->installed != JIT_NEVER)
            return -1;
    }
    return code->method->bytes;
}

static int64_t by_inlined_bytes(const jit_compilation *code) {
    return code->inlined_bytes ? (int64_t)code->inlined_bytes : -1;
}

static int64_t by_compile_time(const jit_compilation *code) {
    return code->outcome == JIT_STALE ? -1 : jit_span(code->started, code->finished);
}

static int64_t by_wait(const jit_compilation *code) {
    return jit_span(code->queued, code->started);
}

static int64_t in_order(const jit_compilation *code) {
    return code->installed == JIT_NEVER ? -1 : INT64_MAX - code->installed;
}

static int64_t if_osr(const jit_compilation *code) {
    return code->kind == JIT_OSR ? (int64_t)code->backedges : -1;
}

static int64_t if_stale(const jit_compilation *code) {
    return code->outcome == JIT_STALE ? MAX(by_wait(code), 0) : -1;
}

static void add_compilations(jit_view *view, const list *self) {
    static const report_column columns[] = {
        {"compile_id", "Id", REPORT_ID},
        {"method", "Method", REPORT_NAME},
        {"signature", NULL, REPORT_TEXT},
        {"tier", "Tier", REPORT_TEXT},
        {"bytecode_bytes", "Bytes", REPORT_COUNT},
        {"inlined_bytes", "Inlined", REPORT_COUNT},
        {"bytes", "Size", REPORT_BYTES},
        {"wait_nanos", "Waited", REPORT_NANOS},
        {"compile_nanos", "Took", REPORT_NANOS},
        {"installed_nanos", NULL, REPORT_NANOS},
        {"state", NULL, REPORT_TEXT},
        {0},
    };
    g_autoptr(GPtrArray) ranking = jit_ranking_new();
    for (guint i = 0; i < view->log->compilations->len; i++) {
        const jit_compilation *code = view->log->compilations->pdata[i];
        int64_t weight = self->weigh(code);
        if (weight >= 0)
            jit_rank(ranking, (uint64_t)weight, code);
    }
    jit_sort_heaviest(ranking);
    report_table *table = add_table(view, self, columns);
    for (guint i = 0; i < ranking->len; i++) {
        const jit_compilation *code = ((const jit_ranked *)ranking->pdata[i])->item;
        LIST_ROW(view, table, report_id(code->id), report_name(code->method->name),
                 report_text(code->method->signature), report_text(view_tier(view, code)),
                 report_count(code->method->bytes), report_count(code->inlined_bytes),
                 code->size ? report_bytes(code->size) : report_none(),
                 jit_time_cell(by_wait(code)), jit_time_cell(by_compile_time(code)),
                 jit_time_cell(code->installed), report_text(jit_outcome_name(code)));
    }
}

static void add_failures(jit_view *view, const list *self) {
    static const report_column columns[] = {{"method", "Method", REPORT_NAME},
                                            {"what", "What", REPORT_TEXT},
                                            {"reason", "Reason", REPORT_TEXT},
                                            {0}};
    const jit_log *log = view->log;
    report_table *table = add_table(view, self, columns);
    for (guint i = 0; i < log->bans->len; i++) {
        const jit_ban *ban = log->bans->pdata[i];
        LIST_ROW(view, table, report_name(ban->method->name),
                 report_text(ban->level > 0 ? view_phrase(view, "never at tier %d", ban->level)
                                            : "never at any tier"),
                 report_text(ban->reason));
    }
    for (guint i = 0; i < log->compilations->len; i++) {
        const jit_compilation *code = log->compilations->pdata[i];
        if (code->outcome == JIT_FAILED)
            LIST_ROW(view, table, report_name(code->method->name),
                     report_text(view_phrase(view, "%s failed", view_tier(view, code))),
                     report_text(code->failure));
    }
}

static void add_recompiles(jit_view *view, const list *self) {
    static const report_column columns[] = {
        {"method", "Method", REPORT_NAME},
        {"signature", NULL, REPORT_TEXT},
        {"compilations", "Compiled", REPORT_COUNT},
        {"invalidations", "Invalidated", REPORT_COUNT},
        {"evictions", "Afresh", REPORT_COUNT},
        {"decompiles", "Decompiles", REPORT_COUNT},
        {0},
    };
    g_autoptr(GPtrArray) ranking = jit_ranking_new();
    for (guint i = 0; i < view->log->methods->len; i++) {
        const jit_method *method = view->log->methods->pdata[i];
        jit_churn churn = jit_churn_of(method);
        if (churn.invalidations || churn.evictions)
            jit_rank(ranking, (uint64_t)churn.invalidations << 32 | churn.evictions, method);
    }
    jit_sort_heaviest(ranking);
    report_table *table = add_table(view, self, columns);
    for (guint i = 0; i < ranking->len; i++) {
        const jit_method *method = ((const jit_ranked *)ranking->pdata[i])->item;
        jit_churn churn = jit_churn_of(method);
        LIST_ROW(view, table, report_name(method->name), report_text(method->signature),
                 report_count(churn.compilations), report_count(churn.invalidations),
                 report_count(churn.evictions), report_count(method->decompiles));
    }
}

static report_table *add_trap_sites(jit_view *view, const char *key) {
    static const report_column columns[] = {
        {"count", "Fired", REPORT_COUNT},
        {"", "Where", REPORT_PLACE},
        {"bci", "Bci", REPORT_ID},
        {"reason", "Reason", REPORT_TEXT},
        {"action", "Action", REPORT_TEXT},
        {"compilations", NULL, REPORT_COUNT},
        {"first_nanos", NULL, REPORT_NANOS},
        {"last_nanos", "Last", REPORT_NANOS},
        {0},
    };
    g_autoptr(GPtrArray) sites = jit_trap_sites(view->log);
    report_table *table = report_add_table(view->out, key, "Traps that fired", columns);
    for (guint i = 0; i < sites->len; i++) {
        const jit_trap_site *site = sites->pdata[i];
        const jit_trap *trap = site->busiest;
        LIST_ROW(view, table, report_count(site->count), view_place_cell(view, trap->place),
                 jit_bci_cell(trap->place.bci), report_text(trap->reason),
                 report_text(trap->action), report_count(site->compilations),
                 jit_time_cell(site->first), jit_time_cell(site->last));
    }
    return table;
}

void jit_add_trap_table(jit_view *view) {
    report_add_hints(add_trap_sites(view, "traps"), REPORT_NOT_IN_TEXT);
}

static void add_traps(jit_view *view, G_GNUC_UNUSED const list *self) {
    add_trap_sites(view, "top");
}

static void add_calls(jit_view *view, const list *self, bool megamorphic) {
    static const report_column columns[] = {
        {"count", "Calls", REPORT_COUNT},
        {"", NULL, REPORT_PLACE},
        {NULL, "Caller", REPORT_PLACE},
        {"bci", "Bci", REPORT_ID},
        {"callee", NULL, REPORT_NAME},
        {NULL, "Callee", REPORT_NAME},
        {"reason", NULL, REPORT_TEXT},
        {"meaning", "Why", REPORT_TEXT},
        {"receivers", NULL, REPORT_TEXT},
        {"copies", NULL, REPORT_COUNT},
        {0},
    };
    g_autoptr(GPtrArray) refusals = jit_refusals(view->log);
    report_table *table = add_table(view, self, columns);
    for (guint i = 0; i < refusals->len; i++) {
        const jit_refusal *site = refusals->pdata[i];
        const jit_call *call = site->call;
        if (jit_is_megamorphic(call) != megamorphic)
            continue;
        const char *why = jit_explain_inlining(call->reason).meaning;
        if (megamorphic && call->receivers[0])
            why =
                view_phrase(view, "commonest has %s",
                            view_value(view, report_share(call->receiver_counts[0], call->count)));
        report_value place = view_place_cell(view, site->place);
        LIST_ROW(view, table, report_count(site->weight), place,
                 report_place(jit_short_name(site->place.method), (uint32_t)place.number),
                 jit_bci_cell(site->place.bci), report_name(call->callee->name),
                 report_name(jit_short_name(call->callee)), report_text(call->reason),
                 report_text(why), report_text(view_receivers(view, call)),
                 report_count(site->copies));
    }
}

static void add_not_inlined(jit_view *view, const list *self) {
    add_calls(view, self, false);
}

static void add_megamorphic(jit_view *view, const list *self) {
    add_calls(view, self, true);
}

static void add_remarks(jit_view *view, const list *self) {
    static const report_column columns[] = {
        {"count", "Count", REPORT_COUNT},
        {"", "Where", REPORT_PLACE},
        {"bci", "Bci", REPORT_ID},
        {"what", "What", REPORT_TEXT},
        {"detail", "Detail", REPORT_NAME},
        {"into", NULL, REPORT_NAME},
        {0},
    };
    g_autoptr(GPtrArray) sites = jit_remark_sites(view->log, self->remark_kinds);
    report_table *table = add_table(view, self, columns);
    for (guint i = 0; i < sites->len; i++) {
        const jit_remark_site *site = sites->pdata[i];
        const jit_remark *remark = site->remark;
        const char *detail = remark->text;
        if (remark->count)
            detail = view_phrase(view, "%s taken",
                                 view_value(view, report_share(remark->taken, remark->count)));
        LIST_ROW(view, table, report_count(site->weight), view_place_cell(view, remark->place),
                 jit_bci_cell(remark->place.bci), report_text(jit_remark_name(remark->kind)),
                 report_name(detail), report_name(site->code->method->name));
    }
}

static void add_throws(jit_view *view, const list *self) {
    static const report_column columns[] = {
        {"count", "Times", REPORT_COUNT}, {"method", "Method", REPORT_NAME}, {0}};
    add_remarks(view, self);
    g_autoptr(GPtrArray) throwers = jit_throwers(view->log);
    report_table *table =
        report_add_table(view->out, "throwers", "Methods that ended in an exception", columns);
    for (guint i = 0; i < throwers->len; i++) {
        const jit_method *method = ((const jit_ranked *)throwers->pdata[i])->item;
        LIST_ROW(view, table, report_count(method->throwouts), report_name(method->name));
    }
}

static GPtrArray *ranked_words(GHashTable *counts) {
    GPtrArray *ranking = jit_ranking_new();
    GList *words = g_list_sort(g_hash_table_get_keys(counts), (GCompareFunc)strcmp);
    for (const GList *word = words; word; word = word->next)
        jit_rank(ranking, GPOINTER_TO_SIZE(g_hash_table_lookup(counts, word->data)), word->data);
    g_list_free(words);
    return jit_sort_heaviest(ranking);
}

static void add_reasons_of(jit_view *view, const char *key, const char *title, GHashTable *counts) {
    static const report_column columns[] = {{"count", "Calls", REPORT_COUNT},
                                            {"reason", "Reason", REPORT_TEXT},
                                            {"meaning", "Meaning", REPORT_TEXT},
                                            {0}};
    g_autoptr(GPtrArray) ranking = ranked_words(counts);
    report_table *table = report_add_table(view->out, key, title, columns);
    for (guint i = 0; i < ranking->len; i++) {
        const jit_ranked *reason = ranking->pdata[i];
        LIST_ROW(view, table, report_count(reason->weight), report_text(reason->item),
                 report_text(jit_explain_inlining(reason->item).meaning));
    }
}

static void add_reasons(jit_view *view, const list *self) {
    add_reasons_of(view, "top", self->title, view->log->c2_refusals);
    add_reasons_of(view, "top_c1", "Why C1 did not inline, which rarely matters",
                   view->log->c1_refusals);
}

static void add_intrinsics(jit_view *view, const list *self) {
    static const report_column columns[] = {
        {"count", "Uses", REPORT_COUNT}, {"intrinsic", "Intrinsic", REPORT_TEXT}, {0}};
    g_autoptr(GPtrArray) ranking = ranked_words(view->log->intrinsics);
    report_table *table = add_table(view, self, columns);
    for (guint i = 0; i < ranking->len; i++) {
        const jit_ranked *intrinsic = ranking->pdata[i];
        LIST_ROW(view, table, report_count(intrinsic->weight), report_text(intrinsic->item));
    }
}

static void add_histogram(jit_view *view, const list *self) {
    static const report_column columns[] = {
        {"below", "Below", REPORT_COUNT},
        {"bytecode_bytes", "Bytes of bytecode", REPORT_COUNT},
        {"code_bytes", "Bytes of code", REPORT_COUNT},
        {"compile_millis", "Milliseconds to compile", REPORT_COUNT},
        {0},
    };
    uint64_t counts[64][3] = {0};
    guint highest = 0;
    for (guint i = 0; i < view->log->compilations->len; i++) {
        const jit_compilation *code = view->log->compilations->pdata[i];
        int64_t values[] = {code->method->bytes, code->size, by_compile_time(code)};
        for (size_t j = 0; j < G_N_ELEMENTS(values) && code->installed != JIT_NEVER; j++) {
            guint bucket = values[j] < 0 ? 0 : g_bit_storage((gulong)values[j]);
            counts[bucket][j]++;
            highest = MAX(highest, bucket);
        }
    }
    report_table *table = add_table(view, self, columns);
    report_add_hints(table, REPORT_WHOLE);
    for (guint i = 1; i <= highest; i++)
        LIST_ROW(view, table, report_count(UINT64_C(1) << i), report_count(counts[i][0]),
                 report_count(counts[i][1]), report_count(counts[i][2]));
}

static void add_events(jit_view *view, G_GNUC_UNUSED const list *self) {
    jit_add_history(view, view->out, NULL);
    view->listed = view->log->compilations->len + view->log->bans->len;
}

static const list lists[] = {
    {"traps", NULL, add_traps, NULL, 0},
    {"recompiles", "Methods by lost code", add_recompiles, NULL, 0},
    {"not-compilable", "Methods refused, and compilations that failed", add_failures, NULL, 0},
    {"not-inlined", "Calls that C2 did not inline", add_not_inlined, NULL, 0},
    {"megamorphic", "Calls on too many classes", add_megamorphic, NULL, 0},
    {"inline-failures", "Why C2 did not inline", add_reasons, NULL, 0},
    {"intrinsics", "Intrinsics in C2's code", add_intrinsics, NULL, 0},
    {"throws", "Implicit exceptions that C2 takes for hot, by copies", add_throws, NULL,
     1U << JIT_FAST_THROW | 1U << JIT_SLOW_THROW},
    {"allocations", "Allocations that C2 removed, by copies", add_remarks, NULL,
     1U << JIT_NO_ALLOCATION | 1U << JIT_NO_BOXING | 1U << JIT_FUSED_CONCAT},
    {"locks", "Locks that C2 removed, by copies", add_remarks, NULL, 1U << JIT_NO_LOCK},
    {"branches", "Busy branches that go each way about as often", add_remarks, NULL,
     1U << JIT_EVEN_BRANCH},
    {"code-size", "Compilations by size", add_compilations, by_code_size, 0},
    {"bytecode-size", "Compiled methods by bytecode size", add_compilations, by_bytecode_size, 0},
    {"inlined-size", "Compilations by inlined bytecode", add_compilations, by_inlined_bytes, 0},
    {"compile-time", "Compilations by time taken", add_compilations, by_compile_time, 0},
    {"queue-time", "Compilations by time in the queue", add_compilations, by_wait, 0},
    {"order", "Compilations in order", add_compilations, in_order, 0},
    {"osr", "On-stack replacements, by back edges", add_compilations, if_osr, 0},
    {"stale", "Tasks dropped from the queue", add_compilations, if_stale, 0},
    {"histogram", "How many compilations had each size and time", add_histogram, NULL, 0},
    {"events", NULL, add_events, NULL, 0},
};

static const list *list_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (g_str_equal(lists[i].name, name))
            return &lists[i];
    }
    return NULL;
}

bool jit_has_list(const char *name) {
    return list_named(name) != NULL;
}

char *jit_list_names(void) {
    GString *names = g_string_new(lists[0].name);
    for (size_t i = 1; i < G_N_ELEMENTS(lists); i++)
        g_string_append_printf(names, ", %s", lists[i].name);
    return g_string_free(names, FALSE);
}

/* A list shows no findings, but --fail-on goes by them, so they are kept where nobody looks. */
static void diagnose_unseen(jit_view *view) {
    static const report_column columns[] = {{NULL, NULL, REPORT_FLAG}, {0}};
    report_table *unseen = report_add_table(view->out, NULL, NULL, columns);
    REPORT_ROW(unseen, report_none());
    g_auto(jit_view) aside = jit_view_new(view->log, report_under_row(unseen), NULL, NULL);
    g_auto(jit_diagnosis) diagnosis = jit_diagnosis_new(&aside);
    jit_diagnose(&diagnosis);
    if (diagnosis.faults)
        report_add_note(view->out, "The log shows %s: leave out `--top KIND` for the diagnosis.",
                        view_counted(view, diagnosis.faults, "problem"));
}

void jit_report_list(jit_view *view, const char *name) {
    const list *chosen = list_named(name);
    jit_add_basics(view, false);
    chosen->add(view, chosen);
    diagnose_unseen(view);
    if (!view->listed)
        report_add_note(view->out, "The log has nothing for the list `%s`.", name);
}
