#include "cli/options.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct unit {
    const char *suffixes; /* alternatives, as a regular expression */
    double scale;
} unit;

/* Far more than anyone means, and little enough to turn milliseconds into 64-bit nanoseconds. */
#define LONGEST_MILLIS 1e12
#define LARGEST_BYTES 1e18

static bool parse_quantity(const char *text, const unit *units, double limit, uint64_t *quantity) {
    for (; units->suffixes; units++) {
        g_autofree char *pattern = g_strdup_printf("^[0-9]+(\\.[0-9]+)? ?(%s)$", units->suffixes);
        if (!g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            continue;
        double scaled = g_ascii_strtod(text, NULL) * units->scale + 0.5;
        if (scaled < 1 || scaled > limit)
            return false;
        *quantity = (uint64_t)scaled;
        return true;
    }
    return false;
}

bool cli_parse_millis(cli_call *call, const char *option, const char *text, uint64_t *millis) {
    static const unit units[] = {{"ms", 1},     {"s", 1e3},     {"m|min", 60e3},
                                 {"h", 3600e3}, {"d", 86400e3}, {0}};
    if (parse_quantity(text, units, LONGEST_MILLIS, millis))
        return true;
    cli_fail(call, "%s needs a duration such as 200ms, 30s, 5m or 2h, not `%s`", option, text);
    return false;
}

bool cli_parse_count(cli_call *call, const char *option, const char *text, uint64_t most,
                     uint64_t *count) {
    if (!text || g_ascii_string_to_unsigned(text, 10, 1, most, count, NULL))
        return true;
    cli_fail(call, "%s needs a number from 1 to %" PRIu64 ", not `%s`", option, most, text);
    return false;
}

bool cli_parse_seconds(cli_call *call, const char *option, const char *text, double *seconds) {
    if (!text)
        return true;
    bool is_bare = *text && strspn(text, "0123456789.") == strlen(text);
    g_autofree char *with_unit = g_strconcat(text, is_bare ? "s" : "", NULL);
    uint64_t millis = 0;
    bool is_valid = cli_parse_millis(call, option, with_unit, &millis);
    *seconds = (double)millis / 1000;
    return is_valid;
}

bool cli_parse_bytes(cli_call *call, const char *option, const char *text, uint64_t *bytes) {
    static const unit units[] = {{"B?", 1},           {"K(i?B)?", 0x1p10}, {"M(i?B)?", 0x1p20},
                                 {"G(i?B)?", 0x1p30}, {"T(i?B)?", 0x1p40}, {0}};
    if (parse_quantity(text, units, LARGEST_BYTES, bytes))
        return true;
    cli_fail(call, "%s needs a size such as 500M or 2G, not `%s`", option, text);
    return false;
}

static bool is_standard_output(const char *path) {
    return g_str_equal(path, "-");
}

static const char *output_name(const char *path) {
    return is_standard_output(path) ? "standard output" : path;
}

static bool is_same_file(const struct stat *file, const char *input) {
    struct stat other;
    return (g_str_equal(input, "-") ? fstat(STDIN_FILENO, &other) : stat(input, &other)) == 0 &&
           other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool holds_nothing(const struct stat *file) {
    return S_ISCHR(file->st_mode) || S_ISFIFO(file->st_mode);
}

static bool refuse_output(cli_call *call, const char *path, int error) {
    if (error == EEXIST)
        cli_fail(call, "%s exists: replace it with --force, or choose another name", path);
    else
        cli_fail(call, "cannot write to %s: %s", output_name(path), g_strerror(error));
    return false;
}

bool cli_check_output(cli_call *call, const char *path, bool force, const char *const *inputs) {
    struct stat old;
    if ((is_standard_output(path) ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) != 0) {
        g_autofree char *directory = g_path_get_dirname(path);
        if (errno != ENOENT || !*path || access(directory, W_OK | X_OK) != 0)
            return refuse_output(call, path, errno);
        return true;
    }
    for (; *inputs && !S_ISCHR(old.st_mode); inputs++) {
        if (is_same_file(&old, *inputs)) {
            cli_fail(call, "%s is the input file: choose another output", output_name(path));
            return false;
        }
    }
    if (is_standard_output(path))
        return true;
    if (S_ISDIR(old.st_mode))
        return refuse_output(call, path, EISDIR);
    if (!force && !holds_nothing(&old))
        return refuse_output(call, path, EEXIST);
    return access(path, W_OK) == 0 || refuse_output(call, path, errno);
}

FILE *cli_open_output(cli_call *call, const char *path, bool force, const char *input) {
    if (!cli_check_output(call, path, force, (const char *const[]){input, NULL}))
        return NULL;
    bool may_exist = force || access(path, F_OK) == 0; /* the check has let it pass */
    FILE *out = is_standard_output(path) ? fdopen(dup(STDOUT_FILENO), "w")
                                         : fopen(path, may_exist ? "we" : "wxe");
    if (!out)
        refuse_output(call, path, errno);
    return out;
}

bool cli_close_output(cli_call *call, FILE *out, const char *path, int write_error) {
    if (fclose(out) != 0 && !write_error)
        write_error = errno;
    if (write_error)
        cli_fail(call, "cannot write to %s: %s", output_name(path), g_strerror(write_error));
    return !write_error;
}

void cli_discard_output(const char *path) {
    struct stat file;
    if (!is_standard_output(path) && lstat(path, &file) == 0 && S_ISREG(file.st_mode))
        unlink(path);
}
