#include "crash/triage/triage.h"

#include "crash/phase.h"
#include "crash/triage/patterns.h"

#include <inttypes.h>

enum {
    MOST_EXPLAINED = 5, /* groups. The table has the others, and logs[] every verdict */
    QUOTE_WIDTH = 88,
};

static void add_quotes(const verdict *said, report_finding *finding) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (EACH_ITEM(crash_line, each, said->quotes)) {
        g_autofree char *text = g_utf8_make_valid(each->text, -1);
        g_autofree char *start =
            g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), QUOTE_WIDTH));
        g_string_append_printf(lines, "%5" PRIu64 "  %s%s\n", each->number, start,
                               strlen(start) < strlen(text) ? "…" : "");
    }
    if (lines->len)
        report_add_listing(report_under_finding(finding), "lines", "From the log", lines->str);
}

static void add_blame(const verdict *said, report_finding *finding) {
    report_add_evidence(finding, "Likeliest to blame: %s%s%s%s. Confidence: %s.",
                        verdict_blame_words(said->blame), said->suspect ? " (" : "",
                        said->suspect ? said->suspect : "", said->suspect ? ")" : "",
                        verdict_confidence_name(said->confidence));
    report_add_detail(finding, "blame", report_text(verdict_blame_name(said->blame)));
    report_add_detail(finding, "suspect", report_text(said->suspect));
    report_add_detail(finding, "confidence",
                      report_text(verdict_confidence_name(said->confidence)));
}

static void add_reasons(const verdict *said, const char *source, report_finding *finding) {
    if (said->doubt)
        report_add_evidence(finding, "The %s cannot decide: %s", source, said->doubt);
    for (guint i = 0; i < said->evidence->len; i++)
        report_add_evidence(finding, "%s", (const char *)said->evidence->pdata[i]);
    for (guint i = 0; i < said->advice->len; i++)
        report_add_advice(finding, "%s", (const char *)said->advice->pdata[i]);
    for (guint i = 0; i < said->commands->len; i++)
        report_add_command(finding, "%s", (const char *)said->commands->pdata[i]);
}

/* The one whose log says most. */
static const crash_case *spokesman_of(const crash_group *group) {
    const crash_case *best = group->cases->pdata[0];
    for (guint i = 1; i < group->cases->len; i++) {
        const crash_case *each = group->cases->pdata[i];
        if (each->verdict->confidence * 2 + !each->is_truncated >
            best->verdict->confidence * 2 + !best->is_truncated)
            best = each;
    }
    return best;
}

static const verdict *verdict_of(const crash_group *group) {
    return group->joint ? group->joint : spokesman_of(group)->verdict;
}

static GPtrArray *names_of(const crash_group *group) {
    GPtrArray *names = g_ptr_array_new_null_terminated(group->cases->len, NULL, TRUE);
    for (guint i = 0; i < group->cases->len; i++)
        g_ptr_array_add(names, (void *)crash_case_name(group->cases->pdata[i]));
    return names;
}

static void add_group_finding(const crash_group *group, bool names_file, bool explains, bool quotes,
                              report *out) {
    const verdict *said = verdict_of(group);
    guint count = group->cases->len;
    g_autofree char *times =
        count > 1 && !group->joint ? g_strdup_printf(" (%u crashes)", count) : g_strdup("");
    report_finding *finding = report_add_finding(out, REPORT_ERROR, verdict_kind_name(said->kind),
                                                 "%s%s", said->title, times);
    g_autoptr(GPtrArray) names = names_of(group);
    report_add_detail(finding, "crashes", report_count(count));
    report_add_detail(finding, "files", report_list((const char *const *)names->pdata));
    add_blame(said, finding);
    if (names_file && !group->joint)
        report_add_evidence(finding, "%s %s.", count > 1 ? "As in" : "In",
                            crash_case_name(spokesman_of(group)));
    if (explains)
        add_reasons(said, group->joint ? "logs" : "log", finding);
    if (quotes)
        add_quotes(said, finding);
}

/* Each kind of verdict gets a finding, however rare, so that --fail-on sees it. */
static void add_group_findings(const GPtrArray *groups, bool is_one_log, report *out) {
    bool has_finding[VERDICT_unknown + 1] = {false};
    for (guint i = 0; i < groups->len; i++) {
        const crash_group *group = groups->pdata[i];
        bool explains = i < MOST_EXPLAINED || group->joint;
        bool *is_shown = &has_finding[verdict_of(group)->kind];
        if (explains || !*is_shown)
            add_group_finding(group, !is_one_log, explains, groups->len == 1, out);
        *is_shown = true;
    }
}

static void add_groups_table(const GPtrArray *groups, report *out) {
    static const report_column columns[] = {
        {"crashes", "Crashes", REPORT_COUNT}, {"kind", "Kind", REPORT_TEXT},
        {NULL, "Where", REPORT_TEXT},         {"blame", "Blame", REPORT_TEXT},
        {NULL, "Example", REPORT_NAME},       {"signature", NULL, REPORT_TEXT},
        {"title", NULL, REPORT_TEXT},         {"sites", NULL, REPORT_COUNT},
        {"files", NULL, REPORT_LIST},         {0}};
    report_table *table =
        report_add_table(out, "groups", groups->len > 1 ? "Crashes by signature" : NULL, columns);
    for (guint i = 0; i < groups->len; i++) {
        const crash_group *group = groups->pdata[i];
        const crash_case *example = spokesman_of(group);
        const verdict *said = verdict_of(group);
        g_autoptr(GPtrArray) names = names_of(group);
        REPORT_ROW(table, report_count(group->cases->len),
                   report_text(verdict_kind_name(said->kind)),
                   report_text(group->joint ? "several places" : example->site),
                   report_text(verdict_blame_name(said->blame)),
                   report_name(crash_base_name(crash_case_name(example))),
                   report_text(group->joint ? NULL : example->signature), report_text(said->title),
                   report_count(crash_count_sites(group->cases)),
                   report_list((const char *const *)names->pdata));
    }
}

