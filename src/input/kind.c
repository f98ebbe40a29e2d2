#include "input/kind.h"

/* clang-format off */
#define NAMED(name) name, name
#define ADVISED(name, advice) name, name ": " advice
/* clang-format on */

/* Up to e_type, which e_machine follows. */
#define ELF_IDENT "\\A\\x7fELF(?s:.{12})"

static const struct {
    const char *pattern, *name, *description;
} kinds[] = {
    [INPUT_TRACE] = {"\\A\\x89INQ", ADVISED("an Inquest trace", "try `inquest summary`")},
    [INPUT_HPROF] = {"\\AJAVA PROFILE 1\\.", ADVISED("an HPROF heap dump", "try `inquest heap`")},
    [INPUT_JFR] = {"\\AFLR\\x00", NAMED("a Flight Recorder file")},
    [INPUT_CORE] = {ELF_IDENT "(\\x04\\x00|\\x00\\x04)",
                    ADVISED("a core dump", "try `inquest crash --core`")},
    [INPUT_RISCV] = {ELF_IDENT "(?s:..)\\xf3\\x00", ADVISED("RISC-V code", "try `inquest lint`")},
    [INPUT_ELF] = {"\\A\\x7fELF", NAMED("a program or a library")},
    [INPUT_AR] = {"\\A!<arch>\\n(?!debian-binary)", NAMED("a static library")},
    [INPUT_ARCHIVE] = {"\\A(PK\\x03\\x04|(?s:.{257})ustar)",
                       ADVISED("an archive of files", "unpack it first")},
    [INPUT_PACKED] = {"\\A(\\xfd7zXZ|BZh\\d1AY|\\x04\\x22\\x4d\\x18)",
                      ADVISED("compressed with xz, bzip2 or lz4", "unpack it first")},
    [INPUT_WIDE] = {"\\A(([\\t\\r\\n -~]\\x00){16}|(\\x00[\\t\\r\\n -~]){16})",
                    ADVISED("UTF-16 with no byte order mark", "save it as UTF-8")},
    [INPUT_BINARY] = {"\\x00", NAMED("binary data")},
    [INPUT_JFR_JSON] = {"^[ \\t]*\\{\\s*\"recording\"",
                        ADVISED("a Flight Recorder file in JSON", "try `inquest jit`")},
    [INPUT_CRASH_LOG] = {"(A fatal|An unexpected) error has been detected by (the )?(Java|HotSpot)|"
                         "There is insufficient memory for the Java Runtime Environment",
                         ADVISED("an hs_err crash log", "try `inquest crash`")},
    [INPUT_THREAD_DUMP] = {"Full thread dump |\"threadDump\"\\s*:|\"threadState\"\\s*:|^1TISIGINFO|"
                           "java\\.lang\\.Thread\\.State: |^#\\d+ \".*\"|^Thread \\d+: \\(state = |"
                           "^\"[^\"\\n]*+\".* (nid=\\w|[Ii]d=\\d+ |- Thread t@\\d)",
                           ADVISED("a thread dump", "try `inquest threads`")},
    [INPUT_JIT_LOG] = {"^<(hotspot_log|start_compile_thread)",
                       ADVISED("a LogCompilation log", "try `inquest jit`")},
    [INPUT_COMPILE_COMMANDS] = {"\\A\\s*\\[\\s*\\{\\s*\"(directory|arguments|command|file)\"\\s*:",
                                ADVISED("a build's compile commands",
                                        "try `inquest bisect flags`")},
    [INPUT_NDJSON] = {"\\A\\{\"kind\":",
                      ADVISED("a trace in ndjson, which is for other tools", "use the .inq file")},
    [INPUT_TEXT_TRACE] = {"\\b(New|Put|PutA|Add LR|Add PR) H1?:0x",
                          ADVISED("the recorder JDK's trace.txt",
                                  "try `inquest import trace.txt`")},
    [INPUT_CLASS_LIST] = {"^[ \\t]*Class \\S+\\{",
                          ADVISED("the recorder JDK's class.txt",
                                  "try `inquest import trace.txt --classes class.txt`")},
    [INPUT_GC_LOG] = {"\\]\\[gc[ ,\\]]|^GC\\(\\d+\\) |^Using \\w+\\s*$", NAMED("a GC log")},
    [INPUT_UNKNOWN] = {"", NAMED("of no known kind")},
};

static GRegex *compile(input_kind kind, GRegexCompileFlags flags) {
    return g_regex_new(kinds[kind].pattern, G_REGEX_RAW | G_REGEX_MULTILINE | flags, 0, NULL);
}

static const GRegex *pattern_of(input_kind kind) {
    static GRegex *compiled[G_N_ELEMENTS(kinds)];
    if (g_once_init_enter(&compiled[kind]))
        g_once_init_leave(&compiled[kind], compile(kind, 0));
    return compiled[kind];
}

static bool matches(const GRegex *pattern, slice text) {
    return g_regex_match_full(pattern, text.start, (gssize)text.length, 0, 0, NULL, NULL);
}

input_kind input_kind_of(const input *in) {
    input_kind kind = 0;
    while (!matches(pattern_of(kind), input_head(in)))
        kind++;
    return kind;
}

/* As a log has, that was truncated under its writer. */
static bool is_text_with_nuls(slice head) {
    g_autoptr(GRegex) control = g_regex_new("[\\x01-\\x06\\x0e-\\x1a]", G_REGEX_RAW, 0, NULL);
    return !matches(control, head);
}

input_kind input_kind_within(input *in) {
    input_kind kind = input_kind_of(in);
    bool may_be_log = kind == INPUT_THREAD_DUMP || kind >= INPUT_GC_LOG ||
                      (kind == INPUT_BINARY && is_text_with_nuls(input_head(in)));
    if (!may_be_log)
        return kind;
    g_autoptr(GRegex) crash = compile(INPUT_CRASH_LOG, G_REGEX_OPTIMIZE);
    g_autoptr(GRegex) dump = compile(INPUT_THREAD_DUMP, G_REGEX_OPTIMIZE);
    g_autoptr(GRegex) trace = compile(INPUT_TEXT_TRACE, G_REGEX_OPTIMIZE);
    input_allow_long_lines(in);
    for (slice lines; input_next_block(in, &lines);) {
        if (matches(crash, lines))
            return INPUT_CRASH_LOG;
        if (kind != INPUT_THREAD_DUMP && matches(trace, lines))
            return INPUT_TEXT_TRACE;
        if (kind != INPUT_THREAD_DUMP && matches(dump, lines))
            kind = INPUT_THREAD_DUMP;
    }
    return kind;
}

const char *input_kind_name(input_kind kind) {
    return kinds[kind].name;
}

const char *input_kind_description(input_kind kind) {
    return kinds[kind].description;
}
