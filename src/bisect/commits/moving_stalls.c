/* A stall that misses its line lets a bad commit pass, and the blame falls on the one that moved
 * it. */
#include "bisect/commits/moving_stalls.h"
#include "bisect/commits/git.h"
#include "process/patterns.h"

static guint64 number_in(const GMatchInfo *match, int group, guint64 otherwise) {
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits && *digits ? g_ascii_strtoull(digits, NULL, 10) : otherwise;
}

/* A line within a change stays as far into what has replaced it. */
static guint64 moved_line(const char *patch, guint64 line) {
    g_autoptr(GRegex) hunk = pattern_new("^@@ -(\\d+)(?:,(\\d+))? \\+(\\d+)(?:,(\\d+))? @@", NULL);
    guint64 moved = line;
    for (EACH_MATCH(match, hunk, patch)) {
        guint64 removed = number_in(match, 2, 1);
        guint64 added = number_in(match, 4, 1);
        guint64 old_start =
            number_in(match, 1, 0) + !removed; /* an empty range names the line before */
        guint64 new_start = number_in(match, 3, 0) + !added;
        if (line < old_start)
            break;
        if (line < old_start + removed)
            return new_start + MIN(line - old_start, added ? added - 1 : 0);
        moved = line - (old_start + removed) + new_start + added;
    }
    return moved;
}

/* NULL unless just one path ends so. */
static char *path_in(const char *commit, const char *ending) {
    g_auto(GStrv) paths = git_list(
        NULL, NULL, WORD_LIST("ls-tree", "--full-tree", "-r", "-z", "--name-only", commit));
    g_autofree char *suffix = g_strconcat("/", ending, NULL);
    const char *found = NULL;
    unsigned count = 0;
    for (char **path = paths; *path; path++) {
        if (g_str_equal(*path, ending) || g_str_has_suffix(*path, suffix)) {
            found = *path;
            count++;
        }
    }
    return count == 1 ? g_strdup(found) : NULL;
}

static char *renamed(const char *path, const char *from, const char *to) {
    g_auto(GStrv) fields = git_list(NULL, NULL,
                                    WORD_LIST("diff-tree", "-r", "-z", "-M", "--name-status",
                                              "--diff-filter=R", from, to, "--", ":(top)"));
    for (char **field = fields; field[0] && field[1] && field[2]; field += 3) {
        if (g_str_equal(field[1], path))
            return g_strdup(field[2]);
    }
    return NULL;
}

/* Without their indents. NULL if the commit lacks the file. */
static GStrv lines_of(const char *commit, const char *path) {
    g_autofree char *name = g_strconcat(commit, ":", path, NULL);
    g_autofree char *text = git_ask(NULL, "cat-file", "blob", name);
    GStrv lines = text ? g_strsplit(text, "\n", -1) : NULL;
    for (char **line = lines; line && *line; line++)
        g_strstrip(*line);
    return lines;
}

/* A diff shows a function that has moved as one removed and another added. */
static guint64 nearest_alike(char **lines, const char *text, guint64 line) {
    gint64 best = 0;
    for (gint64 number = 1; lines[number - 1]; number++) {
        if (g_str_equal(lines[number - 1], text) &&
            (!best || ABS(number - (gint64)line) < ABS(best - (gint64)line)))
            best = number;
    }
    return best ? (guint64)best : line;
}

static void move_stall(stall *self, const char *from, const char *to) {
    g_autofree char *path = path_in(from, self->name);
    g_auto(GStrv) before = path ? lines_of(from, path) : NULL;
    if (!before || !self->number || self->number > g_strv_length(before))
        return;
    g_auto(GStrv) after = lines_of(to, path);
    g_autofree char *new_path = after ? g_strdup(path) : renamed(path, from, to);
    if (!after && !(new_path && (after = lines_of(to, new_path))))
        return;
    g_autofree char *old_file = g_strconcat(":(top,literal)", path, NULL);
    g_autofree char *new_file = g_strconcat(":(top,literal)", new_path, NULL);
    g_autofree char *patch =
        git_ask(NULL, "diff-tree", "-r", "-M", "-U0", from, to, "--", old_file, new_file);
    self->number = nearest_alike(after, before[self->number - 1],
                                 moved_line(patch ? patch : "", self->number));
    if (!g_str_equal(path, new_path)) {
        g_autofree char *name = g_path_get_basename(new_path);
        self->name = g_intern_string(name);
    }
}

void commit_move_stalls(stall_plan *plan, const char *from, const char *to) {
    for (stall *each = plan->stalls; each < plan->stalls + plan->count; each++) {
        if (each->kind == STALL_LINE)
            move_stall(each, from, to);
    }
}
