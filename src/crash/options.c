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
