/* JVMs that hang as tests/java8/Hangs.java is told to, and what `inquest threads` makes of them. */
#ifndef TESTS_SUPPORT_HANGS_H
#define TESTS_SUPPORT_HANGS_H

#include "support/run.h"

/* `java` is the command up to and including the JVM's options. Returns once it hangs. */
child hang(words java, words ways);

/* The report of `inquest threads --json`, which must succeed. */
json_t *threads_report(words arguments);
json_t *report_dump(const json_t *report, size_t index);
/* The finding of this kind that names this thread (any, if NULL), or NULL. */
json_t *finding_about(const json_t *report, const char *kind, const char *thread);
/* The same, but aborts if there is none. Returns it as text. */
const char *expect_finding(const json_t *report, const char *kind, const char *thread);

/* Asserts that the redacted copy of a file has its counts and findings, and returns the copy. */
const char *expect_same_when_redacted(const char *path);

#endif
