#include "bisect/flags/report.h"

#include "bisect/flags/changes.h"
#include "process/words.h"
#include "report/shell.h"

#include <inttypes.h>

enum {
    MOST_GROUP_FINDINGS = 5, /* for compiles, and as many for links */
    MOST_NAMED_FILES = 3,
};

const char *const build_log_finding_kinds[] = {"compiler_differs",
                                               "flags_differ",
                                               "link_flags_differ",
                                               "files_differ",
                                               "no_common_files",
                                               "same_flags",
                                               NULL};

static const char *const kind_names[] = {
    [SETTING_COMPILER] = "compiler", [SETTING_CODE] = "code",   [SETTING_MACRO] = "macro",
    [SETTING_HEADERS] = "headers",   [SETTING_LINK] = "link",   [SETTING_DEBUG] = "debug",
    [SETTING_WARNING] = "warning",   [SETTING_OTHER] = "other",
};

/* Steps that differ alike: in all that matters, or in one flag of noise. */
typedef struct group {
    GArray *changes;
    guint start, end; /* those of them that the steps share */
    GPtrArray *pairs;
} group;

typedef struct grouping {
    GPtrArray *groups;
    GHashTable *by_changes;
} grouping;

typedef struct study {
    const build_log *good, *bad;
    const char *build, *test;
    log_pairs pairs;
    grouping compiles, links, noise;
    report *out;
    report_table *group_table;
} study;

static const flag_change *change_at(const GArray *changes, guint index) {
    return &g_array_index(changes, flag_change, index);
}

#define EACH_CHANGE(each, of)                                                                      \
    for (const flag_change *each = change_at((of)->changes, (of)->start);                          \
         each < change_at((of)->changes, (of)->end); each++)

static void free_group(void *data) {
    group *each = data;
    g_array_unref(each->changes);
    g_ptr_array_unref(each->pairs);
    g_free(each);
}

static grouping grouping_new(void) {
    return (grouping){g_ptr_array_new_with_free_func(free_group),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void grouping_clear(grouping *self) {
    g_ptr_array_unref(self->groups);
    g_hash_table_unref(self->by_changes);
}

/* The same for the same changes in any order. */
static char *signature_of(const group *some) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    EACH_CHANGE(each, some) {
        g_ptr_array_add(lines, g_strconcat(each->good ? each->good : "", "\t", each->bad, NULL));
    }
    g_ptr_array_sort(lines, compare_words);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

static void add_to_group(grouping *self, group wanted, const step_pair *pair) {
    g_autofree char *signature = signature_of(&wanted);
    group *found = g_hash_table_lookup(self->by_changes, signature);
    if (!found) {
        g_array_ref(wanted.changes);
        wanted.pairs = g_ptr_array_new();
        found = g_memdup2(&wanted, sizeof wanted);
        g_ptr_array_add(self->groups, found);
        g_hash_table_insert(self->by_changes, g_steal_pointer(&signature), found);
    }
    g_ptr_array_add(found->pairs, (void *)pair);
}

static int by_weight(const void *a, const void *b) {
    const group *first = *(const group *const *)a, *second = *(const group *const *)b;
    int kinds = (int)change_at(first->changes, first->start)->kind -
                (int)change_at(second->changes, second->start)->kind;
    return kinds ? kinds : (int)second->pairs->len - (int)first->pairs->len;
}

typedef struct tally {
    guint compared, differing;
} tally;

static tally compare_all(study *self, const GArray *pairs, grouping *into) {
    tally counts = {0};
    for (guint i = 0; i < pairs->len; i++) {
        const step_pair *pair = &g_array_index(pairs, step_pair, i);
        if (!pair->good || !pair->bad)
            continue;
        g_autoptr(GArray) changes = flag_changes_of(pair, self->pairs.roots);
        guint weighty = 0;
        while (weighty < changes->len && !flag_change_is_noise(change_at(changes, weighty)))
            weighty++;
        if (weighty)
            add_to_group(into, (group){changes, 0, weighty, NULL}, pair);
        for (guint j = weighty; j < changes->len && !pair->good->is_link; j++)
            add_to_group(&self->noise, (group){changes, j, j + 1, NULL}, pair);
        counts.compared++;
        counts.differing += weighty > 0;
    }
    g_ptr_array_sort(into->groups, by_weight);
    return counts;
}

/* ---- Wording ---- */

static const char *plural(guint count) {
    return count == 1 ? "" : "s";
}

/* "a.c, b.c, c.c and 7 more, in /src". `names` ends with NULL. */
static char *some_names(const GPtrArray *names) {
    const char *const *all = AS_WORDS(names->pdata);
    guint count = names->len - 1;
    size_t shared = count > 1 ? strlen(all[0]) : 0;
    for (guint i = 0; i < count; i++) {
        while (shared && (all[0][shared - 1] != '/' || strncmp(all[0], all[i], shared) != 0))
            shared--;
    }
    shared = shared > 1 ? shared : 0;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, MOST_NAMED_FILES); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", all[i] + shared);
    if (count > MOST_NAMED_FILES)
        g_string_append_printf(text, " and %u more", count - MOST_NAMED_FILES);
    if (shared)
        g_string_append_printf(text, ", in %.*s", (int)shared - 1, all[0]);
    return g_string_free(text, FALSE);
}

static report_value list_of(const GPtrArray *names) {
    return report_list(AS_WORDS(names->pdata));
}

/* As the bad build has them. */
static GPtrArray *files_of(const group *some) {
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < some->pairs->len; i++)
        g_ptr_array_add(names, ((const step_pair *)some->pairs->pdata[i])->bad->file);
    g_ptr_array_add(names, NULL);
    return names;
}

