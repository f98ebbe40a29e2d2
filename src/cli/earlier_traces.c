/*
 * Each window of each JVM takes the lowest free number after that JVM's last. max-size deletes old
 * windows, but never a JVM's newest, whose `window` property says how many there were. So a
 * recording's numbers reach no higher than the sum of those, plus the numbers that other files
 * held.
 */
#include "cli/earlier_traces.h"

#include "inquest/trace.h"
#include "trace/chunk.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define EXTENSION ".inq"

typedef struct sibling {
    char *path;
    uint64_t number;
    bool is_trace, may_be_recorded;
    uint64_t pid, window; /* 0 if it does not say */
    char *started;        /* ISO 8601, so it sorts as text */
} sibling;

static void sibling_clear(void *each) {
    g_free(((sibling *)each)->path);
    g_free(((sibling *)each)->started);
}

/* 1 for `first`, N for that with .N before its extension, and 0 for any other name. */
static uint64_t number_in_series(const char *name, const char *first) {
    if (g_str_equal(name, first))
        return 1;
    size_t stem = strlen(first) - (g_str_has_suffix(first, EXTENSION) ? strlen(EXTENSION) : 0);
    if (strncmp(name, first, stem) != 0 || name[stem] != '.' || name[stem + 1] == '0')
        return 0;
    const char *digits = name + stem + 1;
    uint64_t number = g_ascii_strtoull(digits, NULL, 10);
    return number >= 2 && g_str_equal(digits + strspn(digits, "0123456789"), first + stem) ? number
                                                                                           : 0;
}

bool is_trace_file(const char *path) {
    struct stat about;
    FILE *file = lstat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    file_header header;
    bool is_trace = fread(&header, sizeof header, 1, file) == 1 &&
                    memcmp(header.magic, TRACE_MAGIC, sizeof header.magic) == 0;
    fclose(file);
    return is_trace;
}

static uint64_t number_property(const inq_trace *trace, const char *name) {
    const char *text = inq_trace_property(trace, name);
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static void read_origin(sibling *each) {
    inq_trace *trace = inq_trace_open(each->path);
    const inq_event *event;
    do
        event = inq_trace_next(trace);
    while (event && event->kind == INQ_PROPERTY);
    each->pid = number_property(trace, "pid");
    each->window = number_property(trace, "window");
    each->started = g_strdup(inq_trace_property(trace, "started"));
    /* A JVM may die before it has written anything; an imported trace has no window. */
    each->may_be_recorded =
        each->window ? each->window <= each->number : inq_trace_status(trace) == INQ_INCOMPLETE;
    inq_trace_close(trace);
}

static int by_number(const void *a, const void *b) {
    uint64_t first = ((const sibling *)a)->number;
    uint64_t second = ((const sibling *)b)->number;
    return (first > second) - (first < second);
}

static GArray *list_siblings(const char *path, GError **error) {
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *first = g_path_get_basename(path);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, error);
    if (!directory)
        return NULL;
    GArray *siblings = g_array_new(FALSE, FALSE, sizeof(sibling));
    g_array_set_clear_func(siblings, sibling_clear);
    for (const char *name; (name = g_dir_read_name(directory));) {
        sibling each = {.number = number_in_series(name, first)};
        if (!each.number)
            continue;
        each.path = g_build_filename(parent, name, NULL);
        each.is_trace = is_trace_file(each.path);
        if (each.is_trace)
            read_origin(&each);
        g_array_append_val(siblings, each);
    }
    g_array_sort(siblings, by_number);
    return siblings;
}

static bool is_copy(const sibling *each, const sibling *of) {
    return each->pid == of->pid && each->window == of->window &&
           g_strcmp0(each->started, of->started) == 0;
}

/* How many numbers this file accounts for: its own, and those of deleted windows before it. */
static uint64_t numbers_used(const sibling *all, sibling *each) {
    if (!each->may_be_recorded || !each->window)
        return 1;
    for (const sibling *before = each; before-- > all;) {
        if (!before->may_be_recorded || before->pid != each->pid)
            continue;
        if (is_copy(each, before))
            each->may_be_recorded = false;
        if (before->window < each->window)
            return each->may_be_recorded ? each->window - before->window : 1;
    }
    return each->may_be_recorded ? each->window : 1;
}

bool earlier_traces_find(earlier_traces *found, const char *path, GError **error) {
    *found = (earlier_traces){g_ptr_array_new_with_free_func(g_free),
                              g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) siblings = list_siblings(path, error);
    if (!siblings)
        return false;
    sibling *all = (sibling *)siblings->data;
    uint64_t reach = 0;
    uint64_t last = 0;
    bool has_lost_windows = false;
    for (guint i = 0; i < siblings->len; i++) {
        reach += numbers_used(all, &all[i]);
        if (all[i].number <= reach) {
            last = all[i].number;
            has_lost_windows = reach > i + 1;
        }
    }
    /* Unless max-size freed its number, the first file is the oldest. */
    const char *began = last && all->number == 1 && !has_lost_windows ? all->started : NULL;
    for (guint i = 0; i < siblings->len; i++) {
        const sibling *each = &all[i];
        bool is_older = each->started && g_strcmp0(each->started, began) < 0;
        if (each->is_trace && each->number > 1)
            g_ptr_array_add(each->may_be_recorded && each->number <= last && !is_older
                                ? found->recorded
                                : found->foreign,
                            g_strdup(each->path));
    }
    return true;
}

void earlier_traces_clear(earlier_traces *found) {
    g_clear_pointer(&found->recorded, g_ptr_array_unref);
    g_clear_pointer(&found->foreign, g_ptr_array_unref);
}
