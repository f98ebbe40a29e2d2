#include "jit/diagnosis.h"
#include "jit/load.h"
#include "jit/reports.h"
#include "jit/sites.h"

enum {
    TREES_ON_PAGE = 12
};

static void note_unfinished_tasks(jit_view *view) {
    const jit_log *log = view->log;
    for (guint i = 0; log->is_complete && i < log->compilations->len; i++) {
        const jit_compilation *code = log->compilations->pdata[i];
        if (code->started != JIT_NEVER && code->finished == JIT_NEVER && !log->has_exited)
            report_add_note(view->out, "%s was compiling %s when the JVM stopped.",
                            jit_compiler_name(code->compiler), code->method->name);
    }
}

static bool has_graal_code(const jit_log *log) {
    for (guint i = 0; i < log->compilations->len; i++) {
        if (((const jit_compilation *)log->compilations->pdata[i])->compiler == JIT_GRAAL)
            return true;
    }
    return false;
}

static void add_notes(jit_view *view) {
    const jit_log *log = view->log;
    report *out = view->out;
    if (log->is_from_jfr)
        report_add_note(out,
                        "A flight recording has no inlining or queues, and nothing from before "
                        "it began. Times count from its first JIT event.");
    if (!log->is_complete)
        report_add_note(out,
                        "%s stops at %s: it was cut short, or the JVM was killed or still runs.",
                        log->name, view_moment(view, log->end));
    if (log->side_files->len)
        report_add_note(out, "The compilers' work was read from their side files, such as %s.",
                        (const char *)log->side_files->pdata[0]);
    if (log->missing_side_files)
        report_add_note(out,
                        "The work of %s is missing, so its inlining and compile "
                        "times are unknown. Copy the hs_c*_pid*.log files from the JVM's temporary "
                        "directory to the log's.",
                        view_counted(view, log->missing_side_files, "compiler thread"));
    if (log->foreign_tasks)
        report_add_note(out, "%u tasks belong to another run of the JVM, and were left out.",
                        log->foreign_tasks);
    if (log->huge_trees)
        report_add_note(out, "Left out: %s with over %s calls, or over %s deep.",
                        view_counted(view, log->huge_trees, "inline tree"),
                        view_count(view, JIT_MOST_CALLS), view_count(view, JIT_DEEPEST_CALL));
    if (has_graal_code(log))
        report_add_note(out, "Graal does not log what it inlines, so that is unknown.");
    if (!log->compilations->len && !log->is_from_jfr && log->is_complete && !log->options.is_logged)
        report_add_note(out, "The log has no compilations: run the JVM with " JIT_FLAGS ".");
    note_unfinished_tasks(view);
}

void jit_add_basics(jit_view *view, bool for_people) {
    const jit_log *log = view->log;
    const struct {
        const char *key, *label;
        uint64_t count;
    } counts[] = {
        {"nmethods", "Compiled", log->nmethods},
        {"traps_planted", NULL, log->traps_planted},
        {"made_not_entrant", NULL, log->not_entrant},
        {"zombies", NULL, log->zombies},
        {"deoptimized_frames", NULL, log->deoptimized_frames},
    };
    if (log->version)
        report_add_fact(view->out, "jdk", for_people ? "JDK" : NULL, report_text(log->version));
    else
        report_add_fact(view->out, "jdk", NULL, report_none());
    report_add_fact(view->out, "complete", NULL, report_flag(log->is_complete));
    report_add_fact(view->out, "duration_nanos", for_people ? "Duration" : NULL,
                    jit_time_cell(log->end));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        report_add_fact(view->out, counts[i].key,
                        for_people && !log->is_from_jfr ? counts[i].label : NULL,
                        log->is_from_jfr ? report_none() : report_count(counts[i].count));
    report_add_fact(view->out, "traps_fired", for_people ? "Traps fired" : NULL,
                    report_count(log->traps_fired));
    add_notes(view);
}

typedef struct tier_total {
    const char *name;
    uint64_t nmethods, osr, bytes, invalidated;
    jit_time time, longest_wait;
} tier_total;

