/* Asking `inquest crash` about logs, and checking what it says. */
#ifndef TESTS_SUPPORT_VERDICTS_H
#define TESTS_SUPPORT_VERDICTS_H

#include "support/run.h"

/* The JSON report. The command must succeed. */
json_t *triage_files(words paths);
/* The one member of its logs[]. */
json_t *triage_file(const char *path);

/* A member, by a path such as "verdict.kind", as expected.tsv would spell it: -, yes, 17. A list's
 * items are joined by newlines. */
const char *member_text(const json_t *object, const char *path);

/* Fails the current test unless each "path=value" holds. "path~part" asks only for a part, and
 * "path!part" for its absence. */
void expect_members(const json_t *object, words claims);
#define EXPECT_MEMBERS(object, ...) expect_members(object, WORDS(__VA_ARGS__))

#endif
