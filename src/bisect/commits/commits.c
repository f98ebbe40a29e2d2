#include "bisect/commits/commits.h"
#include "bisect/commits/git.h"
#include "bisect/commits/range.h"

/* A range, each commit of which is merged with `partner`, if there is one. */
typedef struct stretch {
    const commit_search *owner;
    commit_range range;
    const char *partner;
} stretch;

static void describe_point(unsigned point, bisect_trial *trial, void *context) {
    const stretch *self = context;
    workshop_describe(self->owner->workshop, self->range.commits->pdata[point],
                      point ? self->partner : NULL, trial);
}

static bool read_stretch(stretch *self, const char *origin, const char *excluded,
                         const char *newest) {
    GError *error = NULL;
    if (!commit_range_read(&self->range, origin, excluded, newest, self->owner->first_parent_only,
                           &error))
        bisect_stop(self->owner->search, error);
    return !error;
}

/* Hashes, latest first. Empty if it has found none. */
static GStrv find_suspects(stretch *self, double *probability) {
    bisect_history history = commit_range_history(&self->range);
    history.describe = describe_point;
    history.context = self;
    bisect_boundary found = bisect_find_boundary(self->owner->search, &history);
    g_autoptr(GArray) points = found.suspects;
    g_autoptr(GStrvBuilder) suspects = g_strv_builder_new();
    for (guint i = 0; points && i < points->len; i++)
        g_strv_builder_add(suspects,
                           self->range.commits->pdata[g_array_index(points, unsigned, i)]);
    *probability = found.probability;
    return g_strv_builder_end(suspects);
}

static bisect_verdict judge(const commit_search *self, const char *commit, const char *merged) {
    g_auto(bisect_trial) trial = {0};
    workshop_describe(self->workshop, commit, merged, &trial);
    return bisect_judge(self->search, &trial);
}

static void describe_end(const commit_search *self, const char *commit, const char *name,
                         bisect_trial *trial) {
    workshop_describe(self->workshop, commit, NULL, trial);
    g_autofree char *hash = trial->label;
    trial->label =
        g_str_has_prefix(commit, name) ? g_strdup(hash) : g_strdup_printf("%s (%s)", name, hash);
}

static char *runs_of(const commit_search *self, const char *commit) {
    return bisect_evidence_text(bisect_evidence_of(self->search, commit));
}

/* The first commit that `newest` adds to `partner` and that fails when merged with it. Or NULL. */
static char *first_to_clash(const commit_search *self, const char *partner, const char *newest) {
    stretch side = {self, .partner = partner};
    double probability = 0;
    g_auto(GStrv) suspects =
        read_stretch(&side, partner, partner, newest) && side.range.commits->len > 1
            ? find_suspects(&side, &probability)
            : NULL;
    commit_range_clear(&side.range);
    return suspects && g_strv_length(suspects) == 1 && !g_str_equal(*suspects, partner)
               ? g_strdup(*suspects)
               : NULL;
}

/* Merges again, with less and less of each side. */
static void explain_merge(const commit_search *self, char **parents, report_finding *finding) {
    bisect_verdict again = judge(self, parents[0], parents[1]);
    if (again != BISECT_FAILS) {
        report_add_evidence(
            finding,
            again == BISECT_PASSES
                ? "Merged afresh, they pass: the fault is in what the merge itself changed."
                : "They do not merge and build unaided, so look at how the merge was resolved.");
        return;
    }
    g_autofree char *theirs = first_to_clash(self, parents[0], parents[1]);
    g_autofree char *ours = theirs ? first_to_clash(self, theirs, parents[0]) : NULL;
    g_autofree char *their_title = theirs ? commit_format(theirs, "%h \"%s\"") : NULL;
    g_autofree char *our_title = ours ? commit_format(ours, "%h \"%s\"") : NULL;
    if (theirs)
        report_add_evidence(finding, "It takes two changes together: %s, and %s.", their_title,
                            ours ? our_title : "one on the other side");
    report_add_detail(finding, "together", report_list(WORD_LIST(theirs, ours)));
}