static void add_tiers(jit_view *view) {
    static const report_column columns[] = {
        {"tier", "Tier", REPORT_TEXT},
        {"nmethods", "Compiled", REPORT_COUNT},
        {"osr", "OSR", REPORT_COUNT},
        {"invalidated", "Invalidated", REPORT_COUNT},
        {"bytes", "Size", REPORT_BYTES},
        {"compile_nanos", "Compile time", REPORT_NANOS},
        {"longest_wait_nanos", "Longest wait", REPORT_NANOS},
        {0},
    };
    tier_total tiers[] = {{.name = "native wrappers"},
                          {.name = "1: C1"},
                          {.name = "2: C1, counting"},
                          {.name = "3: C1, profiling"},
                          {.name = "4: C2"}};
    for (guint i = 0; i < view->log->compilations->len; i++) {
        const jit_compilation *code = view->log->compilations->pdata[i];
        tier_total *tier = &tiers[code->level];
        tier->name = code->compiler == JIT_GRAAL ? "4: Graal" : tier->name;
        tier->time += MAX(jit_span(code->started, code->finished), 0);
        if (code->installed == JIT_NEVER)
            continue;
        tier->nmethods++;
        tier->osr += code->kind == JIT_OSR;
        tier->invalidated += jit_was_invalidated(code);
        tier->bytes += code->size;
        tier->longest_wait = MAX(tier->longest_wait, jit_span(code->queued, code->started));
    }
    report_table *table = report_add_table(view->out, "tiers", "Code by tier", columns);
    for (size_t i = G_N_ELEMENTS(tiers); i--;) {
        const tier_total *tier = &tiers[i];
        bool has_times = i && view->log->tasks;
        if (tier->nmethods)
            REPORT_ROW(table, report_text(tier->name), report_count(tier->nmethods),
                       report_count(tier->osr), report_count(tier->invalidated),
                       report_bytes(tier->bytes), jit_time_cell(has_times ? tier->time : JIT_NEVER),
                       jit_time_cell(has_times ? tier->longest_wait : JIT_NEVER));
    }
}

static void add_task_counts(jit_view *view) {
    uint64_t outcomes[JIT_STALE + 1] = {0}, wrappers = 0, queued = 0;
    for (guint i = 0; i < view->log->compilations->len; i++) {
        const jit_compilation *code = view->log->compilations->pdata[i];
        outcomes[code->outcome]++;
        wrappers += code->kind == JIT_WRAPPER && code->installed != JIT_NEVER;
        queued += code->queued != JIT_NEVER;
    }
    report_add_fact(view->out, "native_wrappers", NULL, report_count(wrappers));
    report_add_fact(view->out, "tasks.queued", NULL, report_count(queued));
    report_add_fact(view->out, "tasks.succeeded", NULL, report_count(outcomes[JIT_SUCCEEDED]));
    report_add_fact(view->out, "tasks.failed", NULL, report_count(outcomes[JIT_FAILED]));
    report_add_fact(view->out, "tasks.stale", NULL, report_count(outcomes[JIT_STALE]));
}

static void add_verdict(jit_view *view, const jit_diagnosis *diagnosis) {
    const jit_log *log = view->log;
    bool is_known = diagnosis->faults || log->compilations->len;
    const char *verdict = "Healthy: no storms, recompile loops or other faults";
    if (diagnosis->faults)
        verdict = view_counted(view, diagnosis->faults, "problem");
    else if (!is_known)
        verdict = "Unknown: there are no JIT events";
    else if (diagnosis->hints)
        verdict = "Healthy: no faults, only hints for tuning";
    report_add_fact(view->out, "verdict", "Verdict", report_text(verdict));
    report_add_fact(view->out, "healthy", NULL,
                    is_known ? report_flag(!diagnosis->faults) : report_none());
}

/* Those of the findings, and then the biggest. */
static void add_trees(jit_view *view, const jit_diagnosis *diagnosis) {
    static const report_column columns[] = {{NULL, "Method", REPORT_NAME},
                                            {NULL, "Id", REPORT_ID},
                                            {NULL, "Tier", REPORT_TEXT},
                                            {NULL, "Calls", REPORT_COUNT},
                                            {NULL, "Inlined", REPORT_BYTES},
                                            {NULL, "Size", REPORT_BYTES},
                                            {0}};
    g_autoptr(GPtrArray) optimized = jit_optimized_code(view->log);
    g_autoptr(GPtrArray) ranking = jit_ranking_new();
    for (guint i = 0; i < optimized->len; i++) {
        const jit_compilation *code = optimized->pdata[i];
        guint place;
        bool is_named = g_ptr_array_find(diagnosis->methods, code->method, &place);
        jit_rank(ranking, is_named ? UINT64_MAX - place : code->inlined_bytes, code);
    }
    jit_sort_heaviest(ranking);
    report_table *table = report_add_table(view->out, NULL, "Inline trees", columns);
    report_add_hints(table, REPORT_NOT_IN_TEXT);
    for (guint i = 0; i < MIN(ranking->len, TREES_ON_PAGE); i++) {
        const jit_compilation *code = ((const jit_ranked *)ranking->pdata[i])->item;
        if (code->tree->call_count <= 1)
            continue;
        REPORT_ROW(table, report_name(code->method->name), report_id(code->id),
                   report_text(view_tier(view, code)), report_count(code->tree->call_count - 1),
                   report_bytes(code->inlined_bytes), report_bytes(code->size));
        jit_add_inline_tree(view, report_under_row(table), NULL, code);
    }
}

void jit_report_overview(jit_view *view) {
    g_auto(jit_diagnosis) diagnosis = jit_diagnosis_new(view);
    jit_diagnose(&diagnosis);
    add_verdict(view, &diagnosis);
    jit_add_basics(view, true);
    add_task_counts(view);
    add_tiers(view);
    jit_add_charts(view);
    jit_add_trap_table(view);
    add_trees(view, &diagnosis);
}
