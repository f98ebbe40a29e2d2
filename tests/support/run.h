/* Scratch files and child processes for tests. Nothing returned here needs freeing: strings and
 * lists last as long as the test program, JSON as long as the current test. */
#ifndef TESTS_SUPPORT_RUN_H
#define TESTS_SUPPORT_RUN_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define INQUEST BUILD_DIR "/inquest"

/* A NULL-terminated list of strings; NULL itself is the empty list. */
typedef const char *const *words;
#define WORDS(...) ((words)(const char *[]){__VA_ARGS__, NULL})
words concat_words(words first, words second);

/* Returns `memory`, which from now on is no leak. */
void *keep(void *memory);
const char *text_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A path in a new, empty directory. It is removed at exit, unless the test program fails. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
const char *file_text(const char *path);
/* A directory of other people's files, under $INQUEST_SAMPLES. Without that, NULL, and the current
 * test is marked as skipped. */
const char *require_samples(const char *kind);
/* If one is not installed, the current test is marked as skipped. */
bool require_programs(words names);

typedef struct outcome {
    int status; /* as a shell gives it: 128 plus the signal's number after a signal */
    const char *out, *err;
} outcome;

typedef struct child {
    GPid pid;
    int input;
    const char *command, *out_path, *err_path;
    gint64 deadline;
} child;

/* A child that outlives its deadline is killed, with its descendants, and the test aborts. Its
 * $TMPDIR is a scratch directory. */
child child_start(words argv);
/* Waits until the child's standard output holds `text`. */
void child_await(const child *process, const char *text);
void child_send_line(const child *process);
/* Closes the child's standard input and waits for it to end. */
outcome child_finish(const child *process);

outcome run_words(words argv);
#define run_command(...) run_words(WORDS(__VA_ARGS__))
#define run_inquest(...) run_command(INQUEST, __VA_ARGS__)

/* Aborts, showing the output, unless the command ended with this status. */
void assert_status(outcome result, int status);
void assert_contains(const char *text, const char *part);

json_t *outcome_json(outcome result);
/* The value at a path such as "suspects.0.line", or NULL. */
json_t *json_at(const json_t *root, const char *path);
/* These abort unless an integer, or a string, is there. */
json_int_t json_count(const json_t *root, const char *path);
const char *json_text(const json_t *root, const char *path);

#endif