static void cite_submodules(const char *parent, const char *commit, report_finding *finding) {
    g_auto(GStrv) changes =
        git_list(NULL, NULL, WORD_LIST("diff-tree", "-r", "-z", parent, commit));
    for (char **change = changes; change[0] && change[1]; change += 2) {
        g_auto(GStrv) fields = g_strsplit(change[0], " ", -1);
        if (g_str_has_prefix(change[0], ":160000 160000 "))
            report_add_evidence(finding, "It moves the submodule %s from %.10s to %.10s.",
                                change[1], fields[2], fields[3]);
    }
}

static void report_older(const commit_search *self, const char *commit, const char *role) {
    g_autofree char *title = commit_format(commit, "%h \"%s\"");
    g_autofree char *runs = runs_of(self, commit);
    report_finding *finding = report_add_finding(self->out, REPORT_ERROR, "older_failure",
                                                 "The failure is older than this range");
    report_add_evidence(finding, "%s, %s, %s.", title, role, runs);
    report_add_evidence(finding,
                        "So it was cured on the way to %s, and the other branch lacks the cure.",
                        self->good_name);
    report_add_advice(finding, "Search again from an older good commit up to %.10s.", commit);
}

/* The search has taken a parent outside the range on trust. */
static bool parents_pass(const commit_search *self, const commit_range *range, char **parents) {
    for (char **parent = parents; *parent; parent++) {
        if (!g_ptr_array_find_with_equal_func(range->commits, *parent, g_str_equal, NULL) &&
            judge(self, *parent, NULL) == BISECT_FAILS) {
            report_older(self, *parent, "where a merged branch began");
            return false;
        }
    }
    return true;
}

static void report_culprit(const commit_search *self, const char *commit, char **parents,
                           bool is_merge) {
    g_autofree char *title = commit_format(commit, "%h \"%s\"");
    g_autofree char *origin = commit_format(commit, "%aN, %ad");
    g_autofree char *hash = commit_format(commit, "%h");
    g_autofree char *runs = runs_of(self, commit);
    report_finding *finding = report_add_finding(self->out, REPORT_ERROR, "first_bad_commit",
                                                 "The first bad commit is %s", title);
    report_add_evidence(finding, "It %s.", runs);
    for (char **parent = parents; *parent; parent++) {
        const bisect_evidence *known = bisect_evidence_of(self->search, *parent);
        g_autofree char *its_hash = commit_format(*parent, "%h");
        g_autofree char *its_runs = bisect_evidence_text(known);
        if (known->passes)
            report_add_evidence(finding, "Its parent %s %s.", its_hash, its_runs);
    }
    report_add_evidence(finding, "It is by %s.", origin);
    if (g_strv_length(parents) == 2)
        explain_merge(self, parents, finding);
    if (is_merge && self->first_parent_only)
        report_add_advice(finding, "It is a merge. To look inside, leave out --first-parent.");
    report_add_command(finding, "git show %s", hash);
    if (!*parents)
        return;
    cite_submodules(*parents, commit, finding);
    g_autofree char *changes = git_ask(NULL, "-c", "core.quotePath=false", "diff-tree", "-r", "-M",
                                       "--stat=90,60,12", *parents, commit);
    if (changes && *changes)
        report_add_listing(report_under_finding(finding), "changes", "", changes);
}

static bool conclude(const commit_search *self, const commit_range *range, const char *commit) {
    g_auto(GStrv) parents = commit_parents(commit);
    bool is_merge = g_strv_length(parents) > 1;
    char *followed[] = {*parents, NULL};
    char **relevant = self->first_parent_only ? followed : parents;
    if (!parents_pass(self, range, relevant))
        return false;
    report_culprit(self, commit, relevant, is_merge);
    return true;
}