static char *headline_of(const group *some) {
    const flag_change *first = change_at(some->changes, some->start);
    g_autofree char *change =
        first->is_order ? g_strdup("with its flags in another order")
        : first->is_hidden && first->good && first->bad
            ? g_strdup_printf("with another value for %.*s", (int)strcspn(first->bad, "="),
                              first->bad)
        : first->good && first->bad
            ? g_strdup_printf("with %s in place of %s", first->bad, first->good)
        : first->bad ? g_strdup_printf("with %s", first->bad)
                     : g_strdup_printf("without %s", first->good);
    guint more = some->end - some->start - 1;
    return more ? g_strdup_printf("%s, and %u more difference%s", change, more, plural(more))
                : g_steal_pointer(&change);
}

static const report_column change_columns[] = {{"kind", "Kind", REPORT_TEXT},
                                               {"good", "Good", REPORT_TEXT},
                                               {"bad", "Bad", REPORT_TEXT},
                                               {"order", NULL, REPORT_FLAG},
                                               {0}};

static void add_changes(report *to, const char *title, const group *some) {
    report_table *table = report_add_table(to, "changes", title, change_columns);
    EACH_CHANGE(each, some) {
        REPORT_ROW(table, report_text(kind_names[each->kind]), report_text(each->good),
                   report_text(each->bad), report_flag(each->is_order));
    }
}

/* ---- What to try next ---- */

static void append_flag(GString *flags, const char *flag) {
    if (flag)
        g_string_append_printf(flags, "%s%s", flags->len ? " " : "", flag);
}

/* The search takes flags away from an optimization level, so both sides must name theirs. */
static void append_level(GString *flags, const log_step *step) {
    g_autoptr(settings) all = settings_of(step);
    const setting *level = settings_find(all, "-O");
    g_autofree char *word = level ? shell_word(level->words[0]) : NULL;
    append_flag(flags, word);
}

static void advise_bisecting(const study *self, report_finding *finding, const group *some) {
    const step_pair *pair = some->pairs->pdata[0];
    g_autoptr(GString) good = g_string_new(NULL);
    g_autoptr(GString) bad = g_string_new(NULL);
    append_level(good, pair->good);
    append_level(bad, pair->bad);
    bool has_hidden = false, has_two_compilers = false, has_more = false;
    EACH_CHANGE(each, some) {
        has_hidden |= each->is_hidden;
        has_more |= !each->is_hidden;
        has_two_compilers |= each->kind == SETTING_COMPILER;
        bool is_level = each->bad && g_str_has_prefix(each->bad, "-O");
        if (!each->is_hidden && each->kind != SETTING_COMPILER && !is_level) {
            append_flag(good, each->good);
            append_flag(bad, each->bad);
        }
    }
    g_autoptr(GString) command = g_string_new("inquest bisect build");
    bool is_cxx = pair->bad->command->is_cxx_driver;
    const char *const parts[][2] = {
        {is_cxx ? " --cxx " : " --cc ", pair->bad->command->compiler},
        {is_cxx ? " --good-cxx " : " --good-cc ",
         has_two_compilers ? pair->good->command->compiler : NULL},
        {" --good=", good->str},
        {" --bad=", bad->str},
        {" --build ", self->build},
        {" --test ", self->test},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *word = parts[i][1] ? shell_word(parts[i][1]) : NULL;
        if (word)
            g_string_append(g_string_append(command, parts[i][0]), word);
    }
    if (has_hidden)
        report_add_advice(finding, "A value that looks secret is hidden: compare it in the logs.");
    if (!has_more)
        return;
    report_add_advice(finding, "Find the file and the function, with a build that uses $CC and "
                               "adds none of these flags itself:");
    report_add_command(finding, "%s", command->str);
    report_add_detail(finding, "command", report_text(command->str));
}

