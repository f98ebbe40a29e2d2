/* Writing LogCompilation logs, and reading what `inquest jit` says of them. */
#ifndef TESTS_SUPPORT_JIT_LOGS_H
#define TESTS_SUPPORT_JIT_LOGS_H

#include "support/run.h"

/* A whole log of JDK 17 around these events, and these tasks of a C2 thread. */
const char *jit_log_text(const char *arguments, const char *tty, const char *tasks);
const char *jit_log_file(const char *arguments, const char *tty, const char *tasks);

/* Each # becomes the number of the copy, from 1. */
const char *jit_repeated(int times, const char *text);

/* What `inquest jit --json` says. It must succeed. */
json_t *jit_json_of(words arguments);
#define jit_json(...) jit_json_of(WORDS(__VA_ARGS__))

/* Aborts unless the value at the path is `expected`: a string as it is, anything else as JSON. */
void assert_jit_value(const json_t *root, const char *path, const char *expected);
/* The first row of the array at `path` whose `key` is this string, or NULL. */
json_t *jit_row(const json_t *root, const char *path, const char *key, const char *value);
#define jit_finding(root, kind) jit_row(root, "findings", "kind", kind)

#endif
