/* How often the right commit is found, and in how many runs, beside `git bisect run`. */
#include "bisect/scratch.h"
#include "measure.h"
#include "tables.h"

#include <err.h>
#include <stdio.h>

enum {
    COMMITS = 256,
    TRIALS = 20
};

/* Commit i has the number i in the file n. The test counts its runs, and draws from a seeded
 * generator: from the culprit on, it fails one time in $ODDS. With an argument it repeats. */
static const char project[] =
    "git init -q project; cd project\n"
    "for i in $(seq 0 $COMMITS); do\n"
    "  printf 'commit refs/heads/all\\ncommitter B <b@localhost> %d +0000\\n' $i\n"
    "  printf 'data <<.\\n%d\\n.\\nM 644 inline n\\ndata <<.\\n%d\\n.\\n' $i $i\n"
    "done | git fast-import --quiet; git checkout -q all\n"
    "cat >../test.sh <<'.'\n"
    "read n <n; read state runs <$STATE; left=${1:-1}; status=0\n"
    "while [ $left != 0 -a $status = 0 ]; do\n"
    "  state=$(((state * 1103515245 + 12345) % 2147483648)); runs=$((runs + 1)); left=$((left - "
    "1))\n"
    "  status=$((n >= CULPRIT && state / 65536 % ODDS == 0))\n"
    "done\n"
    "echo $state $runs >$STATE; exit $status\n"
    ".\n";

/* Each prints the hash that it blames. */
#define GIT_BISECT(repeats)                                                                        \
    "git bisect start all all~$COMMITS >/dev/null; git bisect run sh ../test.sh " repeats          \
    " >/dev/null; git rev-parse bisect/bad; git bisect reset >/dev/null"

static const struct {
    const char *title, *script;
} searches[] = {
    {"`inquest bisect commits`", "'" INQUEST "' bisect commits all~$COMMITS all -- sh ../test.sh |"
                                 " sed -n 's/.*git show //p' | xargs git rev-parse"},
    {"`git bisect run`", GIT_BISECT("1")},
    {"The same, with up to 10 runs a commit", GIT_BISECT("10")},
    {"With up to 30", GIT_BISECT("30")},
};

static char *run_script(const char *directory, const char *script) {
    g_autofree char *all = g_strdup_printf(
        "cd \"$0\"; export COMMITS=%d STATE=$0/state XDG_CACHE_HOME=$0\n%s", COMMITS, script);
    char *printed = NULL;
    if (!g_spawn_sync(NULL, (char *[]){"sh", "-c", all, (char *)directory, NULL}, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &printed, NULL,
                      NULL, NULL))
        errx(EXIT_FAILURE, "cannot run sh");
    return printed;
}

static void print_cell(const char *directory, const char *search, int odds, int trials) {
    g_autoptr(GRand) luck = g_rand_new_with_seed(odds);
    int right = 0;
    guint64 runs = 0;
    for (int trial = 0; trial < trials; trial++) {
        int culprit = g_rand_int_range(luck, 1, COMMITS + 1);
        g_autofree char *script = g_strdup_printf(
            "cd project; export ODDS=%d CULPRIT=%d; echo %d 0 >$STATE; blamed=$(%s)\n"
            "read state runs <$STATE; echo $runs\n"
            "[ \"$blamed\" = $(git rev-parse all~$((COMMITS - CULPRIT))) ] && echo right",
            odds, culprit, g_rand_int_range(luck, 0, G_MAXINT32), search);
        g_autofree char *printed = run_script(directory, script);
        runs += g_ascii_strtoull(printed, NULL, 10);
        right += g_str_has_suffix(printed, "right\n");
    }
    printf(" %d of %d | %.0f |", right, trials, (double)runs / trials);
}

void print_bisect_table(const bench_setup *setup) {
    g_autofree char *directory = g_dir_make_tmp("inquest-bench-XXXXXX", NULL);
    if (!directory)
        errx(EXIT_FAILURE, "cannot make a temporary directory");
    g_free(run_script(directory, project));
    printf("| Of %d commits, a bad one fails | Always: right | Runs | 1 run in 2: right | Runs | 1 "
           "run in 5: right | Runs |\n|---|--:|--:|--:|--:|--:|--:|\n",
           COMMITS);
    static const int odds[] = {1, 2, 5};
    for (size_t row = 0; row < G_N_ELEMENTS(searches); row++) {
        printf("| %s |", searches[row].title);
        for (size_t i = 0; i < G_N_ELEMENTS(odds); i++)
            print_cell(directory, searches[row].script, odds[i],
                       MAX(TRIALS * setup->percent / 100, 1));
        putchar('\n');
    }
    scratch_remove(directory);
}