/* ---- Findings ---- */

static void add_group_finding(const study *self, const group *some, const GPtrArray *files) {
    const step_pair *pair = some->pairs->pdata[0];
    bool is_link = pair->bad->is_link;
    bool is_compiler = change_at(some->changes, 0)->kind == SETTING_COMPILER;
    g_autofree char *headline = headline_of(some);
    g_autofree char *names = some_names(files);
    report_finding *finding =
        report_add_finding(self->out, REPORT_WARNING,
                           is_link       ? "link_flags_differ"
                           : is_compiler ? "compiler_differs"
                                         : "flags_differ",
                           "The bad build %s %u file%s %s", is_link ? "links" : "compiles",
                           some->pairs->len, plural(some->pairs->len), headline);
    report_add_evidence(finding, "%s", names);
    report_add_evidence(finding, "Compare %s:%" PRIu64 " with %s:%" PRIu64, self->good->name,
                        pair->good->line, self->bad->name, pair->bad->line);
    report_add_detail(finding, "files", list_of(files));
    add_changes(report_under_finding(finding), "", some);
    if (!is_link)
        advise_bisecting(self, finding, some);
    else if (self->compiles.groups->len == 0)
        report_add_advice(finding, "Link the good build's objects with the bad build's command.");
}

static void add_groups(study *self, const grouping *all, report_table *rest) {
    for (guint i = 0; i < all->groups->len; i++) {
        const group *some = all->groups->pdata[i];
        g_autoptr(GPtrArray) files = files_of(some);
        REPORT_ROW(self->group_table, report_text(all == &self->links ? "link" : "compile"),
                   list_of(files));
        add_changes(report_under_row(self->group_table), NULL, some);
        g_autofree char *headline = headline_of(some);
        if (i < MOST_GROUP_FINDINGS)
            add_group_finding(self, some, files);
        else
            REPORT_ROW(rest, report_count(some->pairs->len), report_name(files->pdata[0]),
                       report_text(headline));
    }
}

static bool add_version_finding(const study *self) {
    const char *good = self->good->compiler_version, *bad = self->bad->compiler_version;
    if (!good || !bad || g_str_equal(good, bad))
        return false;
    report_finding *finding =
        report_add_finding(self->out, REPORT_WARNING, "compiler_differs",
                           "The bad build's log names %s, and the good one's %s", bad, good);
    report_add_advice(finding,
                      "Search between them with `inquest bisect build --good-cc CC --bad-cc CC`.");
    return true;
}

/* Returns how many steps only one build has. */
static guint add_lone_files(const study *self, const GArray *pairs, bool are_good, const char *key,
                            const char *verb) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < pairs->len; i++) {
        const step_pair *pair = &g_array_index(pairs, step_pair, i);
        if (!(are_good ? pair->bad : pair->good))
            g_ptr_array_add(names, are_good ? pair->good->file : pair->bad->file);
    }
    guint count = names->len;
    g_ptr_array_add(names, NULL);
    report_add_fact(self->out, key, NULL, list_of(names));
    if (count == 0)
        return 0;
    g_autofree char *some = some_names(names);
    report_finding *finding = report_add_finding(
        self->out, REPORT_WARNING, "files_differ", "%u %s%s only in the %s build", count, verb,
        count == 1 ? " is" : "s are", are_good ? "good" : "bad");
    report_add_evidence(finding, "%s", some);
    report_add_detail(finding, "files", list_of(names));
    report_add_advice(finding, "If %s is of a build that was partly up to date, use `make -nB`.",
                      (are_good ? self->bad : self->good)->name);
    return count;
}

static void add_noise(const study *self) {
    static const report_column columns[] = {{"kind", "Kind", REPORT_TEXT},
                                            {"good", "Good", REPORT_TEXT},
                                            {"bad", "Bad", REPORT_TEXT},
                                            {"file_count", "Files", REPORT_COUNT},
                                            {0}};
    report_table *table =
        report_add_table(self->out, "noise", "Differences that leave the code as it is", columns);
    g_ptr_array_sort(self->noise.groups, by_weight);
    for (guint i = 0; i < self->noise.groups->len; i++) {
        const group *some = self->noise.groups->pdata[i];
        const flag_change *change = change_at(some->changes, some->start);
        REPORT_ROW(table, report_text(kind_names[change->kind]), report_text(change->good),
                   report_text(change->bad), report_count(some->pairs->len));
    }
}

