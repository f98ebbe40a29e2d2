/* Every line of every log comes through here, which is why these are not regular expressions. Each
 * take_ function may leave `rest` anywhere if it fails. */
#include "input/prefixes.h"

enum {
    LONGEST_NAME = 160,
    MOST_LAYERS = 6
};

/* In a shape, 9 is a digit, A a letter, and _ a digit or a space. */
static bool take_shape(slice *rest, const char *shape) {
    size_t length = 0;
    for (; shape[length]; length++) {
        char byte = length < rest->length ? rest->start[length] : 0;
        char wanted = shape[length];
        if (!(wanted == '9'   ? g_ascii_isdigit(byte)
              : wanted == 'A' ? g_ascii_isalpha(byte)
              : wanted == '_' ? g_ascii_isdigit(byte) || byte == ' '
                              : byte == wanted))
            return false;
    }
    *rest = slice_from(*rest, length);
    return true;
}

static bool take_all(slice *rest, const char *shape) {
    bool any = false;
    while (take_shape(rest, shape))
        any = true;
    return any;
}

/* Of a host, a container or a program. */
static bool take_name(slice *rest, slice *name) {
    size_t length = 0;
    for (; length < MIN(rest->length, LONGEST_NAME); length++) {
        char byte = rest->start[length];
        if (!g_ascii_isalnum(byte) && byte != '-' && byte != '_' && byte != '.' && byte != '/' &&
            byte != '@')
            break;
    }
    *name = (slice){rest->start, length};
    *rest = slice_from(*rest, length);
    return length > 0;
}

/* One space ends a prefix, and any more are the line's own. An editor may have trimmed it. */
static bool take_gap(slice *rest) {
    return rest->length == 0 || slice_skip(rest, " ") || slice_skip(rest, "\t");
}

static bool take_time(slice *rest) {
    if (!take_shape(rest, "9999-99-99T") && !take_shape(rest, "9999-99-99 ") &&
        !take_shape(rest, "9999/99/99 "))
        take_shape(rest, "AAA _9 ");
    if (!take_shape(rest, "99:99:99"))
        return false;
    if (take_shape(rest, ".9") || take_shape(rest, ",9"))
        take_all(rest, "9");
    if (take_shape(rest, "+99") || take_shape(rest, "-99")) {
        slice_skip(rest, ":");
        take_shape(rest, "99");
    }
    slice_skip(rest, "Z");
    return true;
}

/* Those that follow a time. */

/* stdout F */
static bool take_cri(slice *rest, prefixes *found) {
    slice stream = {rest->start, strlen("stdout")};
    if (!slice_skip(rest, "stdout ") && !slice_skip(rest, "stderr "))
        return false;
    found->stream = stream;
    found->is_partial = slice_skip(rest, "P");
    return (found->is_partial || slice_skip(rest, "F")) && take_gap(rest);
}

/* host java[123]:     Heroku has no host. */
static bool take_syslog(slice *rest, prefixes *found) {
    const char *start = rest->start;
    slice name;
    if (!take_name(rest, &name))
        return false;
    bool has_host = slice_skip(rest, " ");
    if (has_host && !take_name(rest, &name))
        return false;
    bool has_pid = slice_skip(rest, "[") && take_name(rest, &name) && slice_skip(rest, "]");
    found->source = slice_between(start, rest->start);
    found->is_from_syslog = true;
    /* `INFO Server: ` is an application's own. */
    bool is_likely = has_pid || (has_host && !g_ascii_isupper(*start) && !found->doubts_syslog);
    return is_likely && slice_skip(rest, ":") && take_gap(rest);
}

/* [APP/PROC/WEB/0] OUT */
static bool take_cloud_foundry(slice *rest, prefixes *found) {
    return slice_skip(rest, "[") && take_name(rest, &found->source) &&
           (slice_skip(rest, "] OUT") || slice_skip(rest, "] ERR")) && take_gap(rest);
}

/* 01O */
static bool take_gitlab(slice *rest, G_GNUC_UNUSED prefixes *found) {
    return (take_shape(rest, "99O") || take_shape(rest, "99E")) &&
           (slice_skip(rest, "+") || take_gap(rest));
}

/* INFO  [stdout] (default task-1) */
static bool take_wildfly(slice *rest, G_GNUC_UNUSED prefixes *found) {
    return (slice_skip(rest, "INFO  [stdout] (") || slice_skip(rest, "ERROR [stderr] (")) &&
           slice_cut(rest, ") ", NULL);
}

typedef bool prefix_taker(slice *rest, prefixes *found);

