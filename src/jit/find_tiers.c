/* Hot methods that never get optimized code: forbidden, failed, too big, or still waiting. */
#include "jit/diagnosis.h"
#include "jit/sites.h"

enum {
    HUGE_METHOD = 8000, /* HugeMethodLimit, in bytes */
    LONG_WAIT = 10000,
    MANY_FAILURES = 3, /* one is usually a class that was loaded meanwhile */
    NAMES_SHOWN = 3
};

static void find_disabled_optimizer(jit_diagnosis *self) {
    const jit_options *options = &self->view->log->options;
    bool stops_early = options->stop_level && options->stop_level < JIT_TOP_LEVEL;
    if (!options->is_interpreted && !stops_early)
        return;
    report_finding *finding =
        jit_add_finding(self, (jit_subject){REPORT_WARNING, "no_optimizer", NULL, 1}, "%s",
                        stops_early ? "C2 is switched off" : "The JIT is switched off");
    if (stops_early)
        report_add_evidence(finding,
                            "The JVM ran with -XX:TieredStopAtLevel=%d, so only C1 compiled.",
                            options->stop_level);
    else
        report_add_evidence(finding, "The JVM's options let it only interpret.");
    report_add_advice(finding,
                      "Remove `%s` where speed after start-up matters. IDEs and build "
                      "tools often add it.",
                      stops_early ? "-XX:TieredStopAtLevel" : "-Xint");
}

static const jit_compilation *last_failure(const jit_method *method) {
    const jit_compilation *failed = NULL;
    for (const jit_compilation *code = method->compilations; code; code = code->next) {
        if (code->outcome == JIT_FAILED && jit_is_optimizing(code))
            failed = code;
    }
    return failed;
}

static void add_ban(jit_diagnosis *self, const jit_ban *ban) {
    jit_view *view = self->view;
    const jit_method *method = ban->method;
    report_finding *finding = jit_add_finding(
        self, (jit_subject){REPORT_WARNING, "not_compilable", method, 1}, "%s gave up on %s%s",
        ban->level > 0 ? "The optimizing compiler" : "The JIT", ban->is_osr ? "the loops of " : "",
        method->name);
    const jit_compilation *failed = last_failure(method);
    const char *reason = failed && failed->failure ? failed->failure : ban->reason;
    report_add_detail(finding, "reason", report_text(reason));
    report_add_evidence(finding,
                        "It was made not compilable at %s: %s. It has %s bytes of bytecode.",
                        view_moment(view, ban->time), reason ? reason : "no reason is logged",
                        view_count(view, method->bytes));
    uint32_t losses = jit_churn_of(method).invalidations;
    if (losses)
        report_add_evidence(finding, "It had lost its optimized code %s.",
                            view_times(view, losses));
    report_add_advice(finding, "It stays in C1 code or the interpreter for good. Split it, so that "
                               "the hot part is small and plain.");
    jit_suggest_method(self, finding, method);
}

static void add_exclusions(jit_diagnosis *self, const GPtrArray *methods) {
    const jit_method *first = methods->pdata[0];
    report_finding *finding =
        jit_add_finding(self, (jit_subject){REPORT_WARNING, "excluded", first, methods->len},
                        "Compile commands keep %s from being optimized",
                        view_counted(self->view, methods->len, "hot method"));
    report_add_detail(finding, "count", report_count(methods->len));
    for (guint i = 0; i < MIN(methods->len, NAMES_SHOWN); i++)
        report_add_evidence(finding, "%s is excluded.", ((jit_method *)methods->pdata[i])->name);
    report_add_advice(finding, "Remove the `exclude` or `compileonly` of -XX:CompileCommand, or of "
                               "a directives file, unless it is meant.");
}

/* Returns the methods that are banned. What C1 refuses, C2 can still compile. */
static GHashTable *find_bans(jit_diagnosis *self) {
    const GPtrArray *bans = self->view->log->bans;
    GHashTable *banned = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) excluded = g_ptr_array_new();
    for (guint i = 0; i < bans->len; i++) {
        const jit_ban *ban = bans->pdata[i];
        bool is_by_c1 = ban->level > 0 && ban->level < JIT_TOP_LEVEL;
        /* JDK 7 bans some methods of its own as it starts. */
        bool never_ran = !ban->method->invocations && !ban->method->compilations;
        if (is_by_c1 || never_ran || !g_hash_table_add(banned, ban->method))
            continue;
        if (ban->reason && g_str_has_prefix(ban->reason, "excluded by"))
            g_ptr_array_add(excluded, ban->method);
        else
            add_ban(self, ban);
    }
    if (excluded->len)
        add_exclusions(self, excluded);
    return banned;
}

