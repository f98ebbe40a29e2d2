/* How often the right commit is found, and in how many runs, beside `git bisect run`. */
#include "input.h"
#include "measure.h"
#include "tables.h"

#include <stdio.h>

enum {
    COMMITS = 256,
    TRIALS = 20
};

/* Each prints the hash that it blames. */
#define TEST "\"$SOURCE/bench/flaky-test\""
#define GIT_BISECT(repeats)                                                                        \
    "git bisect start all all~$AMOUNT >/dev/null; git bisect run " TEST " " repeats                \
    " >/dev/null; git rev-parse bisect/bad; git bisect reset >/dev/null"

static const struct {
    const char *title, *script;
} searches[] = {
    {"`inquest bisect commits`", "inquest bisect commits all~$AMOUNT all -- " TEST " |"
                                 " sed -n 's/.*git show //p' | xargs git rev-parse"},
    {"`git bisect run`", GIT_BISECT("1")},
    {"git, with up to 10 tries a commit", GIT_BISECT("10")},
    {"git, with up to 30", GIT_BISECT("30")},
};

static void print_cell(const char *search, int odds) {
    g_autoptr(GRand) luck = g_rand_new_with_seed(odds);
    int trials = scaled(TRIALS), right = 0;
    guint64 runs = 0;
    for (int trial = 0; trial < trials; trial++) {
        int culprit = g_rand_int_range(luck, 1, COMMITS + 1);
        g_autofree char *script = g_strdup_printf(
            "export STATE=\"$PWD/state\" ODDS=%d CULPRIT=%d; echo %d 0 >state; cd project\n"
            "blamed=$(exec 2>/dev/null; %s); read state runs <../state; echo $runs\n"
            "[ \"$blamed\" != $(git rev-parse all~$((AMOUNT - CULPRIT))) ] || echo right",
            odds, culprit, g_rand_int_range(luck, 0, G_MAXINT32), search);
        g_autofree char *printed = NULL;
        time_script(script, 0, &printed);
        runs += g_ascii_strtoull(printed, NULL, 10);
        right += g_str_has_suffix(printed, "right\n");
    }
    printf(" %d of %d, in %.0f |", right, trials, (double)runs / trials);
}

void print_bisect_table(void) {
    if (!use_input("history", COMMITS))
        return;
    time_script("cp -a \"$IN\" project", 0, NULL);
    puts("| A bad commit fails | Always | 1 run in 2 | 1 run in 5 |\n|---|--:|--:|--:|");
    static const int odds[] = {1, 2, 5};
    for (size_t row = 0; row < G_N_ELEMENTS(searches); row++) {
        printf("| %s |", searches[row].title);
        for (size_t i = 0; i < G_N_ELEMENTS(odds); i++)
            print_cell(searches[row].script, odds[i]);
        putchar('\n');
    }
}
