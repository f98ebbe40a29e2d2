/*
 * What every `inquest bisect` shares: options, the journal, progress and the exit status.
 *
 *     bisecting *run = bisecting_begin(call, &(bisecting_plan){...});
 *     if (!run)
 *         return CLI_FAILED;
 *     call->report = report_new(...);
 *     ... search with run->search ...
 *     return bisecting_end(run, call, is_found);
 *
 * An interrupt ends the process at once. The journal and the directory then stay for the next try.
 */
#ifndef INQUEST_CLI_BISECTING_H
#define INQUEST_CLI_BISECTING_H

#include "bisect/search.h"
#include "bisect/tester.h"
#include "cli/options.h"

typedef struct bisecting_options {
    char *match, *timeout, *confidence, *runs;
    char **stalls;
    gboolean any_failure, restart;
} bisecting_options;

extern bisecting_options bisecting_given;

/* For the end of a command's options. */
/* clang-format off */
#define BISECTING_OPTIONS                                                                          \
    CLI_VALUE_OPTION("match", 0, &bisecting_given.match, "REGEX",                                  \
                     "The failure is a run whose output matches"),                                 \
    CLI_FLAG_OPTION("any-failure", 0, &bisecting_given.any_failure,                                \
                    "Count every failure, not only those like the first"),                         \
    CLI_VALUE_OPTION("timeout", 0, &bisecting_given.timeout, "TIME",                               \
                     "A run that takes longer has failed by hanging"),                             \
    {"stall", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &bisecting_given.stalls,                          \
     "Hold a thread, as `inquest stress` advises; repeatable", "STALL"},                           \
    CLI_VALUE_OPTION("confidence", 0, &bisecting_given.confidence, "PERCENT",                      \
                     "How sure the answer must be (default 99)"),                                  \
    CLI_VALUE_OPTION("runs", 0, &bisecting_given.runs, "N",                                        \
                     "Wait so many runs for the first failure (default 50)"),                      \
    CLI_FLAG_OPTION("restart", 0, &bisecting_given.restart, "Do not resume an interrupted search")
/* clang-format on */

/* Each list ends with NULL. */
typedef struct bisecting_plan {
    const char *const *test; /* the command, unless a trial has its own */
    /* The subcommand's name, and all else that verdicts depend on and trials' keys do not cover.
     * The test, the shared options, the directory and the environment are added. */
    const char *const *identity;
    /* The search resumes only if the files that these texts name are unchanged. NULL means `test`.
     * Those that the first build or run rewrites are left out. */
    const char *const *inputs;
    const char *chatter, *refusal; /* patterns for the tester, or NULL */
} bisecting_plan;

typedef struct bisecting {
    bisect_search *search;
    bisect_tester tester; /* its setup may be changed: the directory, the environment */
    /* For this search's own files. It is the same after an interruption, and goes at the end. */
    char *directory;

    bisect_journal *journal;
    GRegex *match;
    stall_plan stalls;
    gint64 shown_at;
} bisecting;

/* NULL, with the call's error set, if an option is bad or the journal cannot be had. */
bisecting *bisecting_begin(cli_call *call, const bisecting_plan *plan);

/* Adds bisect_report to the call's report, if any, frees all, and returns the exit status. If the
 * search was stopped, its error takes the report's place. */
int bisecting_end(bisecting *self, cli_call *call, bool is_found);

#endif
