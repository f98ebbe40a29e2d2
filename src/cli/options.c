#include "cli/options.h"

#include <errno.h>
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

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

FILE *cli_open_output(cli_call *call, const char *path, bool force, const char *input) {
    struct stat old;
    bool exists = (is_standard_output(path) ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) == 0;
    if (exists && is_same_file(&old, input)) {
        cli_fail(call, "%s is the input file: choose another output", output_name(path));
        return NULL;
    }
    bool holds_nothing = exists && (S_ISCHR(old.st_mode) || S_ISFIFO(old.st_mode));
    FILE *out = is_standard_output(path) ? fdopen(dup(STDOUT_FILENO), "w")
                                         : fopen(path, force || holds_nothing ? "we" : "wxe");
    if (!out && errno == EEXIST)
        cli_fail(call, "%s exists: replace it with --force, or choose another name", path);
    else if (!out)
        cli_fail(call, "cannot write to %s: %s", output_name(path), g_strerror(errno));
    return out;
}

bool cli_close_output(cli_call *call, FILE *out, const char *path, int write_error) {
    if (fclose(out) != 0 && !write_error)
        write_error = errno;
    if (write_error)
        cli_fail(call, "cannot write to %s: %s", output_name(path), g_strerror(write_error));
    return !write_error;
}
