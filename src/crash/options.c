#include "crash/options.h"

#include "crash/scan.h"

const crash_notable_option crash_notable_options[] = {
    {"-Xverify:none", .risk = "lets bad bytecode crash the JVM"},
    {"-noverify", .risk = "lets bad bytecode crash the JVM"},
    {"-XX:-BytecodeVerificationRemote", .risk = "lets bad bytecode crash the JVM"},
    {"-XX:+AggressiveOpts", .risk = "turns on optimizations that are not ready"},
    {"-XX:+UseFastAccessorMethods", .risk = "is little tested"},
    {"-XX:+UnlockExperimentalVMOptions", .risk = "admits options that are little tested"},
    {"-XX:+CMSIncrementalMode", .risk = "is little tested"},
    {"-XX:+UseJVMCICompiler", .risk = "replaces the usual compiler"},
    {"-XX:-UseCompressedClassPointers", .risk = "is little tested"},
    {"-XX:+AllowUserSignalHandlers",
     .risk = "lets native code take signals that the JVM depends on"},
    {"-XX:+AllowRedefinitionToAddDeleteMethods", .risk = "is little tested"},
    {"-Xcomp", .risk = "compiles code that has never run"},
    {"-Xbootclasspath/p:", .risk = "replaces classes of the JDK"},
    {"--patch-module=", .risk = "replaces classes of the JDK"},
    {"-agentpath:", .risk = "loads native code that can do anything"},
    {"-agentlib:", .risk = "loads native code that can do anything"},
    {"-javaagent:", .risk = "loads an agent that can rewrite any class"},
    {"-XX:+UseG1GC", .gc = "g1"},
    {"-XX:+UseConcMarkSweepGC", .gc = "cms"},
    {"-XX:+UseParallelGC", .gc = "parallel"},
    {"-XX:+UseParallelOldGC", .gc = "parallel"},
    {"-XX:+UseSerialGC", .gc = "serial"},
    {"-XX:+UseShenandoahGC", .gc = "shenandoah"},
    {"-XX:+UseZGC", .gc = "z"},
    {.start = "-XX:+AbortVMOnSafepointTimeout"},
    {.start = "-XX:+UseGCLogFileRotation"},
    {.start = "-XX:+UseLargePages"},
    {.start = "-XX:HandshakeTimeout="},
    {.start = "-XX:MallocLimit="},
    {.start = "-Xbootclasspath:"},
    {.start = "-Xbootclasspath/a:"},
    {0},
};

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

/* The value of a flag under [Global flags], and what follows it; or NULL. */
static const char *flag_value(const crash_log *log, slice name, crash_line *line) {
    for (EACH_ITEM(crash_line, flag, log->flags)) {
        slice rest = slice_of(flag->text);
        scan_word(&rest); /* its type */
        if (slice_equal(scan_word(&rest), name)) {
            *line = *flag;
            return scan_after(rest, "= ").start;
        }
    }
    return NULL;
}

static crash_figure flag_size(const crash_log *log, slice name) {
    crash_line line = {0};
    const char *value = flag_value(log, name, &line);
    return size_in(value, line);
}

static crash_figure reserved_heap(const crash_log *log) {
    return (crash_figure){log->jvm.heap.end - log->jvm.heap.start, log->jvm.oops_mode};
}

/* What looks like -Xmx may be part of a property's value, so it counts least. */
crash_figure crash_max_heap(const crash_log *log) {
    crash_figure flag = flag_size(log, slice_of("MaxHeapSize"));
    return crash_known(flag)                 ? flag
           : crash_known(reserved_heap(log)) ? reserved_heap(log)
                                             : crash_option_size(log, "-Xmx");
}

static bool confirms_size(const crash_log *log, const char *option) {
    uint64_t size = size_in(option + strlen("-Xmx"), (crash_line){0}).value;
    if (g_str_has_prefix(option, "-Xss"))
        return size == flag_size(log, slice_of("ThreadStackSize")).value << 10;
    if (g_str_has_prefix(option, "-Xmn"))
        return size == flag_size(log, slice_of("NewSize")).value;
    if (g_str_has_prefix(option, "-Xms"))
        return size == flag_size(log, slice_of("InitialHeapSize")).value;
    return size == flag_size(log, slice_of("MaxHeapSize")).value ||
           size == reserved_heap(log).value;
}

bool crash_confirms_option(const crash_log *log, const char *option) {
    slice rest = slice_of(option);
    if (!slice_skip(&rest, "-XX:"))
        return crash_has_any(option, "^-Xmx|^-Xms|^-Xmn|^-Xss") && confirms_size(log, option);
    const char *setting = slice_skip(&rest, "+")   ? "true "
                          : slice_skip(&rest, "-") ? "false "
                                                   : NULL;
    crash_line line;
    const char *value = flag_value(log, scan_word(&rest), &line);
    if (!value || setting)
        return value && g_str_has_prefix(value, setting);
    if (!slice_skip(&rest, "=") || !g_ascii_isdigit(*value))
        return false;
    crash_figure size = size_in(rest.start, line);
    double asked = crash_known(size) ? (double)size.value : g_ascii_strtod(rest.start, NULL);
    return asked == g_ascii_strtod(value, NULL);
}

const char *crash_collector_asked_for(const crash_log *log) {
    for (const crash_notable_option *each = crash_notable_options; each->start; each++) {
        if (each->gc && crash_flag_is_on(log, each->start + strlen("-XX:+")))
            return each->gc;
    }
    return NULL;
}
