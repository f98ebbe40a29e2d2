#include "bisect/builder/tree.h"

#include "process/words.h"

#include <elf.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const gint64 second = 1000000000;
static const gint64 long_ago = 315619200 * second; /* 1980, which zip still takes */

static void set_time(const char *path, gint64 written) {
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {written / second, written % second}};
    utimensat(AT_FDCWD, path, times, 0);
}

static void age_file(const char *path) {
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        set_time(path, long_ago);
}

/* The file by which make knows this one, if libtool has made it. Or NULL. */
static char *stand_in_for(const char *path) {
    static const char *const stand_ins[][2] = {
        {"(?:/\\.libs)?/([^/]+)\\.o$", "/\\1.lo"},
        {"/\\.libs/([^/]+)\\.so[.\\d]*$", "/\\1.la"},
        {"/\\.libs/([^/]+)$", "/\\1"}, /* the script that runs a program */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(stand_ins[i][0], G_REGEX_RAW, 0, NULL);
        if (g_regex_match(pattern, path, 0, NULL))
            return g_regex_replace(pattern, path, -1, 0, stand_ins[i][1], 0, NULL);
    }
    return NULL;
}

void age_output(const char *path) {
    g_autofree char *stand_in = stand_in_for(path);
    age_file(path);
    if (stand_in)
        age_file(stand_in);
}

void remove_output(const char *path) {
    g_autofree char *stand_in = stand_in_for(path);
    unlink(path);
    if (stand_in)
        unlink(stand_in);
}

static gint64 in_nanos(struct timespec time) {
    return (gint64)time.tv_sec * second + time.tv_nsec;
}

gint64 file_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return in_nanos(now);
}

bool is_written_before(const char *path, gint64 time) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && in_nanos(status.st_mtim) < time;
}

bool is_written_since(const char *path, gint64 time) {
    return is_written_before(path, G_MAXINT64) && !is_written_before(path, time);
}

static bool is_binary(const FTSENT *file) {
    const char *dot = strrchr(file->fts_name, '.');
    if (dot && g_strv_contains(WORD_LIST(".lo", ".la", ".gch", ".pch"), dot))
        return true;
    if (dot && g_strv_contains(WORD_LIST(".c", ".h", ".cpp", ".hpp", ".d", ".java", ".class"), dot))
        return false; /* only to save time: an object may have any name */
    char start[8] = {0};
    int descriptor = open(file->fts_path, O_RDONLY | O_CLOEXEC);
    bool is_read = descriptor >= 0 && read(descriptor, start, sizeof start - 1) > 0;
    if (descriptor >= 0)
        close(descriptor);
    return is_read && (g_str_has_prefix(start, ELFMAG) || g_str_has_prefix(start, "BC\xc0\xde") ||
                       g_strv_contains(WORD_LIST("!<arch>", "!<thin>"), start));
}

static bool holds_many_projects(const char *root) {
    struct stat here, home;
    return stat(root, &here) != 0 || g_str_equal(root, "/") || (here.st_mode & S_ISVTX) ||
           (stat(g_get_home_dir(), &home) == 0 && home.st_dev == here.st_dev &&
            home.st_ino == here.st_ino);
}

static void clear_dated_file(void *file) {
    g_free(((dated_file *)file)->path);
}

GArray *dated_files_new(void) {
    GArray *files = g_array_new(FALSE, FALSE, sizeof(dated_file));
    g_array_set_clear_func(files, clear_dated_file);
    return files;
}

GArray *find_binaries(const char *root, gint64 since, gint64 until) {
    GArray *found = dated_files_new();
    FTS *walk = holds_many_projects(root)
                    ? NULL
                    : fts_open((char *[]){(char *)root, NULL},
                               FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, NULL);
    for (FTSENT *file; walk && (file = fts_read(walk));) {
        if (file->fts_info == FTS_D && file->fts_level > 0 &&
            g_strv_contains(WORD_LIST(".git", ".hg", ".svn", ".cache"), file->fts_name))
            fts_set(walk, file, FTS_SKIP);
        if (file->fts_info != FTS_F)
            continue;
        gint64 written = in_nanos(file->fts_statp->st_mtim);
        if (written >= since && written < until && is_binary(file))
            g_array_append_val(found, ((dated_file){g_strdup(file->fts_path), written}));
    }
    if (walk)
        fts_close(walk);
    return found;
}

void age_files(const GArray *files) {
    for (guint i = 0; i < files->len; i++)
        age_file(g_array_index(files, dated_file, i).path);
}

void restore_ages(const GArray *files) {
    for (guint i = 0; i < files->len; i++) {
        const dated_file *file = &g_array_index(files, dated_file, i);
        if (is_written_before(file->path, long_ago + 1))
            set_time(file->path, file->written);
    }
}
