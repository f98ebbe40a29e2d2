/*
 * The runs of a search that has not finished. To resume is to search again from the start, and take
 * each run from here for as long as there is one.
 *
 * It also lists the files that the test reads, and is void once one of them has changed.
 */
#ifndef INQUEST_BISECT_JOURNAL_H
#define INQUEST_BISECT_JOURNAL_H

#include "bisect/trial.h"

typedef struct bisect_journal bisect_journal;

/* `inputs` are the paths of the test's files, and end with NULL. `afresh` discards what is there.
 * Fails if another search holds the journal. */
bisect_journal *journal_open(const char *path, const char *const *inputs, bool afresh,
                             GError **error);
/* The file stays only if `keep`, and if it holds a run. */
void journal_close(bisect_journal *self, bool keep);

/* How many runs it holds. */
unsigned journal_length(const bisect_journal *self);
/* The file whose change made it start empty, or NULL. */
const char *journal_changed_input(const bisect_journal *self);

/* Takes the key's next run, if there is one. */
bool journal_replay(bisect_journal *self, const char *key, bisect_run *run, gint64 *setup_micros);
/* Whether a failure is among the key's runs that are yet to be replayed. */
bool journal_holds_failure(const bisect_journal *self, const char *key);

bool journal_append(bisect_journal *self, const char *key, const bisect_run *run,
                    gint64 setup_micros, GError **error);

#endif
