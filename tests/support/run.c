#include "support/run.h"

#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 180,
    POLL_MICROSECONDS = 2000,
    OPEN_DIRECTORIES = 16,
    SIGNALLED = 128,
};

void *keep(void *memory) {
    static GSList *kept;
    kept = g_slist_prepend(kept, memory);
    return memory;
}

words concat_words(words first, words second) {
    GPtrArray *all = g_ptr_array_new();
    for (; first && *first; first++)
        g_ptr_array_add(all, (char *)*first);
    for (; second && *second; second++)
        g_ptr_array_add(all, (char *)*second);
    g_ptr_array_add(all, NULL);
    return keep(g_ptr_array_free(all, false));
}

const char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(text);
}

static char *scratch_root;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *info,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *position) {
    return g_remove(path);
}

static void remove_scratch(int status, G_GNUC_UNUSED void *unused) {
    if (status == 0)
        nftw(scratch_root, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static int directories;
    if (!scratch_root) {
        g_autoptr(GError) error = NULL;
        scratch_root = g_dir_make_tmp("inquest-test-XXXXXX", &error);
        g_assert_no_error(error);
        on_exit(remove_scratch, NULL);
    }
    const char *directory = text_of("%s/%d", scratch_root, ++directories);
    g_assert_no_errno(g_mkdir(directory, 0700));
    return text_of("%s/%s", directory, name);
}

const char *scratch_file(const char *name, const char *contents) {
    const char *path = scratch_path(name);
    g_assert_true(g_file_set_contents(path, contents, -1, NULL));
    return path;
}

const char *require_samples(const char *kind) {
    const char *root = g_getenv("INQUEST_SAMPLES");
    if (!root)
        g_test_skip("INQUEST_SAMPLES is not set");
    return root ? text_of("%s/%s", root, kind) : NULL;
}

bool require_programs(words names) {
    for (; *names; names++) {
        g_autofree char *path = g_find_program_in_path(*names);
        if (!path) {
            g_test_skip_printf("%s is not installed", *names);
            return false;
        }
    }
    return true;
}

const char *file_text(const char *path) {
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    return keep(text);
}

static void tie_to_parent(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

child child_start(words argv) {
    static const char
        *temporary; /* the same for all, as a search resumes only in its environment */
    temporary = temporary ? temporary : keep(g_path_get_dirname(scratch_path("unused")));
    const char *output = scratch_path("output");
    child process = {
        .command = keep(g_strjoinv(" ", (char **)argv)),
        .out_path = text_of("%s.out", output),
        .err_path = text_of("%s.err", output),
        .deadline = g_get_monotonic_time() + TIMEOUT_SECONDS * G_TIME_SPAN_SECOND,
    };
    g_test_message("%s", process.command);
    int out = g_open(process.out_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int err = g_open(process.err_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", temporary, TRUE);
    g_autoptr(GError) error = NULL;
    g_spawn_async_with_pipes_and_fds(
        NULL, argv, (words)environment,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, tie_to_parent,
        NULL, -1, out, err, NULL, NULL, 0, &process.pid, &process.input, NULL, NULL, &error);
    g_assert_no_error(error);
    close(out);
    close(err);
    return process;
}

G_NORETURN static void give_up(const child *process, const char *reason) {
    kill(-process->pid, SIGKILL);
    g_error("%s: %s\n%s%s", reason, process->command, file_text(process->out_path),
            file_text(process->err_path));
}

static void pause_briefly(const child *process) {
    if (g_get_monotonic_time() > process->deadline)
        give_up(process, "timed out");
    g_usleep(POLL_MICROSECONDS);
}

static bool has_ended(const child *process) {
    siginfo_t info = {0};
    g_assert_no_errno(waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT));
    return info.si_pid != 0;
}

void child_await(const child *process, const char *text) {
    for (;; pause_briefly(process)) {
        bool ended = has_ended(process);
        if (strstr(file_text(process->out_path), text))
            return;
        if (ended)
            give_up(process, text_of("ended without printing \"%s\"", text));
    }
}

void child_send_line(const child *process) {
    g_assert_no_errno(write(process->input, "\n", 1));
}

outcome child_finish(const child *process) {
    close(process->input);
    while (!has_ended(process))
        pause_briefly(process);
    int status = 0;
    g_assert_no_errno(waitpid(process->pid, &status, 0));
    return (outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status),
        .out = file_text(process->out_path),
        .err = file_text(process->err_path),
    };
}

outcome run_words(words argv) {
    child process = child_start(argv);
    return child_finish(&process);
}

void assert_status(outcome result, int status) {
    if (result.status != status)
        g_error("exit status %d, expected %d\n%s%s", result.status, status, result.out, result.err);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        g_error("expected \"%s\" in:\n%s", part, text);
}

json_t *outcome_json(outcome result) {
    json_error_t error;
    json_t *json = json_loads(result.out, JSON_ALLOW_NUL, &error);
    if (!json)
        g_error("not JSON: %s\n%s%s", error.text, result.out, result.err);
    g_test_queue_destroy((GDestroyNotify)json_delete, json);
    return json;
}

json_t *json_at(const json_t *root, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", 0);
    for (char **step = steps; *step; step++)
        root = json_is_array(root) ? json_array_get(root, g_ascii_strtoull(*step, NULL, 10))
                                   : json_object_get(root, *step);
    return (json_t *)root;
}

json_int_t json_count(const json_t *root, const char *path) {
    const json_t *value = json_at(root, path);
    if (!json_is_integer(value))
        g_error("no integer \"%s\" in %s", path, json_dumps(root, JSON_INDENT(1)));
    return json_integer_value(value);
}

const char *json_text(const json_t *root, const char *path) {
    const char *text = json_string_value(json_at(root, path));
    if (!text)
        g_error("no string \"%s\" in %s", path, json_dumps(root, JSON_INDENT(1)));
    return text;
}