static void report_doubt(const commit_search *self, char **suspects) {
    unsigned count = g_strv_length(suspects);
    const bisect_evidence *skipped = bisect_evidence_of(self->search, suspects[1]);
    report_finding *finding = report_add_finding(self->out, REPORT_WARNING, "ambiguous_range",
                                                 "The first bad commit is one of %u", count);
    report_add_evidence(finding, "%.10s fails, and %u before it cannot be tested.", *suspects,
                        count - 1);
    report_add_evidence(finding, "At %.10s: %s", suspects[1], skipped->trouble);
    report_add_advice(
        finding,
        skipped->others
            ? "If that is the same failure in other words, add --any-failure, or --match what both "
              "say."
            : "Let --build patch what keeps them from being tested, and search these again.");
}

static void list_suspects(const commit_search *self, char **suspects) {
    static const report_column columns[] = {
        {"commit", NULL, REPORT_TEXT},       {NULL, "Commit", REPORT_TEXT},
        {"date", "Date", REPORT_TEXT},       {"author", "Author", REPORT_TEXT},
        {"subject", "Subject", REPORT_TEXT}, {0}};
    report_table *table = report_add_table(
        self->out, "suspects",
        suspects && g_strv_length(suspects) > 1 ? "Suspects, latest first" : NULL, columns);
    for (; suspects && *suspects; suspects++) {
        g_autofree char *text = commit_format(*suspects, "%h%n%ad%n%aN%n%s%n.");
        g_auto(GStrv) fields = g_strsplit(text, "\n", -1);
        if (g_strv_length(fields) >= 4)
            REPORT_ROW(table, report_text(*suspects), report_text(fields[0]),
                       report_text(fields[1]), report_text(fields[2]), report_text(fields[3]));
    }
}

/* NULL unless both ends are what the user says. */
static GStrv search_range(const commit_search *self, stretch *whole, double *probability,
                          bool *has_wrong_end) {
    g_auto(bisect_trial) good = {0};
    g_auto(bisect_trial) bad = {0};
    describe_end(self, self->good, self->good_name, &good);
    describe_end(self, self->bad, self->bad_name, &bad);
    *has_wrong_end = bisect_check_bad(self->search, &bad, self->out) != BISECT_FAILS ||
                     bisect_check_good(self->search, &good, self->out) != BISECT_PASSES;
    if (*has_wrong_end)
        return NULL;

    const char *origin = whole->range.commits->pdata[0];
    g_auto(GStrv) suspects = find_suspects(whole, probability);
    if (!*suspects || !g_str_equal(*suspects, origin))
        return g_steal_pointer(&suspects);
    if (bisect_judge(self->search, &good) == BISECT_FAILS)
        bisect_report_failing_good(self->search, &good, self->out);
    else
        report_older(self, origin, "where the two branches part");
    return NULL;
}

bool commits_search(const commit_search *self) {
    g_autofree char *base = git_ask(NULL, "merge-base", self->good, self->bad);
    stretch whole = {.owner = self};
    if (!read_stretch(&whole, base ? base : self->good, self->good, self->bad))
        return false;
    double probability = 0;
    bool has_wrong_end = false;
    g_auto(GStrv) suspects = search_range(self, &whole, &probability, &has_wrong_end);
    unsigned count = suspects ? g_strv_length(suspects) : 0;
    bool is_found = count == 1 && conclude(self, &whole.range, *suspects);
    if (count > 1)
        report_doubt(self, suspects);
    bool has_suspects = is_found || count > 1;

    report_add_fact(self->out, "commit", NULL, report_text(is_found ? *suspects : NULL));
    report_add_fact(self->out, "commits", "Commits", report_count(whole.range.commits->len - 1));
    report_add_fact(self->out, "probability", NULL,
                    has_suspects ? report_real(probability) : report_none());
    if (has_suspects) /* rounded down, since it is never certain */
        report_add_fact(self->out, NULL, "Confidence",
                        report_share(MIN(999, (uint64_t)(1000 * probability)), 1000));
    list_suspects(self, has_suspects ? suspects : NULL);
    workshop_report(self->workshop, has_wrong_end, self->out);
    commit_range_clear(&whole.range);
    return is_found;
}
