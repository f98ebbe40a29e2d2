/* The lines that start with #: the error, the JVM and the problematic frame. */
#include "crash/parse/parser.h"

#define NO_MEMORY "There is insufficient memory for the Java Runtime"

bool parser_is_opening(slice line) {
    return slice_starts(line, "A fatal error has been detected by ") ||
           slice_starts(line, "An unexpected error has been detected by ") ||
           slice_starts(line, NO_MEMORY);
}

bool parser_is_error_line(slice line) {
    return line.length && g_ascii_isupper(*line.start) &&
           (slice_starts(line, "Internal Error (") || slice_starts(line, "Out of Memory Error (") ||
            slice_contains(line, ") at pc=0x")) &&
           slice_contains(line, ", pid=");
}

/* On a console, the line where a message belongs may be another thread's output. */
static bool take_message_like(parser *self, const char *parts) {
    g_autofree char *text = slice_dup(self->text);
    if (self->log->error.message.number || !crash_has_any(text, parts))
        return false;
    self->log->error.message = parser_line(self);
    return true;
}

static bool take_shortage_message(parser *self, G_GNUC_UNUSED slice line) {
    return take_message_like(self, "^Cannot |^Failed |^Unable |Out of system|malloc|mmap");
}

static bool take_assertion(parser *self, G_GNUC_UNUSED slice line) {
    return take_message_like(self, "^guarantee(|^assert(|^fatal error|^Error: |) failed");
}

static void take_shortage(parser *self, G_GNUC_UNUSED slice rest) {
    self->log->error.kind = CRASH_NATIVE_OOM;
}

static void take_failed_allocation(parser *self, slice rest) {
    crash_error *error = &self->log->error;
    error->kind = CRASH_NATIVE_OOM;
    error->message = parser_line(self);
    while (rest.length && !g_ascii_isdigit(*rest.start))
        rest = slice_from(rest, 1);
    uint64_t bytes;
    if (scan_digits(&rest, 10, &bytes))
        parser_set(self, &error->wanted_bytes, bytes);
}

bool parser_error_line(parser *self, slice line) {
    crash_error *error = &self->log->error;
    if (error->line.number || !parser_is_error_line(line))
        return false;
    error->line = parser_line(self);
    parser_set_after(self, &error->pid, ", pid=", scan_number);
    parser_set_after(self, &error->tid, ", tid=", scan_number);
    slice name = line, detail = line;
    slice_cut(&line, " (", &name);
    slice_cut(&line, ")", &detail);
    /* Some builds of JDK 8 print the VM's own codes for these two as if they were signals. */
    bool is_own_code = slice_starts(detail, "0xe000000");
    bool is_shortage =
        slice_is(name, "Out of Memory Error") || (is_own_code && !slice_is(detail, "0xe0000000"));
    if (is_shortage || error->kind == CRASH_NATIVE_OOM) {
        error->kind = CRASH_NATIVE_OOM;
    } else if (is_own_code || slice_is(name, "Internal Error")) {
        error->kind = CRASH_INTERNAL_ERROR;
    } else {
        error->kind = CRASH_SIGNAL;
        error->signal = parser_keep(self, name); /* which starts with a capital */
        error->was_sent = slice_contains(line, "(sent by ");
        parser_set_after(self, &error->pc, " at pc=", scan_address);
    }
    const char *source = slice_contains(detail, ":") ? parser_keep(self, detail) : NULL;
    error->source = source ? crash_base_name(source) : NULL;
    self->list = take_assertion;
    return true;
}

/* 8.0_231-b11, 1.8.0_231-b11, 21+35, 27-internal. */
static void set_version(parser *self, slice text) {
    crash_jvm *jvm = &self->log->jvm;
    slice rest = slice_trim(text);
    uint64_t major;
    slice_skip(&rest, "1.");
    if (jvm->version || !scan_digits(&rest, 10, &major) || major < 4 || major > 999)
        return;
    jvm->major = (unsigned)major;
    jvm->version = parser_keep(self, text);
}

/* Takes the last (...) off the end. */
static slice take_last_bracket(slice *text) {
    const char *close = memrchr(text->start, ')', text->length);
    const char *open = close ? memrchr(text->start, '(', (size_t)(close - text->start)) : NULL;
    if (!open)
        return (slice){text->start, 0};
    *text = slice_between(text->start, open);
    return slice_between(open + 1, close);
}

