#include "bisect/jvm/search.h"
#include "process/words.h"
#include "report/shell.h"

/* The names of those in these groups that came to this verdict. */
static GStrv names_with(const vm_results *results, vm_group first, vm_group last,
                        bisect_verdict verdict) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i < results->experiments->len; i++) {
        const vm_result *each = RESULT(results->experiments, i);
        if (each->group >= first && each->group <= last && each->outcome.verdict == verdict)
            g_strv_builder_add(names, each->tried.name);
    }
    return g_strv_builder_end(names);
}

static GStrv dotted(char **methods) {
    GStrv names = methods ? g_strdupv(methods) : g_new0(char *, 1);
    for (char **name = names; *name; name++) {
        char *colons = strstr(*name, "::");
        *colons = '.';
        memmove(colons + 1, colons + 2, strlen(colons + 1));
    }
    return names;
}

static char *quoted_options(const char *options) {
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    return shell_line(AS_WORDS(words));
}

static void cite(report_finding *finding, const char *start, char **names) {
    g_autofree char *list = enumerate_words(AS_WORDS(names), G_MAXUINT);
    if (*names)
        report_add_evidence(finding, "%s %s.", start, list);
}

static report_finding *report_compiler(const vm_results *results, char **methods, char **inlined,
                                       report *out) {
    g_autofree char *list = enumerate_words(AS_WORDS(methods), G_MAXUINT);
    report_finding *finding =
        report_add_finding(out, REPORT_ERROR, "needs_jit", "The failure needs %s%s%s",
                           results->compiler, *methods ? " to compile " : "", list);
    if (results->culprits.compiled && *results->culprits.compiled)
        report_add_evidence(finding, "It fails when nothing else is compiled.");
    cite(finding, "It passes when this is not inlined:", inlined);
    return finding;
}

static report_finding *report_collector(const vm_survey *jvm, const vm_results *results,
                                        char **passing, report *out) {
    g_auto(GStrv) failing = names_with(results, VM_COLLECTORS, VM_COLLECTORS, BISECT_FAILS);
    report_finding *finding =
        report_add_finding(out, REPORT_ERROR, "needs_collector",
                           *failing ? "The failure depends on the collector, which is %s"
                                    : "The failure needs the %s collector",
                           vm_collector_of(jvm));
    cite(finding, "It passes with", passing);
    cite(finding, "It fails with", failing);
    return finding;
}

static void report_nothing(const vm_results *results, report *out) {
    report_finding *finding = report_add_finding(out, REPORT_WARNING, "needs_no_part",
                                                 "No option of the JVM cures the failure");
    g_auto(GStrv) failing = names_with(results, VM_INTERPRETER, VM_PARTS, BISECT_FAILS);
    g_auto(GStrv) passing = names_with(results, VM_INTERPRETER, VM_USERS_OPTIONS, BISECT_PASSES);
    report_add_evidence(finding, "It fails in %u of the %u settings below%s.",
                        g_strv_length(failing), results->experiments->len,
                        *passing ? ", and those that passed failed when they were tried again"
                                 : "");
    report_add_advice(finding,
                      "Look at the program, its libraries and its native code first. `-Xcheck:jni` "
                      "checks the last, and `inquest bisect commits` finds when it began.");
    if (results->uses_variable)
        report_add_advice(finding, "If the test compares standard error, let it ignore the line "
                                   "`Picked up _JAVA_OPTIONS`, which each of these runs printed.");
}

static void advise_workarounds(const vm_results *results, report_finding *finding) {
    for (guint i = 0; i < results->workarounds->len; i++) {
        const vm_result *each = RESULT(results->workarounds, i);
        g_autofree char *options = quoted_options(each->tried.options);
        if (each->group == VM_USERS_OPTIONS)
            report_add_advice(finding, "Workaround, confirmed by %u more runs: leave out `%s`.",
                              each->outcome.evidence->passes, each->tried.name);
        else
            report_add_advice(finding, "%s, confirmed by %u more runs: `%s`",
                              i ? "Or" : "Workaround", each->outcome.evidence->passes, options);
    }
}

/* That a failure needs a part does not put the bug there. */
static void advise_on_blame(const vm_results *results, const char *kind, report_finding *finding) {
    if (strstr(RESULT(results->workarounds, 0)->tried.options, "OmitStackTraceInFastThrow"))
        report_add_evidence(finding,
                            "This is no bug of the JVM's: C2 may throw a frequent exception "
                            "without its stack or message.");
    else if (results->compiler)
        report_add_advice(
            finding, "Before you blame the JIT, look in that code for a data race, Unsafe, or an "
                     "object that dies early. Else try the JDK's latest update, and report it.");
    else if (g_str_equal(kind, "collector"))
        report_add_advice(
            finding, "Native code or Unsafe that damages the heap can look like this too. `inquest "
                     "record --verify` and `inquest verify` find the damaged object.");
}

