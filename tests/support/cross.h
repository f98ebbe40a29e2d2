/* Building and running code for riscv64. */
#ifndef TESTS_SUPPORT_CROSS_H
#define TESTS_SUPPORT_CROSS_H

#include "support/run.h"

#include <stdbool.h>

#define CROSS_GCC "riscv64-linux-gnu-gcc"
#define CROSS_CLANG "clang --target=riscv64-linux-gnu"
#define CROSS_LIBRARIES "/usr/riscv64-linux-gnu/lib/"

/* Runs `command INPUT... -o OUTPUT`, and returns the output's path. */
static inline const char *cross_build(const char *command, words inputs, const char *output) {
    g_auto(GStrv) start = g_strsplit(command, " ", -1);
    const char *path = scratch_path(output);
    assert_status(run_words(concat_words(concat_words((words)start, inputs), WORDS("-o", path))),
                  0);
    return path;
}

/* The findings of `inquest lint`, which must agree with its exit status. */
static inline json_t *lint_findings(const char *path) {
    outcome result = run_inquest("lint", "--json", path);
    g_assert_cmpstr(result.err, ==, "");
    json_t *all = outcome_json(result);
    assert_status(result, json_count(all, "suspect") > 0);
    return json_object_get(all, "findings");
}

static inline const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

#endif