/* `6.0_30-b12`, or `Name Vendor-1.2 (21.0.2+13) (fastdebug build 21.0.2+13-58)`. */
static void take_jre_version(parser *self, slice rest) {
    slice build = take_last_bracket(&rest);
    if (!slice_contains(build, "build")) {
        set_version(self, rest);
        return;
    }
    self->log->jvm.is_debug_build = slice_contains(build, "debug build");
    self->log->jvm.is_starting = slice_ends(slice_trim(build), "build");
    set_version(self, scan_after(build, "build"));
    set_version(self, take_last_bracket(&rest));
}

static const char *lookup(slice word, const char *const pairs[][2]) {
    for (; (*pairs)[0]; pairs++) {
        if (slice_is(word, (*pairs)[0]))
            return (*pairs)[1];
    }
    return NULL;
}

/* Finds linux-amd64 or the like. */
static void set_platform(parser *self, slice text) {
    static const char *const systems[][2] = {{"linux", "linux"},     {"windows", "windows"},
                                             {"bsd", "macos"},       {"aix", "aix"},
                                             {"solaris", "solaris"}, {NULL}};
    static const char *const synonyms[][2] = {
        {"amd64", "x86_64"},  {"i386", "x86"},      {"i586", "x86"},   {"aarch32", "arm"},
        {"arm64", "aarch64"}, {"sparcv9", "sparc"}, {"s390", "s390x"}, {NULL}};
    crash_jvm *jvm = &self->log->jvm;
    while (!jvm->os && slice_cut(&text, " ", NULL)) {
        const char *os = lookup(scan_word(&text), systems);
        if (os && slice_skip(&text, "-")) {
            slice arch = scan_word(&text);
            const char *synonym = lookup(arch, synonyms);
            jvm->os = os;
            jvm->arch = synonym ? synonym : parser_keep(self, arch);
        }
    }
}

/* Up to JDK 8, the VM had a version of its own. */
static unsigned major_of_hotspot(uint64_t version) {
    return version == 25 ? 8 : version > 20 ? 7 : 6;
}

static void take_vm(parser *self, slice rest) {
    static const char *const collectors[][2] = {{", serial gc", "serial"},
                                                {", parallel gc", "parallel"},
                                                {", concurrent mark sweep gc", "cms"},
                                                {", g1 gc", "g1"},
                                                {", shenandoah gc", "shenandoah"},
                                                {", z gc", "z"},
                                                {", epsilon gc", "epsilon"}};
    crash_jvm *jvm = &self->log->jvm;
    set_platform(self, rest);
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
        if (slice_contains(rest, collectors[i][0]))
            jvm->gc = collectors[i][1];
    }
    slice details = take_last_bracket(&rest), release;
    uint64_t hotspot;
    if (jvm->major || !slice_contains(details, " mode") || !slice_cut(&details, " ", &release))
        return;
    if (slice_ends(release, ","))
        set_version(self, (slice){release.start, release.length - 1});
    else if (scan_digits(&release, 10, &hotspot))
        jvm->major = major_of_hotspot(hotspot);
}

/* ... (25.131-b11) for bsd-amd64 JRE (1.8.0_131-b11), built on ... */
void parser_vm_info(parser *self, slice rest) {
    slice about;
    if (!slice_cut(&rest, ", built on", &about))
        return;
    set_platform(self, about);
    set_version(self, take_last_bracket(&about));
}

static bool take_problematic_frame(parser *self, slice line) {
    return !self->log->frame.kind && parser_frame(self, line, &self->log->frame);
}

const parser_rule parser_header_rules[] = {
    {NO_MEMORY, .parse = take_shortage, .list = take_shortage_message},
    {"Native memory allocation ", .parse = take_failed_allocation},
    {"java.lang.OutOfMemoryError: requested ", .parse = take_failed_allocation},
    {"JRE version:", .parse = take_jre_version},
    {"Java VM:", .parse = take_vm, LINE_AT(jvm.line)},
    {"Problematic frame:", .list = take_problematic_frame},
    {"Core dump w", LINE_AT(core)},
    {"No core dump will be written", LINE_AT(core)},
    {"Failed to write core dump", LINE_AT(core)},
    {"CreateCoredumpOnCrash turned off", LINE_AT(core)},
    {"An error report file with more information is saved as", LINE_AT(report_path)},
    {"Can not save log file", .parse = NULL},
    {0},
};