static bool all_share(const GArray *traits, guint faults, const char *kind) {
    for (EACH_ITEM(crash_trait, each, traits)) {
        if (each->crashes == faults && crash_is(each->kind, kind))
            return true;
    }
    return false;
}

static void add_common_ground(const GArray *traits, guint faults, report *out) {
    report_finding *finding = NULL;
    for (EACH_ITEM(crash_trait, each, traits)) {
        if (each->crashes * 3 < faults * 2 || (!finding && crash_is(each->kind, "collector")))
            continue;
        if (!finding)
            finding = report_add_finding(out, REPORT_WARNING, "common_ground",
                                         "Crashes at different places have something in common");
        g_autofree char *words = crash_trait_words(each);
        report_add_evidence(finding, "%u of %u, at %u places, %s.", each->crashes, faults,
                            each->sites, words);
    }
    if (!finding)
        return;
    bool has_one_cpu = all_share(traits, faults, "cpu"),
         has_one_jdk = all_share(traits, faults, "jdk");
    if (all_share(traits, faults, "library"))
        report_add_advice(finding,
                          "Run without the library: it can damage any part of the process.");
    else if (has_one_cpu && !has_one_jdk)
        report_add_advice(finding, "The JDK changed and the processor did not: test the machine's "
                                   "memory, update its microcode, or move to another.");
    else if (has_one_jdk && !has_one_cpu)
        report_add_advice(finding, "The processor changed and the JDK did not: try another build.");
    report_add_advice(finding, "What they share counts only if the JVMs that do not crash differ.");
}

static void add_traits(const GPtrArray *crashes, bool is_explained, report *out) {
    static const report_column columns[] = {{"crashes", "Crashes", REPORT_COUNT},
                                            {"sites", "Places", REPORT_COUNT},
                                            {"trait", "Trait", REPORT_TEXT},
                                            {"value", "Value", REPORT_TEXT},
                                            {0}};
    guint faults;
    g_autoptr(GArray) traits = crash_traits_of(crashes, &faults);
    report_table *table = report_add_table(
        out, "shared", is_explained ? NULL : "What crashes at different places share", columns);
    for (EACH_ITEM(crash_trait, each, traits)) {
        REPORT_ROW(table, report_count(each->crashes), report_count(each->sites),
                   report_text(each->kind), report_text(each->value));
    }
    if (!is_explained)
        add_common_ground(traits, faults, out);
}

/* Joins those of the texts that are there. */
static void add_phrase(report *out, const char *label, const char *const *parts, size_t count) {
    g_autoptr(GString) phrase = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (parts[i])
            g_string_append_printf(phrase, "%s%s", phrase->len ? ", " : "", parts[i]);
    }
    if (phrase->len)
        report_add_fact(out, NULL, label, report_text(phrase->str));
}

#define ADD_PHRASE(out, label, ...)                                                                \
    add_phrase(out, label, (const char *[]){__VA_ARGS__},                                          \
               sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static void add_circumstances(const crash_case *only, report *out) {
    g_autofree char *duration = report_format(report_nanos(only->uptime.value));
    g_autofree char *uptime = g_strconcat("after ", duration, NULL);
    ADD_PHRASE(out, "Error", only->signal, only->signal_code, only->source);
    ADD_PHRASE(out, "Thread", only->thread_name ? only->thread_name : only->thread_type);
    ADD_PHRASE(out, "JVM", only->jdk_version, only->gc, only->os, only->arch);
    ADD_PHRASE(out, "When", only->time, only->uptime.value ? uptime : NULL);
    const GPtrArray *remarks = only->verdict->remarks;
    for (guint i = 0; i < remarks->len; i++)
        report_add_note(out, "%s", (const char *)remarks->pdata[i]);
}

void crash_triage(GPtrArray *cases, report *out) {
    crash_mark_copies(cases);
    g_autoptr(GPtrArray) crashes = g_ptr_array_new();
    for (guint i = 0; i < cases->len; i++) {
        crash_case *each = cases->pdata[i];
        each->index = i;
        if (!each->original)
            g_ptr_array_add(crashes, each);
    }
    g_autoptr(GPtrArray) groups = crash_groups_of(crashes);
    guint copies = cases->len - crashes->len;
    report_add_fact(out, "crashes", cases->len > 1 ? "Crashes" : NULL, report_count(crashes->len));
    report_add_fact(out, "duplicates", copies ? "Duplicates" : NULL, report_count(copies));
    report_add_fact(out, NULL, groups->len > 1 ? "Signatures" : NULL, report_count(groups->len));
    if (crashes->len == 1)
        add_circumstances(crashes->pdata[0], out);
    else if (crashes->len > 1)
        report_add_note(out, "Name one file for its whole verdict. --json has every log's.");
    add_group_findings(groups, cases->len == 1, out);
    add_groups_table(groups, out);
    add_traits(crashes, groups->len == 1, out);
    crash_add_logs_table(cases, out);
}
