/*
 * The engine under every `inquest bisect`: it runs trials, remembers what each came to, and knows
 * how far to believe a pass. boundary.h and subset.h choose the trials.
 *
 *     if (bisect_check_bad(search, &bad, report) == BISECT_FAILS &&
 *         bisect_check_good(search, &good, report) == BISECT_PASSES)
 *         ... bisect_judge, bisect_find_subset, bisect_find_boundary ...
 */
#ifndef INQUEST_BISECT_SEARCH_H
#define INQUEST_BISECT_SEARCH_H

#include "bisect/journal.h"
#include "bisect/odds.h"
#include "report/report.h"

typedef struct bisect_search bisect_search;

typedef struct bisect_settings {
    double confidence;       /* 0.99 */
    unsigned patience;       /* how often the bad end may pass before it is called not bad */
    bool any_failure;        /* or else only one like the bad end's counts */
    bisect_journal *journal; /* or NULL */

    /* Runs a trial once. */
    bisect_run (*run)(const bisect_trial *trial, void *context);
    /* Optional. Shows a line of progress in place of the last. */
    void (*show)(const char *line, void *context);
    void *context;
} bisect_settings;

bisect_search *bisect_search_new(const bisect_settings *settings);
void bisect_search_free(bisect_search *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bisect_search, bisect_search_free)

/* Call this first: it learns what the failure looks like, and how often it comes. Unless it returns
 * BISECT_FAILS or BISECT_STOPPED, the report gains a finding that says what is wrong. */
bisect_verdict bisect_check_bad(bisect_search *self, bisect_trial *bad, report *out);
/* Likewise, unless it returns BISECT_PASSES. It only glances: the searches keep in mind that the
 * good end may yet fail. Then say so with bisect_report_failing_good. */
bisect_verdict bisect_check_good(bisect_search *self, bisect_trial *good, report *out);
void bisect_report_failing_good(bisect_search *self, const bisect_trial *good, report *out);

/* Runs a trial until it fails, or until a bad one would have failed, to the stated confidence. It
 * runs nothing if its key has been judged. */
bisect_verdict bisect_judge(bisect_search *self, bisect_trial *trial);
/* The same with more runs if the test is flaky, for a pass that was picked from many. */
bisect_verdict bisect_insist(bisect_search *self, bisect_trial *trial);
/* The same with fewer runs, for sifting: BISECT_PASSES is wrong up to one time in ten. */
bisect_verdict bisect_glance(bisect_search *self, bisect_trial *trial);
/* Judges a trial as if it had never been run, to confirm an answer by runs that did not choose it.
 * The trial gets another key. */
bisect_verdict bisect_confirm(bisect_search *self, bisect_trial *trial);

/* Names what the search is at, for the progress line: "Files". */
void bisect_stage(bisect_search *self, const char *name);
/* Shows what goes on between runs: "compiling 12 files". */
void bisect_activity(bisect_search *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Ends the search for a reason of the caller's, and takes the error. After a G_OPTION_ERROR, which
 * says that the search itself is amiss, it is not resumed. */
void bisect_stop(bisect_search *self, GError *error);
/* From then on every verdict is BISECT_STOPPED. */
bool bisect_is_stopped(const bisect_search *self);
const GError *bisect_error(const bisect_search *self);

bool bisect_seeks_hang(const bisect_search *self);

/* All that is known of one key. */
typedef struct bisect_evidence {
    const char *label;
    unsigned failures, passes;
    unsigned others;     /* failures of another kind */
    const char *trouble; /* why it was skipped, or the latest other failure; or NULL */
    bool is_skipped;
} bisect_evidence;

/* Never NULL. It lasts as long as the search. */
const bisect_evidence *bisect_evidence_of(bisect_search *self, const char *key);
/* "fails 2 of 9 runs", "passes 21 runs", "skipped: exit 125". The caller frees it. */
char *bisect_evidence_text(const bisect_evidence *evidence);

/* Adds the facts `failure`, `failure_rate`, `runs`, `resumed_runs` and `confidence`, the table
 * `trials`, and a note on any other failures. */
void bisect_report(const bisect_search *self, report *out);

/* The rest is for those who choose the runs one by one. */

/* One more run, from the journal if it has one. `setup_micros` is what it took to describe the
 * trial, or negative if the run before was of this very trial, which is then prepared already. */
bisect_verdict bisect_step(bisect_search *self, bisect_trial *trial, gint64 setup_micros);
/* The runs of all that is known to be bad. */
bisect_tally bisect_known_bad(const bisect_search *self);
double bisect_confidence(const bisect_search *self);
/* What it costs to change to another trial, in runs. */
double bisect_switching_cost(const bisect_search *self);

#endif
