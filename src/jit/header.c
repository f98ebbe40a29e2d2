#include "jit/header.h"

static uint64_t size_in(const char *text) {
    static const char units[] = "kmg";
    char *end;
    uint64_t number = g_ascii_strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
    return unit ? number << 10 * (unit - units + 1) : number;
}

/* The last mention of an option wins, as in the JVM. */
static void read_option(jit_options *options, const char *text) {
    slice rest = slice_of(text);
    slice_skip(&rest, "-XX:"); /* which a flags file leaves out */
    if (slice_is(rest, "-Xint") || slice_is(rest, "-Xmixed") || slice_is(rest, "-Xcomp")) {
        options->is_interpreted = slice_is(rest, "-Xint");
    } else if (slice_skip(&rest, "TieredStopAtLevel=")) {
        int64_t level = text_integer(rest, JIT_TOP_LEVEL);
        options->stop_level = (int)CLAMP(level, 0, JIT_TOP_LEVEL);
        options->is_interpreted = level == 0;
    } else if (slice_skip(&rest, "ReservedCodeCacheSize=")) {
        options->cache_size = size_in(rest.start);
    } else if (rest.length && slice_is(slice_from(rest, 1), "OmitStackTraceInFastThrow")) {
        options->keeps_stack_traces = *rest.start == '-';
    } else if (rest.length && slice_is(slice_from(rest, 1), "LogCompilation")) {
        options->is_logged = *rest.start == '+';
    }
}

void jit_read_header_text(jit_log *log, jit_element element, const char *text) {
    slice rest = slice_trim(slice_of(text)), version = rest;
    if (element == TAG_args || element == TAG_flags) {
        g_auto(GStrv) words = g_strsplit_set(text, " \r\n", -1);
        for (char **word = words; *word; word++)
            read_option(&log->options, *word);
    } else if (element == TAG_release ||
               /* Up to JDK 8, the release is HotSpot's own number. */
               (slice_cut(&rest, "JRE (", NULL) && slice_cut(&rest, ")", &version))) {
        g_free(log->version);
        log->version = slice_dup(version);
    }
}
