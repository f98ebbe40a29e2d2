#include "stress/failures.h"

#include "stress/run/signature.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    MAX_GROUPS = 30, /* the rest share one for each outcome */
    EXCERPT_LINES = 12,
    EXCERPT_WIDTH = 300,
};

static const char others[] = "other signatures";

static void free_group(void *data) {
    failure_group *self = data;
    g_free(self->signature);
    g_free(self->symptom);
    g_free(self->log);
    g_free(self->excerpt);
    g_clear_pointer(&self->scene, watchdog_scene_free);
    g_free(self);
}

GPtrArray *failures_new(void) {
    return g_ptr_array_new_with_free_func(free_group);
}

static failure_group *group_of(const GPtrArray *groups, const char *signature,
                               run_outcome outcome) {
    for (guint i = 0; i < groups->len; i++) {
        failure_group *each = groups->pdata[i];
        if (each->outcome == outcome && g_str_equal(each->signature, signature))
            return each;
    }
    return NULL;
}

bool failures_want_evidence(const GPtrArray *groups, const char *signature) {
    const failure_group *left_out = group_of(groups, signature, RUN_PASSED);
    return groups->len < MAX_GROUPS && !group_of(groups, signature, RUN_CRASHED) &&
           !group_of(groups, signature, RUN_HUNG) && !(left_out && left_out->count > MAX_GROUPS);
}

/* The last lines; but a sanitizer says what matters first. */
static char *excerpt_of(GBytes *output) {
    size_t size;
    const char *text = g_bytes_get_data(output, &size), *end = text + size;
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    if (end == text)
        return NULL;
    const char *sanitizer = memmem(text, size, "Sanitizer: ", strlen("Sanitizer: "));
    const char *start = sanitizer ? sanitizer : end;
    for (int left = sanitizer ? 1 : EXCERPT_LINES; start > text; start--) {
        if (start[-1] == '\n' && !--left)
            break;
    }
    GString *lines = g_string_new(NULL);
    for (int i = 0; i < 2 * EXCERPT_LINES && start < end; i++) {
        const char *next = memchr(start, '\n', end - start);
        size_t length = (next ? next : end) - start;
        g_string_append_printf(lines, "%.*s\n", (int)MIN(length, EXCERPT_WIDTH), start);
        start += length + 1;
    }
    return g_string_free(lines, FALSE);
}

/* A shell tells of its child's signal by its own status. */
static char *symptom_of(const run_result *result) {
    g_autofree char *complaint = signature_of_complaint(result->output);
    return result->ending != RUN_HUNG && result->status > 128
               ? g_strdup_printf("%d %s", result->status, complaint ? complaint : "")
               : NULL;
}

/* Without a suffix. No file is ever replaced. */
static char *next_log_stem(log_folder *logs, GError **error) {
    if (!logs->path && !(logs->path = g_dir_make_tmp("inquest-stress-XXXXXX", error)))
        return NULL;
    while (true) {
        g_autofree char *stem = g_strdup_printf("%s/failure-%u", logs->path, ++logs->count);
        g_autofree char *log = g_strconcat(stem, ".log", NULL);
        if (!g_file_test(log, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&stem);
    }
}

static bool keep_evidence(failure_group *group, trial *attempt, log_folder *logs, GError **error) {
    g_autofree char *stem = next_log_stem(logs, error);
    if (!stem)
        return false;
    group->log = g_strconcat(stem, ".log", NULL);
    group->excerpt = excerpt_of(attempt->result.output);
    group->symptom = symptom_of(&attempt->result);
    group->timeout_seconds = attempt->has_timed_out ? attempt->own_seconds : 0;
    if (attempt->is_collected)
        group->scene = g_steal_pointer(&attempt->scene);
    return run_write_log(&attempt->result, group->log, error) &&
           (!group->scene || watchdog_save(group->scene, stem, error));
}

bool failures_add(GPtrArray *groups, trial *attempt, log_folder *logs, GError **error) {
    const run_result *result = &attempt->result;
    const char *signature = result->signature;
    if (groups->len >= MAX_GROUPS && !group_of(groups, signature, result->outcome))
        signature = others;
    failure_group *group = group_of(groups, signature, result->outcome);
    if (!group) {
        group = g_new(failure_group, 1);
        *group = (failure_group){g_strdup(signature), result->outcome, result->status,
                                 .is_traced = attempt->is_traced};
        g_ptr_array_add(groups, group);
    }
    group->untraced += !attempt->is_traced;
    return group->count++ || keep_evidence(group, attempt, logs, error);
}

static void remove_group(GPtrArray *groups, guint index) {
    const failure_group *group = groups->pdata[index];
    if (group->log)
        g_remove(group->log);
    g_ptr_array_remove_index(groups, index);
}

void failures_forget_traced(GPtrArray *groups) {
    for (guint i = groups->len; i-- > 0;) {
        failure_group *each = groups->pdata[i];
        each->count = each->untraced;
        if (!each->count)
            remove_group(groups, i);
    }
}

/* If there is just one. */
static failure_group *traced_twin(const GPtrArray *groups, const failure_group *untraced) {
    failure_group *found = NULL;
    for (guint i = 0; i < groups->len; i++) {
        failure_group *each = groups->pdata[i];
        if (!each->scene || each->outcome != RUN_CRASHED ||
            g_strcmp0(each->symptom, untraced->symptom) != 0)
            continue;
        if (found)
            return NULL;
        found = each;
    }
    return found;
}

static int compare_groups(const void *a, const void *b) {
    const failure_group *const *first = a, *const *second = b;
    return ((*first)->count < (*second)->count) - ((*first)->count > (*second)->count);
}

void failures_conclude(GPtrArray *groups) {
    for (guint i = groups->len; i-- > 0;) {
        const failure_group *each = groups->pdata[i];
        bool lacks_stack = each->symptom && !each->scene && !each->is_traced;
        failure_group *twin = lacks_stack && each->outcome ? traced_twin(groups, each) : NULL;
        if (!twin)
            continue;
        twin->count += each->count;
        twin->untraced += each->untraced;
        remove_group(groups, i);
    }
    g_ptr_array_sort(groups, compare_groups);
}

uint64_t failures_count(const GPtrArray *groups, run_outcome outcome) {
    uint64_t count = 0;
    for (guint i = 0; i < groups->len; i++) {
        const failure_group *each = groups->pdata[i];
        count += each->outcome == outcome ? each->count : 0;
    }
    return count;
}
