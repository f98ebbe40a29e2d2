#include "bisect/commits/work_tree.h"
#include "bisect/commits/git.h"
#include "bisect/commits/mentions.h"
#include "bisect/scratch.h"
#include "process/files.h"

#include <unistd.h>

struct work_tree {
    work_tree_setup setup;
    GStrv environment;
    GPtrArray *links;     /* the .git files of the submodules that are checked out */
    GHashTable *innocent; /* the index entries of files that do not name the user's tree */
    char *empty_submodule, *redirected_file;
};

/* One repository: the whole, or a submodule. */
typedef struct loan {
    const char *lender, *lenders_top; /* the user's git directory, and work tree or NULL */
    const char *git_directory, *path; /* ours */
} loan;

static char *ask_lender(const work_tree *self, const loan *which, const char *const *arguments,
                        GError **error) {
    /* Any work tree will do, but a submodule's own may be gone. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(self->environment), "GIT_DIR", which->lender, TRUE);
    environment = g_environ_setenv(environment, "GIT_WORK_TREE", "/", TRUE);
    return git_run("/", environment, arguments, NULL, error);
}

static bool git_in(const work_tree *self, const char *path, const char *const *arguments,
                   GError **error) {
    g_autofree char *said = git_run(path, self->environment, arguments, NULL, error);
    return said;
}

static bool write_line(const char *directory, const char *name, const char *line, GError **error) {
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *text = g_strconcat(line, *line ? "\n" : "", NULL);
    return write_file(path, text, -1, 0666, error);
}

/* What decides the files' contents, and where a partial clone gets what it lacks. */
static bool borrow_settings(const work_tree *self, const loan *which, const char *common,
                            GError **error) {
    g_autofree char *theirs = g_build_filename(common, "config", NULL);
    g_autofree char *ours = g_build_filename(which->git_directory, "config", NULL);
    g_auto(GStrv) settings =
        git_list("/", self->environment,
                 WORD_LIST("config", "-z", "--file", theirs, "--includes", "--get-regexp",
                           "^(filter\\.|lfs\\.|core\\.(autocrlf|eol)$|extensions\\.partialclone$|"
                           "remote\\..*\\.(url|promisor|partialclonefilter)$)"));
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) pair = g_strsplit(*setting, "\n", 2);
        if (!git_in(
                self, "/",
                WORD_LIST("config", "--file", ours, "--add", pair[0], pair[1] ? pair[1] : "true"),
                error))
            return false;
    }
    /* For any git that the build or the test runs. */
    return git_in(self, "/", WORD_LIST("config", "--file", ours, "core.hooksPath", "/dev/null"),
                  error);
}

/* Tags are for builds that ask `git describe`. The file of alternates comes last, and marks it
 * done. */
static bool borrow(const work_tree *self, const loan *which, GError **error) {
    g_autofree char *alternates =
        g_build_filename(which->git_directory, "objects/info/alternates", NULL);
    g_autofree char *lock = g_build_filename(which->git_directory, "index.lock", NULL);
    unlink(lock); /* an interruption may have left it */
    if (g_file_test(alternates, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *common =
        ask_lender(self, which, WORD_LIST("rev-parse", "--git-common-dir"), error);
    g_autofree char *hash =
        common ? ask_lender(self, which, WORD_LIST("rev-parse", "--show-object-format"), error)
               : NULL;
    g_autofree char *tags =
        hash ? ask_lender(self, which,
                          WORD_LIST("for-each-ref", "--format=%(objectname) %(refname)",
                                    "refs/tags", "refs/replace"),
                          error)
             : NULL;
    if (!tags)
        return false;
    g_autofree char *objects = g_build_filename(common, "objects", NULL);
    g_autofree char *shallow_path = g_build_filename(common, "shallow", NULL);
    g_autofree char *shallow = NULL;
    g_autofree char *parent = g_path_get_dirname(which->git_directory);
    g_file_get_contents(shallow_path, &shallow, NULL, NULL);
    scratch_remove(which->git_directory);
    return git_in(self, "/",
                  WORD_LIST("-c", "init.defaultRefFormat=files", "init", "--quiet",
                            "--template=", "--object-format", hash, parent),
                  error) &&
           borrow_settings(self, which, common, error) &&
           write_line(which->git_directory, "packed-refs", tags, error) &&
           (!shallow || write_line(which->git_directory, "shallow", g_strchomp(shallow), error)) &&
           write_line(which->git_directory, "objects/info/alternates", objects, error);
}

work_tree *work_tree_new(const work_tree_setup *setup, GError **error) {
    g_autoptr(work_tree) self = g_new0(work_tree, 1);
    self->setup = *setup;
    self->environment = git_neutral_environment();
    self->links = g_ptr_array_new_with_free_func(g_free);
    self->innocent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *ours = g_build_filename(setup->path, ".git", NULL);
    loan whole = {setup->git_directory, setup->top, ours, setup->path};
    return borrow(self, &whole, error) ? g_steal_pointer(&self) : NULL;
}

void work_tree_free(work_tree *self) {
    g_strfreev(self->environment);
    g_ptr_array_unref(self->links);
    g_hash_table_unref(self->innocent);
    g_free(self->empty_submodule);
    g_free(self->redirected_file);
    g_free(self);
}

const char *work_tree_empty_submodule(const work_tree *self) {
    return self->empty_submodule;
}

const char *work_tree_redirected_file(const work_tree *self) {
    return self->redirected_file;
}

/* Naming the repository keeps git from looking further up, should a test have removed ours. */
static bool change(const work_tree *self, const loan *which, const char *const *arguments,
                   GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "--git-dir", which->git_directory, "--work-tree", which->path,
                            "-c", "submodule.recurse=false", "-c", "user.name=Inquest", "-c",
                            "user.email=inquest@localhost", NULL);
    add_words(builder, arguments);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    return git_in(self, which->path, AS_WORDS(all), error);
}

static bool reset(const work_tree *self, const loan *which, const char *commit, GError **error) {
    return change(self, which, WORD_LIST("checkout", "--quiet", "--force", "--detach", commit),
                  error) &&
           (self->setup.is_incremental || change(self, which, WORD_LIST("clean", "-qffdx"), error));
}

/* Else a makefile with the full path of the user's tree would build that at every commit. */
static bool redirect_files(work_tree *self, const loan *which, GError **error) {
    if (!self->setup.mention)
        return true;
    g_auto(GStrv) entries =
        git_list(which->path, self->environment, WORD_LIST("ls-files", "-z", "--stage"));
    for (char **entry = entries; *entry && !*error; entry++) {
        if (g_hash_table_contains(self->innocent, *entry))
            continue;
        g_autofree char *path = g_build_filename(which->path, strchr(*entry, '\t') + 1, NULL);
        if (!mentions_redirect_file(self->setup.mention, path, self->setup.path, error))
            g_hash_table_add(self->innocent, g_strdup(*entry));
        else if (!self->redirected_file)
            self->redirected_file = g_strdup(path + strlen(self->setup.path) + 1);
    }
    return !*error;
}

/* Where the user's clone of a submodule is, or NULL. */
static char *lender_of(const work_tree *self, const loan *owner, const char *name,
                       const char *top) {
    g_autofree char *stored = g_build_filename(owner->lender, "modules", name, NULL);
    g_autofree char *common =
        ask_lender(self, owner, WORD_LIST("rev-parse", "--git-common-dir"), NULL);
    g_autofree char *shared = common ? g_build_filename(common, "modules", name, NULL) : NULL;
    g_autofree char *inside = top ? g_build_filename(top, ".git", NULL) : NULL;
    const char *const places[] = {stored, shared, inside};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (places[i] && g_file_test(places[i], G_FILE_TEST_IS_DIR))
            return g_strdup(places[i]);
    }
    return NULL;
}

