#include "bisect/commits/workshop.h"
#include "bisect/commits/git.h"
#include "bisect/commits/luggage.h"
#include "bisect/commits/mentions.h"
#include "bisect/commits/moving_stalls.h"
#include "bisect/commits/work_tree.h"
#include "bisect/inputs.h"
#include "report/shell.h"
#include "stress/run/runner.h"

enum {
    SHOWN_BUILD_LINES = 12
};

struct workshop {
    workshop_setup setup;
    char *git_directory, *top;               /* the user's; a bare repository has no top */
    char *root, *tree, *directory, *storage; /* ours; commands run in `directory` */
    luggage *luggage;                        /* NULL without a top */
    GRegex *mention;                         /* of the top; likewise */
    work_tree *work_tree;
    GStrv test, environment;
    GStrv unredirected; /* variables that still name the user's tree, or NULL */
    char *build, *failed_build;
    GHashTable *outside_scripts; /* path -> text, of those that run where they are */
};

void workshop_free(workshop *self) {
    char *const texts[] = {self->git_directory, self->top,     self->root,  self->tree,
                           self->directory,     self->storage, self->build, self->failed_build};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&self->luggage, luggage_free);
    g_clear_pointer(&self->mention, g_regex_unref);
    g_clear_pointer(&self->work_tree, work_tree_free);
    g_clear_pointer(&self->outside_scripts, g_hash_table_unref);
    g_strfreev(self->test);
    g_strfreev(self->unredirected);
    g_strfreev(self->environment);
    g_free(self);
}

/* The test as a shell would read it, the script of its `sh -c`, and the build. */
static GStrv commands_of(const workshop *self) {
    g_autoptr(GStrvBuilder) commands = g_strv_builder_new();
    g_autofree char *line = shell_line(AS_WORDS(self->test));
    for (char **word = self->test; *word; word++) {
        if (word > self->test && g_regex_match_simple("^-\\w*c$", word[-1], G_REGEX_RAW, 0))
            g_strv_builder_add(commands, *word);
    }
    g_strv_builder_add_many(commands, line, self->build, NULL);
    return g_strv_builder_end(commands);
}

/* Makes the commands name one directory where they named another. */
static void redirect(workshop *self, const GRegex *mention, const char *to) {
    for (char **word = self->test; *word; word++)
        mentions_redirect(mention, word, to);
    if (self->build)
        mentions_redirect(mention, &self->build, to);
}

/* The shell's $PWD may lead through a link, and git's paths never do. Returns what matches any
 * name of the top. */
static GRegex *resolve_links(workshop *self, const char *prefix) {
    g_autofree char *logical = g_get_current_dir();
    g_autofree char *ending = g_canonicalize_filename(prefix, "/");
    g_unsetenv("PWD");
    g_autofree char *physical = g_get_current_dir();
    g_autoptr(GRegex) here = mentions_of(WORD_LIST(logical));
    redirect(self, here, physical);
    bool is_below = *prefix && g_str_has_suffix(logical, ending) && !g_str_equal(logical, ending);
    if (is_below)
        logical[strlen(logical) - strlen(ending)] = '\0';
    GRegex *top = mentions_of(WORD_LIST(self->top, is_below || !*prefix ? logical : NULL));
    redirect(self, top, self->top);
    return top;
}

static bool lay_out(workshop *self, GError **error) {
    const workshop_setup *setup = &self->setup;
    if (!(self->git_directory = git_ask(error, "rev-parse", "--absolute-git-dir")))
        return false;
    self->top = git_ask(NULL, "rev-parse", "--show-toplevel");
    g_autofree char *prefix = self->top ? git_ask(NULL, "rev-parse", "--show-prefix") : NULL;
    if (prefix) {
        self->mention = resolve_links(self, prefix);
        g_auto(GStrv) commands = commands_of(self);
        if (!mentions_check_scripts(self->mention, AS_WORDS(commands), self->top, error))
            return false;
        self->luggage = luggage_pack(self->top, AS_WORDS(commands), setup->carried, error);
        if (!self->luggage)
            return false;
    }
    self->root = g_build_filename(setup->directory, "trees", NULL);
    self->storage = g_build_filename(setup->directory, "submodules", NULL);
    self->tree = g_canonicalize_filename(prefix ? luggage_top(self->luggage) : "tree", self->root);
    self->directory = g_canonicalize_filename(prefix ? prefix : "", self->tree);
    self->environment = g_environ_setenv(git_neutral_environment(), "PWD", self->directory, TRUE);
    if (prefix) {
        redirect(self, self->mention, self->tree);
        self->unredirected =
            mentions_redirect_variables(self->mention, self->environment, self->top, self->tree);
    }
    return true;
}

/* One that is named by a relative path is in the checkout. */
static void remember_scripts(workshop *self) {
    g_auto(GStrv) commands = commands_of(self);
    g_autofree char *all = g_strjoinv("\n", commands);
    g_autoptr(GHashTable) scripts = inputs_scripts_of(AS_WORDS(commands));
    g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(scripts, NULL);
    self->outside_scripts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (const char **path = paths; *path; path++) {
        bool is_outside = strstr(all, *path) && !g_str_has_prefix(*path, self->root);
        char *text = is_outside ? inputs_script_text(*path) : NULL;
        if (text)
            g_hash_table_insert(self->outside_scripts, g_strdup(*path), text);
    }
}