/* Returns what sort of part it is, for scripts. */
static const char *report_part(const vm_survey *jvm, const vm_results *results, char **methods,
                               char **inlined, report *out) {
    if (!results->workarounds->len) {
        report_nothing(results, out);
        return NULL;
    }
    g_auto(GStrv) collectors = names_with(results, VM_COLLECTORS, VM_COLLECTORS, BISECT_PASSES);
    g_auto(GStrv) parts = names_with(results, VM_PARTS, VM_USERS_OPTIONS, BISECT_PASSES);
    const vm_result *best = RESULT(results->workarounds, 0);
    /* ZGC, say, cures whatever needs compressed references. */
    bool is_collectors =
        *collectors && (best->group == VM_COLLECTORS || best->group == VM_COLLECTOR_FEATURES);
    const char *kind = results->compiler                 ? "jit"
                       : is_collectors                   ? "collector"
                       : best->group == VM_USERS_OPTIONS ? "option"
                                                         : "runtime";
    report_finding *finding = results->compiler ? report_compiler(results, methods, inlined, out)
                              : is_collectors
                                  ? report_collector(jvm, results, collectors, out)
                                  : report_add_finding(out, REPORT_ERROR, "needs_part",
                                                       "The failure needs %s", best->tried.name);
    for (char **part = parts; *part; part++)
        report_add_evidence(finding, "It passes without %s.", *part);
    if (!is_collectors)
        cite(finding, "It passes with another collector:", collectors);
    advise_workarounds(results, finding);
    advise_on_blame(results, kind, finding);
    return kind;
}

static void list_experiments(const vm_results *results, report *out) {
    static const report_column columns[] = {
        {"verdict", "Verdict", REPORT_TEXT}, {NULL, "Failed", REPORT_TEXT},
        {"setting", "Setting", REPORT_TEXT}, {NULL, "Options", REPORT_TEXT},
        {"options", NULL, REPORT_LIST},      {"failures", NULL, REPORT_COUNT},
        {"passes", NULL, REPORT_COUNT},      {0}};
    report_table *table = report_add_table(out, "experiments", "Experiments", columns);
    report_add_hints(table, REPORT_WHOLE);
    for (bisect_verdict verdict = BISECT_PASSES; verdict <= BISECT_SKIPPED; verdict++) {
        for (guint i = 0; i < results->experiments->len; i++) {
            const vm_result *each = RESULT(results->experiments, i);
            const bisect_evidence *runs = each->outcome.evidence;
            if (each->outcome.verdict != verdict)
                continue;
            g_autofree char *failed =
                g_strdup_printf("%u of %u", runs->failures, runs->failures + runs->passes);
            g_autofree char *setting = g_strconcat(
                each->group == VM_COLLECTORS ? "with " : "without ", each->tried.name, NULL);
            g_auto(GStrv) options = g_strsplit(each->tried.options, " ", -1);
            g_autoptr(GString) brief = g_string_new(each->tried.options);
            g_string_replace(brief, "-XX:+UnlockDiagnosticVMOptions ", "", 0);
            g_string_replace(brief, "-XX:+UnlockExperimentalVMOptions ", "", 0);
            REPORT_ROW(table, report_text(bisect_verdict_name(verdict)),
                       report_text(verdict == BISECT_SKIPPED ? NULL : failed), report_text(setting),
                       report_text(brief->str), report_list(AS_WORDS(options)),
                       report_count(runs->failures), report_count(runs->passes));
        }
    }
}

static void list_workarounds(const vm_results *results, report *out) {
    static const report_column columns[] = {
        {"options", NULL, REPORT_LIST}, {"passes", NULL, REPORT_COUNT}, {0}};
    report_table *table = report_add_table(out, "workarounds", NULL, columns);
    for (guint i = 0; i < results->workarounds->len; i++) {
        const vm_result *each = RESULT(results->workarounds, i);
        g_auto(GStrv) options = g_strsplit(each->tried.options, " ", -1);
        REPORT_ROW(table, report_list(AS_WORDS(options)),
                   report_count(each->outcome.evidence->passes));
    }
}

void vm_report(const vm_survey *jvm, const vm_results *results, bool is_flaky, report *out) {
    const vm_culprits *culprits = &results->culprits;
    g_auto(GStrv) methods =
        dotted(culprits->compiled && *culprits->compiled ? culprits->compiled : culprits->excluded);
    g_auto(GStrv) inlined = dotted(culprits->inlined);
    const char *kind = report_part(jvm, results, methods, inlined, out);
    report_add_fact(out, "java_version", "JDK", report_text(jvm->version));
    report_add_fact(out, "collector", "Collector", report_text(vm_collector_of(jvm)));
    report_add_fact(out, "needs", NULL, report_text(kind));
    report_add_fact(
        out, "compiler", NULL,
        report_text(g_strcmp0(results->compiler, "the JIT") == 0 ? "any" : results->compiler));
    report_add_fact(out, "methods", NULL, report_list(AS_WORDS(methods)));
    report_add_fact(out, "inlined", NULL, report_list(AS_WORDS(inlined)));
    list_workarounds(results, out);
    list_experiments(results, out);
    if (is_flaky && kind)
        report_add_note(
            out, "The failure comes and goes. An option that only changes the timing can make a "
                 "race rarer without curing it: `inquest stress --against` tells the two apart.");
}
