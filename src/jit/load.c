#include "jit/load.h"

#include "input/kind.h"
#include "jit/jfr_reader.h"
#include "jit/log_reader.h"

#define HOW_TO_LOG                                                                                 \
    "run the JVM with " JIT_FLAGS " -XX:LogFile=jit.log, or use `inquest jit -- java ...`"

static bool head_matches(const input *in, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    slice head = input_head(in);
    return g_regex_match_full(regex, head.start, (gssize)head.length, 0, 0, NULL, NULL);
}

/* Also a side file, the middle of a log, or no more than its first few bytes. */
static bool is_log(const input *in) {
    static const char *const openings[] = {"<?xml version='1.0' encoding='UTF-8'?>\n<hotspot_log",
                                           "<?xml version='1.0' encoding='UTF-8'?>\r\n<hotspot_log",
                                           "<start_compile_thread"};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        if (slice_has_prefix(slice_of(openings[i]), input_head(in)))
            return true;
    }
    return head_matches(in, "<(hotspot_log|start_compile_thread|uncommon_trap |"
                            "(task|task_queued|nmethod) compile_id='|bc code=')");
}

static char *wrong_kind(const input *in) {
    const char *name = input_name(in);
    input_kind kind = input_kind_of(in);
    if (kind == INPUT_JFR)
        return g_strdup_printf(
            "%s is a Flight Recorder file: try `jfr print --json --stack-depth 0 "
            "--events " JIT_JFR_EVENTS " FILE | inquest jit -`",
            name);
    if (kind != INPUT_CRASH_LOG &&
        head_matches(in, "\\]\\[(jit|deoptimization|codecache|compilation)\\b|"
                         "\\w::\\S+ (@ \\d+ )?\\((\\d+ bytes|native)\\)"))
        return g_strdup_printf(
            "%s is the text of -Xlog or -XX:+PrintCompilation, which says too little: " HOW_TO_LOG,
            name);
    if (kind == INPUT_UNKNOWN || kind == INPUT_GC_LOG)
        return g_strdup_printf("%s is not a LogCompilation log: " HOW_TO_LOG, name);
    return g_strdup_printf("%s is not a LogCompilation log: it is %s", name,
                           input_kind_description(kind));
}

jit_log *jit_load(input *in, const char *pattern, GError **error) {
    g_autofree char *problem = NULL;
    jit_log *log = NULL;
    bool is_jfr = input_kind_of(in) == INPUT_JFR_JSON;
    if (!input_head(in).length) {
        problem = input_problem(in) ? g_strdup(input_problem(in))
                                    : g_strdup_printf("%s is empty", input_name(in));
    } else if (head_matches(in, "<hotspot_log\\s[^>]*=\"")) {
        problem = g_strdup_printf("%s was rewritten by an XML tool, with other quotes: use the log "
                                  "as the JVM wrote it",
                                  input_name(in));
    } else if (is_jfr || is_log(in)) {
        log = jit_log_new(input_name(in), pattern);
        problem = is_jfr ? jit_read_jfr(log, in) : jit_read_log(log, in, pattern != NULL);
        jit_log_settle(log);
    } else {
        problem = wrong_kind(in);
    }
    if (problem)
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, problem);
    return log;
}