static bool attempt(prefix_taker *take, slice *line, prefixes *found) {
    slice rest = *line;
    prefixes more = *found;
    if (!take(&rest, &more))
        return false;
    *line = rest;
    *found = more;
    return true;
}

static bool take_stamp(slice *rest, prefixes *found) {
    bool is_bracketed = slice_skip(rest, "[");
    if (!take_time(rest) || (is_bracketed && !slice_skip(rest, "]")))
        return false;
    if (is_bracketed && (take_shape(rest, "A:") || slice_skip(rest, " :"))) { /* TeamCity */
        take_all(rest, "\t");
        if (slice_skip(rest, " ["))
            slice_cut(rest, "]", NULL);
    }
    if (!take_gap(rest))
        return false;
    static prefix_taker *const followers[] = {take_cri, take_syslog, take_cloud_foundry,
                                              take_gitlab, take_wildfly};
    for (size_t i = 0; i < G_N_ELEMENTS(followers) && !attempt(followers[i], rest, found);)
        i++;
    return true;
}

/* [  123.456789] host java[123]: */
static bool take_monotonic(slice *rest, prefixes *found) {
    return slice_skip(rest, "[") && take_all(rest, "_") && take_shape(rest, ".999999] ") &&
           take_syslog(rest, found);
}

/* docker compose's `web-1  | `, and the Service Wrapper's `INFO   | jvm 1    | TIME | `. */
static bool take_column(slice *rest, prefixes *found) {
    if (!take_name(rest, &found->source) || !take_all(rest, " ") || !slice_skip(rest, "|"))
        return false;
    if (slice_skip(rest, " jvm "))
        return slice_cut(rest, "| ", NULL) && take_time(rest) && slice_skip(rest, " |") &&
               take_gap(rest);
    return !g_ascii_isupper(*found->source.start) && take_gap(rest);
}

/* Maven's `[ERROR] `, Ant's `   [junit] `, sbt's `[info] `, and kubectl's `[pod/NAME/app] `. */
static bool take_tag(slice *rest, prefixes *found) {
    static const char *const tags[] = {"INFO",   "WARNING", "WARN",  "ERROR", "DEBUG",
                                       "info",   "warn",    "error", "java",  "junit",
                                       "junit4", "testng",  "exec",  "javac", NULL};
    slice tag;
    take_all(rest, " ");
    if (!slice_skip(rest, "[") || !take_name(rest, &tag) || !slice_skip(rest, "]") ||
        !take_gap(rest))
        return false;
    if (slice_starts(tag, "pod/")) {
        found->source = tag;
        return true;
    }
    for (const char *const *known = tags; *known; known++) {
        if (slice_is(tag, *known))
            return true;
    }
    return false;
}

/* #12 3.456 */
static bool take_buildkit(slice *rest, prefixes *found) {
    const char *start = rest->start;
    if (!slice_skip(rest, "#") || !take_all(rest, "9"))
        return false;
    found->source = slice_between(start, rest->start);
    return slice_skip(rest, " ") && take_all(rest, "9") && slice_skip(rest, ".") &&
           take_all(rest, "9") && take_gap(rest);
}

/* JOB, a tab, STEP, a tab and a time, from `gh run view --log`. */
static bool take_job_and_step(slice *rest, prefixes *found) {
    return slice_cut(rest, "\t", &found->source) && slice_cut(rest, "\t", NULL) &&
           take_stamp(rest, found);
}

static bool take_one(slice *line, prefixes *found) {
    char first = line->length ? *line->start : 0;
    if (first == '[')
        return attempt(take_stamp, line, found) || attempt(take_tag, line, found) ||
               attempt(take_monotonic, line, found);
    if (first == ' ')
        return attempt(take_tag, line, found);
    if (first == '#')
        return attempt(take_buildkit, line, found);
    slice start = {line->start, MIN(line->length, LONGEST_NAME)};
    return g_ascii_isalnum(first) &&
           (attempt(take_stamp, line, found) ||
            (slice_contains(start, "|") && attempt(take_column, line, found)) ||
            (slice_contains(start, "\t") && attempt(take_job_and_step, line, found)));
}

bool prefixes_take(slice *line, bool expected, prefixes *found) {
    int layers = 0;
    for (; layers < MOST_LAYERS; layers++) {
        slice rest = *line;
        bool is_bare_time = take_time(&rest) && slice_trim(rest).length == 0;
        bool is_dumps = rest.length == 0 && (layers > 0 || slice_contains(*line, " "));
        if (is_bare_time && (!expected || is_dumps))
            break;
        if (!take_one(line, found))
            break;
    }
    return layers > 0;
}
