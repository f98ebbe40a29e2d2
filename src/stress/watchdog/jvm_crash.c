#include "crash/parse/reader.h"
#include "crash/triage/triage.h"
#include "process/files.h"
#include "report/shell.h"
#include "stress/watchdog/jvm.h"

#include <glib/gstdio.h>
#include <stdlib.h>

struct crash_logs {
    GMutex lock;
    time_t start;
    GHashTable *taken; /* paths */
};

struct jvm_crash {
    crash_logs *logs;
    GPtrArray *cases; /* of crash_case: just one */
    char *path;       /* where the JVM wrote it. NULL if it wrote only to the output */
    GBytes *contents; /* of the file, once it is kept */
    char *saved_path;
    bool is_reported;
};

crash_logs *crash_logs_new(void) {
    crash_logs *self = g_new0(crash_logs, 1);
    g_mutex_init(&self->lock);
    self->start = time(NULL);
    self->taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return self;
}

void crash_logs_free(crash_logs *self) {
    g_hash_table_unref(self->taken);
    g_mutex_clear(&self->lock);
    g_free(self);
}

/* Any other name is the user's choice: the file is theirs, and each run may write it anew. */
static bool has_default_name(const char *path) {
    return g_regex_match_simple("/hs_err_pid\\d+\\.log$", path, G_REGEX_RAW, 0);
}

/* Returns whether that is a change. */
static bool set_taken(crash_logs *self, const char *path, bool is_taken) {
    g_mutex_lock(&self->lock);
    bool is_change = is_taken ? g_hash_table_add(self->taken, g_strdup(path))
                              : g_hash_table_remove(self->taken, path);
    g_mutex_unlock(&self->lock);
    return is_change;
}

static void take_first(crash_log *log, void *cases) {
    if (((GPtrArray *)cases)->len == 0)
        g_ptr_array_add(cases, crash_case_of(log, false));
    crash_log_free(log);
}

static GPtrArray *cases_in(const char *path, const char *name) {
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)crash_case_free);
    g_autoptr(input) in = input_open(path);
    input_rename(in, name);
    crash_read(in, take_first, cases);
    return cases;
}

static jvm_crash *crash_in(crash_logs *logs, const char *path, const char *name) {
    g_autoptr(GPtrArray) cases = cases_in(path, name);
    if (cases->len == 0)
        return NULL;
    jvm_crash *self = g_new(jvm_crash, 1);
    *self = (jvm_crash){logs, .cases = g_steal_pointer(&cases)};
    return self;
}

/* Its real path, or NULL. A log that is older than the runs is none of theirs, whoever names it. */
static char *fresh_log(const crash_logs *logs, const char *path) {
    GStatBuf about;
    bool is_fresh =
        g_stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_mtime >= logs->start;
    return is_fresh ? realpath(path, NULL) : NULL;
}

static jvm_crash *crash_in_log(crash_logs *logs, const char *path) {
    jvm_crash *self = crash_in(logs, path, path);
    if (self && has_default_name(path) && !set_taken(logs, path, true))
        g_clear_pointer(&self, jvm_crash_free);
    if (self)
        self->path = g_strdup(path);
    return self;
}

jvm_crash *jvm_crash_of_process(crash_logs *logs, pid_t process) {
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd/hs_err_pid%d.log", process, process);
    g_autofree char *path = fresh_log(logs, link);
    return path ? crash_in_log(logs, path) : NULL;
}

jvm_crash *jvm_crash_in_output(crash_logs *logs, const char *output_path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(output_path, FALSE, NULL);
    if (!file || !g_mapped_file_get_length(file))
        return NULL;
    slice rest = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)}, named;
    bool has_crashed = slice_contains(rest, "error has been detected by the Java Runtime") ||
                       slice_contains(rest, "insufficient memory for the Java Runtime");
    if (!has_crashed)
        return NULL;
    if (slice_cut(&rest, "report file with more information is saved as:", NULL) &&
        slice_cut(&rest, "# ", NULL) && slice_cut(&rest, "\n", &named)) {
        g_autofree char *name = slice_dup(slice_trim(named)), *path = fresh_log(logs, name);
        if (path)
            return crash_in_log(logs, path);
    }
    return crash_in(logs, output_path, "the run's output");
}

static void remove_original(const jvm_crash *self) {
    if (has_default_name(self->path))
        g_unlink(self->path);
}

void jvm_crash_free(jvm_crash *self) {
    if (self->path && !self->is_reported)
        remove_original(self);
    if (self->path)
        set_taken(self->logs, self->path, false);
    g_free(self->saved_path);
    g_ptr_array_unref(self->cases);
    g_bytes_unref(self->contents);
    g_free(self->path);
    g_free(self);
}

char *jvm_crash_signature(const jvm_crash *self) {
    const crash_case *only = self->cases->pdata[0];
    return g_strdup_printf("JVM crash (%s) in %s", verdict_kind_name(only->verdict->kind),
                           only->site);
}

/* The next run may write to the same path. */
void jvm_crash_keep(jvm_crash *self) {
    char *text;
    gsize size;
    if (self->path && g_file_get_contents(self->path, &text, &size, NULL))
        self->contents = g_bytes_new_take(text, size);
}

bool jvm_crash_save(jvm_crash *self, const char *path, GError **error) {
    if (!self->contents)
        return true;
    /* It has the environment in it. */
    if (!write_file(path, g_bytes_get_data(self->contents, NULL),
                    (gssize)g_bytes_get_size(self->contents), 0600, error))
        return false;
    remove_original(self);
    g_free(self->saved_path);
    self->saved_path = g_strdup(path);
    g_ptr_array_unref(self->cases);
    self->cases = cases_in(path, path); /* its advice names the file */
    return true;
}

void jvm_crash_report(jvm_crash *self, report_finding *finding) {
    self->is_reported = true;
    crash_triage(self->cases, report_under_finding(finding));
    const char *path = self->saved_path ? self->saved_path : self->path;
    report_add_detail(finding, "crash_log", report_name(path));
    if (path) {
        g_autofree char *word = shell_word(path);
        report_add_command(finding, "inquest crash %s", word);
    }
}
