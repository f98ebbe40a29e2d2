#include "crash/options.h"

#include "crash/scan.h"

crash_line crash_options_line(const crash_log *log) {
    return log->jvm.arguments.number ? log->jvm.arguments : log->jvm.summary;
}

/* What follows `start` in the last option that has it, or NULL. */
static const char *last_option(const crash_log *log, const char *start) {
    const char *options = crash_options_line(log).text, *found = NULL;
    for (const char *at = options; at && (at = strstr(at, start)); at++) {
        if (at > options && at[-1] == ' ')
            found = at + strlen(start);
    }
    return found;
}

bool crash_has_option(const crash_log *log, const char *start) {
    return last_option(log, start);
}

bool crash_flag_is_on(const crash_log *log, const char *name) {
    g_autofree char *enabling = g_strconcat("-XX:+", name, NULL);
    g_autofree char *disabling = g_strconcat("-XX:-", name, NULL);
    const char *on = last_option(log, enabling), *off = last_option(log, disabling);
    return on && (!off || on > off);
}

static crash_figure size_in(const char *text, crash_line line) {
    slice rest = text ? (slice){text, strcspn(text, " ")} : slice_of("");
    crash_figure size = {.line = line};
    return scan_size(&rest, &size.value) && rest.length == 0 ? size : (crash_figure){0};
}

crash_figure crash_option_size(const crash_log *log, const char *start) {
    return size_in(last_option(log, start), crash_options_line(log));
}

crash_figure crash_max_heap(const crash_log *log) {
    CRASH_EACH(crash_line, flag, log->flags) {
        const char *value = strstr(flag->text, "= ");
        if (value && crash_has(flag->text, " MaxHeapSize "))
            return size_in(value + strlen("= "), *flag);
    }
    crash_figure asked = crash_option_size(log, "-Xmx");
    if (crash_known(asked))
        return asked;
    return (crash_figure){log->jvm.heap.end - log->jvm.heap.start, log->jvm.oops_mode};
}

static bool matches(const char *pattern, const char *word) {
    return g_regex_match_simple(pattern, word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static void add_word(GString *command, const char *word) {
    if (!g_str_equal(word, "...") || !g_str_has_suffix(command->str, " ..."))
        g_string_append_printf(command, " %s", word);
}

/* The words that follow a line's label. */
static GStrv words_in(crash_line line) {
    const char *colon = line.text ? strchr(line.text, ':') : NULL;
    g_autofree char *rest = g_strdup(colon ? colon + 1 : "");
    return g_strsplit(g_strstrip(rest), " ", -1);
}

/* Only the JVM's own switches and sizes, which are no secret. */
static void add_options(GString *command, const crash_log *log) {
    enum {
        LONGEST = 160
    };
    static const char harmless[] =
        "^-(XX:[+-][A-Z]\\w+|XX:[A-Z]\\w+=\\d{1,10}[kKmMgG]?|"
        "X(ms|mx|mn|ss)\\d+[kKmMgG]?|Xint|Xcomp|Xbatch|Xcheck:jni|[ed]s?a)$";
    g_auto(GStrv) options = words_in(log->jvm.arguments);
    for (char **option = options; *option; option++)
        add_word(command, command->len < LONGEST && matches(harmless, *option) ? *option : "...");
}

static void add_program(GString *command, const crash_log *log) {
    g_auto(GStrv) words = words_in(log->jvm.command);
    const char *name = *words ? *words : "";
    for (const char *slash; (slash = strpbrk(name, "/\\"));)
        name = slash + 1;
    bool is_jar = matches("^[\\w.+-]+\\.[jw]ar$", name);
    bool is_class = name == *words && matches("^(\\w+\\.)*[A-Z]\\w*$", name);
    if (is_jar || is_class)
        g_string_append_printf(command, "%s %s%s", is_jar ? " -jar" : " -cp",
                               is_jar ? (name == *words ? "" : ".../") : "... ", name);
    if (!(is_jar || is_class) || words[1])
        add_word(command, "...");
}

char *crash_bisect_command(const crash_log *log) {
    GString *command = g_string_new("inquest bisect jvm -- java");
    if (log) {
        add_options(command, log);
        add_program(command, log);
    } else {
        add_word(command, "...");
    }
    return g_string_free(command, FALSE);
}
