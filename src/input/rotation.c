#include "input/rotation.h"

#include "input/decorations.h"
#include "input/input.h"

#include <sys/stat.h>

#define PART_SUFFIX "\\.[0-9]{1,4}(\\.gz|\\.zst)?$"

/* The date and the uptime come from two clocks, and one of them can be adjusted. */
static const int64_t start_tolerance = INT64_C(1000000000);

enum {
    CURRENT = G_MAXINT /* the number of the file that was being written */
};

typedef struct part {
    char *path;
    int number, digits;
    int64_t clock;       /* of its first line; negative if unknown */
    int64_t jvm_started; /* likewise */
    bool opens_run;      /* it starts with the line that names the collector */
    time_t modified;
} part;

static part describe(char *path, int number, int digits) {
    part found = {path, number, digits, .clock = -1, .jvm_started = -1};
    struct stat about;
    found.modified = stat(path, &about) == 0 ? about.st_mtime : 0;
    g_autoptr(input) in = input_open(path);
    slice line = slice_of("");
    while (line.length == 0 && input_next_line(in, &line))
        line = slice_trim(line);
    slice decorations = decorations_take(&line);
    found.opens_run = slice_starts(slice_trim(line), "Using ");
    int64_t date = decorations_date(decorations);
    int64_t uptime = decorations_uptime(decorations);
    found.clock = decorations_clock(decorations);
    if (date >= 0 && uptime >= 0)
        found.jvm_started = date - uptime;
    return found;
}

static int by_number(const void *one, const void *other) {
    const part *a = one;
    const part *b = other;
    return a->number != b->number ? (a->number > b->number ? 1 : -1) : strcmp(a->path, b->path);
}

static int by_clock(const void *one, const void *other) {
    const part *a = one;
    const part *b = other;
    return a->clock != b->clock ? (a->clock > b->clock ? 1 : -1) : by_number(a, b);
}

/* The numbered files beside the one at `stem`, by number. */
static GArray *find_numbered(const char *stem) {
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(part));
    g_autofree char *directory = g_path_get_dirname(stem);
    g_autofree char *base = g_path_get_basename(stem);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const char *suffix = g_str_has_prefix(name, base) ? name + strlen(base) : "";
        if (!g_regex_match_simple("^" PART_SUFFIX, suffix, G_REGEX_RAW, 0))
            continue;
        char *end;
        int number = (int)strtol(suffix + 1, &end, 10);
        part found = describe(g_strconcat(stem, suffix, NULL), number, (int)(end - suffix - 1));
        g_array_append_val(parts, found);
    }
    g_array_sort(parts, by_number);
    return parts;
}

/* Drops a part's compressed twin, and notes the gaps. */
static void check_numbers(GArray *parts, const char *stem, GPtrArray *missing) {
    for (guint i = parts->len; i-- > 1;) {
        const part *before = &g_array_index(parts, part, i - 1);
        const part *each = before + 1;
        if (each->number > before->number + 1) {
            g_ptr_array_insert(
                missing, 0, g_strdup_printf("%s.%0*d", stem, before->digits, before->number + 1));
        } else if (each->number == before->number) {
            g_free(each->path);
            g_array_remove_index(parts, i);
        }
    }
}

/* The numbers wrap around, so time is the better guide where every part has it. */
static void put_in_order(const GArray *parts, rotation *log) {
    part *all = (part *)(void *)parts->data;
    const part *last = &all[parts->len - 1];
    guint numbered = parts->len - (last->number == CURRENT);
    int64_t started = -1; /* the named file's JVM, or else the latest */
    bool has_clocks = true;
    for (guint i = 0; i < numbered; i++) {
        has_clocks &= all[i].clock >= 0;
        log->may_wrap |= i && all[i].modified < all[i - 1].modified;
        started = MAX(started, all[i].jvm_started);
    }
    if (last->number == CURRENT && last->jvm_started >= 0)
        started = last->jvm_started;
    log->may_wrap &= !has_clocks;
    if (has_clocks)
        qsort(all, numbered, sizeof *all, by_clock);
    for (guint i = 0; i < parts->len; i++) {
        bool is_other =
            (all[i].jvm_started >= 0 && ABS(all[i].jvm_started - started) > start_tolerance) ||
            (i < numbered && last->number == CURRENT && last->opens_run);
        g_ptr_array_add(is_other ? log->other_runs : log->paths, all[i].path);
    }
}

rotation rotation_find(const char *path, gboolean alone) {
    rotation log = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                    g_ptr_array_new_with_free_func(g_free), FALSE};
    g_autofree char *stem = g_strdup(path);
    if (g_str_has_suffix(stem, ".gz") || g_str_has_suffix(stem, ".zst"))
        *strrchr(stem, '.') = 0;
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    /* A pipe cannot be looked into and then read again. */
    bool is_stream =
        g_str_equal(path, "-") || (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
    g_autoptr(GArray) parts = alone || is_stream ? NULL : find_numbered(stem);
    if (!parts || parts->len == 0) {
        g_ptr_array_add(log.paths, g_strdup(path));
        return log;
    }
    check_numbers(parts, stem, log.missing);
    if (exists) {
        part current = describe(g_strdup(path), CURRENT, 0);
        g_array_append_val(parts, current);
    }
    put_in_order(parts, &log);
    return log;
}

static char *without_number(const char *path) {
    g_autoptr(GRegex) suffix = g_regex_new(PART_SUFFIX, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(suffix, path, -1, 0, "", 0, NULL);
}

char *rotation_name(char **paths) {
    for (char **path = paths; *path; path++) {
        if (!paths[1] || !g_regex_match_simple(PART_SUFFIX, *path, G_REGEX_RAW, 0))
            return g_strdup(*path);
    }
    return without_number(*paths);
}

bool rotation_is_exactly(const rotation *log, char **paths) {
    g_autofree char *stem = without_number(log->paths->pdata[0]);
    bool is_exact = true;
    for (guint i = 0; i < log->paths->len; i++)
        is_exact &= g_strv_contains((const char *const *)paths, log->paths->pdata[i]);
    for (char **path = paths; *path; path++) {
        g_autofree char *own = without_number(*path);
        is_exact &= g_ptr_array_find_with_equal_func(log->paths, *path, g_str_equal, NULL) ||
                    (log->paths->len > 1 && g_str_equal(own, stem));
    }
    return is_exact;
}

void rotation_clear(rotation *log) {
    g_ptr_array_unref(log->paths);
    g_ptr_array_unref(log->other_runs);
    g_ptr_array_unref(log->missing);
}
