/* Small C projects, and what `inquest bisect build` makes of them. */
#ifndef TESTS_SUPPORT_PROJECTS_H
#define TESTS_SUPPORT_PROJECTS_H

#include "support/verdicts.h"

/* A new directory with these files: a name, its text, and so on. */
const char *new_project(words files);
/* `command` in the project, whose cache is its own. */
words in_project(const char *project, words command);
outcome run_in(const char *project, const char *shell_line);

/* The JSON report. It must exit with `status`. */
json_t *bisect_build_with(const char *project, int status, words options);
#define bisect_build(project, status, ...) bisect_build_with(project, status, WORDS(__VA_ARGS__))

/* Aborts if there is none. */
json_t *finding_of_kind(const json_t *report, const char *kind);
#define culprit_of(report) finding_of_kind(report, "culprit")

#endif
