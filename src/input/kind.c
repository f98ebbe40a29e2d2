#include "input/kind.h"

static const struct {
    const char *pattern, *description;
} kinds[] = {
    [INPUT_TRACE] = {"\\A\\x89INQ", "an Inquest trace: try `inquest summary`"},
    [INPUT_HPROF] = {"\\AJAVA PROFILE 1\\.", "an HPROF heap dump: try `inquest heap`"},
    [INPUT_JFR] = {"\\AFLR\\x00", "a Flight Recorder file"},
    [INPUT_ELF] = {"\\A\\x7fELF", "a program or a core dump"},
    [INPUT_ARCHIVE] = {"\\A(PK\\x03\\x04|(?s:.{257})ustar)",
                       "an archive of files: unpack it first"},
    [INPUT_BINARY] = {"\\x00", "binary data"},
    [INPUT_CRASH_LOG] = {"(A fatal|An unexpected) error has been detected by (the )?(Java|HotSpot)|"
                         "There is insufficient memory for the Java Runtime Environment",
                         "an hs_err crash log: try `inquest crash`"},
    [INPUT_THREAD_DUMP] = {"Full thread dump |\"threadDump\"\\s*:|\"threadState\"\\s*:|^1TISIGINFO|"
                           "java\\.lang\\.Thread\\.State: |^#\\d+ \".*\"|^Thread \\d+: \\(state = |"
                           "^\".*\".* (nid=\\w|[Ii]d=\\d+ |- Thread t@\\d)",
                           "a thread dump: try `inquest threads`"},
    [INPUT_JIT_LOG] = {"^<hotspot_log", "a LogCompilation log: try `inquest jit`"},
    [INPUT_NDJSON] = {"\\A\\{\"kind\":",
                      "a trace in ndjson, which is for other tools: use the .inq file"},
    [INPUT_TEXT_TRACE] = {"\\b(New|Put|PutA|Add LR|Add PR) H1?:0x",
                          "the recorder JDK's trace.txt: try `inquest import trace.txt`"},
    [INPUT_CLASS_LIST] =
        {"^\\s*Class \\S+\\{",
         "the recorder JDK's class.txt: try `inquest import trace.txt --classes class.txt`"},
    [INPUT_GC_LOG] = {"\\]\\[gc[ ,\\]]|^GC\\(\\d+\\) |^Using \\w+\\s*$", "a GC log"},
    [INPUT_UNKNOWN] = {"", "of no known kind"},
};

static const GRegex *pattern_of(input_kind kind) {
    static GRegex *compiled[G_N_ELEMENTS(kinds)];
    if (g_once_init_enter(&compiled[kind]))
        g_once_init_leave(&compiled[kind], g_regex_new(kinds[kind].pattern,
                                                       G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL));
    return compiled[kind];
}

input_kind input_kind_of(const input *in) {
    slice head = input_head(in);
    for (input_kind kind = 0;; kind++) {
        if (g_regex_match_full(pattern_of(kind), head.start, (gssize)head.length, 0, 0, NULL, NULL))
            return kind;
    }
}

const char *input_kind_description(input_kind kind) {
    return kinds[kind].description;
}