/* The JVM logs nothing about such a method. It shows only as a callee. */
static void add_huge(jit_diagnosis *self, const jit_method *method) {
    jit_view *view = self->view;
    report_finding *finding =
        jit_add_finding(self, (jit_subject){REPORT_WARNING, "not_compilable", method, 1},
                        "%s is hot, but too big to be compiled at all", method->name);
    report_add_detail(finding, "reason", report_text("huge method"));
    report_add_evidence(
        finding,
        "It has %s bytes of bytecode, and the limit is 8,000. It was interpreted at "
        "least %s.",
        view_count(view, method->bytes), view_times(view, method->invocations));
    report_add_advice(finding, "Split it, or try `-XX:-DontCompileHugeMethods`.");
}

typedef enum hindrance {
    NOT_STUCK,
    COMPILE_FAILED,
    STILL_QUEUED,
    HINDRANCE_LIMIT
} hindrance;

/* Why a method ends the run in profiling code when it should not. Gives its last request for C2. */
static hindrance why_stuck(const jit_log *log, const jit_method *method,
                           const jit_compilation **request) {
    const jit_compilation *running = NULL;
    unsigned failures = 0;
    *request = NULL;
    for (const jit_compilation *code = method->compilations; code; code = code->next) {
        if (code->kind != JIT_STANDARD)
            continue;
        if (code->installed != JIT_NEVER || code->outcome == JIT_SUCCEEDED) {
            running = code;
            *request = NULL;
            failures = 0;
        } else if (jit_is_optimizing(code)) {
            *request = code;
            failures += code->outcome == JIT_FAILED;
        }
    }
    if (!*request || !running || running->level < 2 || running->level > 3 ||
        running->fate != JIT_IN_USE)
        return NOT_STUCK;
    /* A full code cache has its own finding. */
    if (log->cache_full_count || jit_failed_for_room(*request))
        return NOT_STUCK;
    if ((*request)->outcome == JIT_FAILED)
        return failures >= MANY_FAILURES ? COMPILE_FAILED : NOT_STUCK;
    /* Without the tasks, there is no telling whether the request went stale. */
    bool is_waiting =
        (*request)->outcome == JIT_PENDING && (log->is_complete || log->side_files->len);
    return is_waiting && jit_span((*request)->queued, log->end) >= LONG_WAIT ? STILL_QUEUED
                                                                             : NOT_STUCK;
}

static const char *stuck_words(jit_view *view, const jit_method *method) {
    const jit_compilation *request;
    hindrance why = why_stuck(view->log, method, &request);
    g_assert(request);
    if (why == COMPILE_FAILED)
        return view_phrase(view, "failed to compile: %s",
                           request->failure ? request->failure : "no reason is logged");
    return view_phrase(view, "was queued at %s, and was still waiting at the end",
                       view_moment(view, request->queued));
}

/* One finding for all that are stuck for one reason, as they have one remedy. */
static void add_stuck(jit_diagnosis *self, hindrance why, const GPtrArray *methods) {
    jit_view *view = self->view;
    const jit_method *hottest = ((const jit_ranked *)methods->pdata[0])->item;
    report_finding *finding = jit_add_finding(
        self, (jit_subject){REPORT_WARNING, "stuck_in_tier3", hottest, methods->len},
        "%s %s stuck in C1's slow profiling code", hottest->name,
        methods->len == 1
            ? "is"
            : view_phrase(view, "and %s more are", view_count(view, methods->len - 1)));
    report_add_detail(finding, "count", report_count(methods->len));
    for (guint i = 0; i < MIN(methods->len, NAMES_SHOWN); i++) {
        const jit_method *method = ((const jit_ranked *)methods->pdata[i])->item;
        report_add_evidence(finding, "%s %s.", method->name, stuck_words(view, method));
    }
    report_add_advice(finding, "%s",
                      why == COMPILE_FAILED
                          ? "Split the method, or try a later JDK."
                          : "Make sure that C2 has processors, threads (`-XX:CICompilerCount`) and "
                            "room in the code cache.");
}

void jit_find_tier_trouble(jit_diagnosis *self) {
    const jit_log *log = self->view->log;
    find_disabled_optimizer(self);
    g_autoptr(GHashTable) banned = find_bans(self);
    GPtrArray *stuck[HINDRANCE_LIMIT] = {NULL, jit_ranking_new(), jit_ranking_new()};
    for (guint i = 0; i < log->methods->len; i++) {
        const jit_method *method = log->methods->pdata[i];
        const jit_compilation *request;
        hindrance why = why_stuck(log, method, &request);
        bool is_huge = method->bytes > HUGE_METHOD && !method->compilations &&
                       method->invocations >= JIT_HOT_CALLS;
        if ((!why && !is_huge) || g_hash_table_contains(banned, method) ||
            (self->only_watched && !method->is_watched))
            continue;
        if (why)
            jit_rank(stuck[why], method->invocations, method);
        else
            add_huge(self, method);
    }
    for (hindrance why = COMPILE_FAILED; why < HINDRANCE_LIMIT; why++) {
        if (jit_sort_heaviest(stuck[why])->len)
            add_stuck(self, why, stuck[why]);
        g_ptr_array_unref(stuck[why]);
    }
}