static void add_notes(report *out, const build_log *log, const build_log *other) {
    if (log->links->len == 0 && other->links->len)
        report_add_note(out, "%s has no link commands, so links are not compared.", log->name);
    if (log->open_quote_line)
        report_add_note(out,
                        "%s:%" PRIu64 " has a quote that is not closed. Such commands are left "
                        "out.",
                        log->name, log->open_quote_line);
    if (log->has_unread_responses)
        report_add_note(out,
                        "%s names response files (@FILE) that were not found. The flags in "
                        "them are not compared.",
                        log->name);
    if (log->has_read_responses)
        report_add_note(out,
                        "The response files of %s were read as they are now. A later build "
                        "may have rewritten them.",
                        log->name);
}

static void add_no_cause(const study *self, guint compared) {
    report_finding *finding =
        report_add_finding(self->out, REPORT_INFO, "same_flags",
                           "No flag that changes code differs in the %u file%s of both builds",
                           compared, plural(compared));
    report_add_advice(finding, "One name may stand for two compilers, and headers, libraries and "
                               "sources may differ. See which functions did change:");
    report_add_command(finding, "inquest asmdiff GOOD-BINARY BAD-BINARY");
}

static void add_findings(study *self, tally compiles) {
    static const report_column group_columns[] = {
        {"step", NULL, REPORT_TEXT}, {"files", NULL, REPORT_LIST}, {0}};
    static const report_column rest_columns[] = {{NULL, "Files", REPORT_COUNT},
                                                 {NULL, "Such as", REPORT_NAME},
                                                 {NULL, "In the bad build", REPORT_TEXT},
                                                 {0}};
    self->group_table = report_add_table(self->out, "groups", NULL, group_columns);
    report_table *rest = report_add_table(self->out, NULL, "More groups", rest_columns);
    if (compiles.compared == 0 && self->good->compiles->len + self->bad->compiles->len)
        report_add_finding(self->out, REPORT_WARNING, "no_common_files",
                           "The builds have no source file in common");
    bool has_two_versions = add_version_finding(self);
    add_groups(self, &self->compiles, rest);
    add_groups(self, &self->links, rest);
    if (!self->good->links->len || !self->bad->links->len)
        g_array_set_size(self->pairs.links, 0);
    guint lone = add_lone_files(self, self->pairs.compiles, true, "only_good", "compiled file");
    lone += add_lone_files(self, self->pairs.compiles, false, "only_bad", "compiled file");
    lone += add_lone_files(self, self->pairs.links, true, "links_only_good", "linked file");
    lone += add_lone_files(self, self->pairs.links, false, "links_only_bad", "linked file");
    if (compiles.compared && !compiles.differing && !self->links.groups->len && !has_two_versions &&
        !lone)
        add_no_cause(self, compiles.compared);
}

report *build_logs_report(build_log *good, build_log *bad, const char *build, const char *test) {
    build_logs_agree_on_libtool(good, bad);
    study self = {good,
                  bad,
                  build,
                  test,
                  log_pairs_of(good, bad),
                  grouping_new(),
                  grouping_new(),
                  grouping_new(),
                  .out = report_new("Flags of %s (good) and %s (bad)", good->name, bad->name)};
    tally compiles = compare_all(&self, self.pairs.compiles, &self.compiles);
    tally links = compare_all(&self, self.pairs.links, &self.links);
    report_add_fact(self.out, "compared", "Files in both", report_count(compiles.compared));
    report_add_fact(self.out, "differing", "Compiled differently",
                    report_count(compiles.differing));
    report_add_fact(self.out, "links_compared", links.compared ? "Links in both" : NULL,
                    report_count(links.compared));
    report_add_fact(self.out, "links_differing", links.compared ? "Linked differently" : NULL,
                    report_count(links.differing));
    add_findings(&self, compiles);
    add_noise(&self);
    add_notes(self.out, good, bad);
    add_notes(self.out, bad, good);
    grouping_clear(&self.compiles);
    grouping_clear(&self.links);
    grouping_clear(&self.noise);
    log_pairs_clear(&self.pairs);
    return self.out;
}