/* Verdicts of two different tests would point at an innocent commit. */
static void stop_if_edited(const workshop *self) {
    GHashTableIter scripts;
    g_hash_table_iter_init(&scripts, self->outside_scripts);
    for (void *path, *then; g_hash_table_iter_next(&scripts, &path, &then);) {
        g_autofree char *now = inputs_script_text(path);
        if (g_strcmp0(now, then) != 0)
            bisect_stop(self->setup.search,
                        g_error_new(G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                                    "%s has changed during the search, so start again",
                                    (char *)path));
    }
}

workshop *workshop_new(const workshop_setup *setup, GError **error) {
    g_autoptr(workshop) self = g_new0(workshop, 1);
    self->setup = *setup;
    self->test = g_strdupv((char **)setup->test);
    self->build = g_strdup(setup->build);
    if (!lay_out(self, error))
        return NULL;
    remember_scripts(self);
    self->work_tree =
        work_tree_new(&(work_tree_setup){self->git_directory, self->top, self->tree, self->storage,
                                         setup->is_incremental, self->mention},
                      error);
    return self->work_tree ? g_steal_pointer(&self) : NULL;
}

static char *last_lines(GBytes *output) {
    gsize size = 0;
    const char *text = g_bytes_get_data(output, &size);
    gsize start = size;
    for (unsigned lines = 0; start && (lines += text[start - 1] == '\n') <= SHOWN_BUILD_LINES;)
        start--;
    return g_strndup(text + start, size - start);
}

static bool build(workshop *self, bisect_trial *trial, GError **error) {
    bisect_activity(self->setup.search, "building %s", trial->label);
    g_auto(run_result) result = {0};
    run_setup setup = {WORD_LIST("/bin/sh", "-c", self->build), self->directory,
                       .environment = AS_WORDS(self->environment)};
    if (!run_once(&setup, &result, error))
        return false;
    if (result.outcome == RUN_PASSED)
        return true;
    self->failed_build = last_lines(result.output);
    trial->trouble = g_strconcat("the build fails with ", result.signature, NULL);
    return false;
}

/* The key is the commit's hash, or two with a space between. */
static bool prepare(bisect_trial *trial) {
    workshop *self = trial->context;
    const workshop_setup *setup = &self->setup;
    g_auto(GStrv) commits = g_strsplit(trial->key, " ", 2);
    stop_if_edited(self);
    g_clear_pointer(&self->failed_build, g_free);
    g_clear_pointer(&trial->trouble, g_free);
    if (setup->stalls && !trial->stalls) {
        trial->stalls = g_memdup2(setup->stalls, sizeof *setup->stalls);
        commit_move_stalls(trial->stalls, setup->stalls_commit, commits[0]);
    }
    bisect_activity(setup->search, "checking out %s", trial->label);
    GError *error = NULL;
    bool is_ready =
        work_tree_check_out(self->work_tree, commits[0], commits[1], &trial->trouble, &error) &&
        (!self->luggage || luggage_unpack(self->luggage, self->root, self->mention, &error));
    g_mkdir_with_parents(self->directory, 0777); /* it may be a build's, or younger */
    is_ready = is_ready && (!self->build || build(self, trial, &error));
    if (error)
        bisect_stop(setup->search, error);
    return is_ready;
}

void workshop_describe(workshop *self, const char *commit, const char *merged,
                       bisect_trial *trial) {
    bool swaps = merged && strcmp(commit, merged) > 0;
    *trial = (bisect_trial){
        .label = merged ? g_strdup_printf("%.10s merged with %.10s", commit, merged)
                        : g_strdup_printf("%.10s", commit),
        .key = g_strjoin(" ", swaps ? merged : commit, swaps ? commit : merged, NULL),
        .prepare = prepare,
        .context = self,
        .command = g_strdupv(self->test),
        .environment = g_strdupv(self->environment),
        .directory = g_strdup(self->directory),
    };
}

void workshop_report(const workshop *self, bool has_wrong_end, report *out) {
    stop_if_edited(self);
    g_auto(GStrv) carried = self->luggage ? luggage_used(self->luggage) : NULL;
    report_add_fact(out, "carried", carried && *carried ? "From your tree" : NULL,
                    report_list(AS_WORDS(carried)));
    if (has_wrong_end && self->failed_build)
        report_add_listing(out, "build_output", "The end of the build's output",
                           self->failed_build);
    if (has_wrong_end)
        report_add_note(out, "Each commit is tested in a fresh checkout, without your uncommitted "
                             "changes. Build it with --build, "
                             "and name any file of yours that it needs with --carry.");
    for (char **name = self->unredirected; name && *name; name++)
        report_add_note(out, "$%s points into your own tree at every commit.", *name);
    const char *redirected = work_tree_redirected_file(self->work_tree);
    if (redirected)
        report_add_note(out,
                        "Files such as %s name your tree by its full path. In each checkout they "
                        "were made to name that instead.",
                        redirected);
    const char *empty = work_tree_empty_submodule(self->work_tree);
    if (empty)
        report_add_note(out, "The submodule %s stayed empty, since you have not cloned it.", empty);
}