static bool check_out_submodules(work_tree *self, const loan *owner, char **trouble,
                                 GError **error);

static bool check_out_submodule(work_tree *self, const loan *owner, const char *name,
                                const char *place, char **trouble, GError **error) {
    g_autofree char *entry =
        git_run(owner->path, self->environment,
                WORD_LIST("--literal-pathspecs", "ls-files", "--stage", "--", place), NULL, NULL);
    if (!entry || !g_str_has_prefix(entry, "160000 "))
        return true;
    g_auto(GStrv) fields = g_strsplit(entry, " ", 3);
    const char *commit = fields[1];
    g_autofree char *top =
        owner->lenders_top ? g_build_filename(owner->lenders_top, place, NULL) : NULL;
    g_autofree char *lender = lender_of(self, owner, name, top);
    if (!lender) {
        g_free(self->empty_submodule);
        self->empty_submodule = g_strdup(place);
        return true;
    }
    g_autofree char *path = g_build_filename(owner->path, place, NULL);
    g_autofree char *pair = g_strconcat(lender, "\n", path, NULL);
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA1, pair, -1);
    g_autofree char *ours = g_build_filename(self->setup.storage, id, ".git", NULL);
    g_autofree char *link = g_strconcat("gitdir: ", ours, NULL);
    loan submodule = {lender, top, ours, path};
    g_mkdir_with_parents(path, 0777);
    if (!borrow(self, &submodule, error))
        return false;
    if (!change(self, &submodule, WORD_LIST("cat-file", "-e", commit), NULL)) {
        *trouble = g_strdup_printf(
            "the submodule %s lacks commit %.10s, which `git fetch` there may bring", place,
            commit);
        return false;
    }
    g_ptr_array_add(self->links, g_build_filename(path, ".git", NULL));
    return reset(self, &submodule, commit, error) && write_line(path, ".git", link, error) &&
           check_out_submodules(self, &submodule, trouble, error) &&
           redirect_files(self, &submodule, error);
}

static bool check_out_submodules(work_tree *self, const loan *owner, char **trouble,
                                 GError **error) {
    g_autofree char *list = g_build_filename(owner->path, ".gitmodules", NULL);
    if (!g_file_test(list, G_FILE_TEST_EXISTS))
        return true;
    g_auto(GStrv) settings = git_list(
        "/", self->environment,
        WORD_LIST("config", "-z", "--file", list, "--get-regexp", "^submodule\\..+\\.path$"));
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) pair = g_strsplit(*setting + strlen("submodule."), "\n", 2);
        *strrchr(pair[0], '.') = '\0';
        if (pair[1] && !check_out_submodule(self, owner, pair[0], pair[1], trouble, error))
            return false;
    }
    return true;
}

bool work_tree_check_out(work_tree *self, const char *commit, const char *merged, char **trouble,
                         GError **error) {
    /* The next commit may have an ordinary directory there, or nothing. */
    for (guint i = 0; i < self->links->len; i++)
        unlink(self->links->pdata[i]);
    g_ptr_array_set_size(self->links, 0);

    g_autofree char *ours = g_build_filename(self->setup.path, ".git", NULL);
    loan whole = {self->setup.git_directory, self->setup.top, ours, self->setup.path};
    if (!reset(self, &whole, commit, error))
        return false;
    if (merged && !change(self, &whole,
                          WORD_LIST("-c", "rerere.enabled=false", "merge", "--quiet", "--no-ff",
                                    "--no-commit", "--no-verify-signatures", merged),
                          NULL)) {
        *trouble = g_strdup("they do not merge without conflicts");
        return false;
    }
    return check_out_submodules(self, &whole, trouble, error) &&
           redirect_files(self, &whole, error);
}
