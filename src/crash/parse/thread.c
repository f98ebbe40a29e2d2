/* The THREAD section: who crashed, the signal, the frames and the registers. */
#include "binary/demangle.h"
#include "crash/parse/parser.h"

enum {
    MOST_REGISTERS = 128,
    MOST_NATIVE_FRAMES = 1000 /* the VM prints 100 */
};

/* Type "name" daemon [state, id=1, stack(a,b)], or Type "name" [stack: a,b] [id=1]. A name may hold
 * anything, quotes too. */
static crash_thread parse_thread(parser *self, slice rest) {
    crash_thread thread = {.line = parser_line(self)};
    rest = slice_trim(rest);
    slice_skip(&rest, "(exited)");
    thread.type = parser_keep(self, scan_word(&rest));
    const char *last_quote = memrchr(rest.start, '"', rest.length);
    if (slice_cut(&rest, "\"", NULL) && last_quote >= rest.start) {
        thread.name = parser_keep(self, slice_between(rest.start, last_quote));
        rest = slice_between(last_quote, slice_end(rest));
    }
    slice state = scan_after(rest, "["), id = scan_after(rest, "id=");
    if (slice_starts(state, "_thread_"))
        thread.state = parser_keep(self, scan_word(&state));
    scan_number(&id, &thread.id);
    slice stack = scan_after(rest, "stack");
    if (slice_skip(&stack, "(") || slice_skip(&stack, ":"))
        scan_range(&stack, &thread.stack);
    return thread;
}

bool parser_listed_thread(parser *self, slice line) {
    uint64_t address;
    slice_skip(&line, "=>");
    if (!scan_address(&line, &address) || !slice_contains(line, "id="))
        return false;
    crash_thread thread = parse_thread(self, line);
    g_array_append_val(self->log->threads, thread);
    return true;
}

static void take_current_thread(parser *self, slice rest) {
    if (self->log->thread.type)
        return;
    if (slice_cut(&rest, "):", NULL))
        self->log->thread = parse_thread(self, rest);
    else if (slice_starts(rest, "is native"))
        self->log->thread = (crash_thread){.type = "native", .line = parser_line(self)};
}

static void take_stack(parser *self, slice rest) {
    scan_range(&rest, &self->log->thread.stack);
    parser_set_after(self, &self->log->sp, "sp=", scan_address);
    parser_set_after(self, &self->log->free_stack, "free space=", scan_size);
}

/* Some builds, for macOS above all, print symbols as the linker has them. */
static void demangle(parser *self, crash_frame *frame) {
    g_autofree char *plain =
        crash_has_any(frame->name, "^_Z") ? demangle_symbol(frame->name) : NULL;
    if (plain) {
        frame->mangled = frame->name;
        frame->name = parser_keep(self, slice_of(plain));
    }
}

/* [libjvm.so+0x119dfa1]  Unsafe_GetByte+0xb1  (unsafe.cpp:12), or only an address. */
static bool parse_native_frame(parser *self, slice rest, crash_frame *frame) {
    slice library;
    if (!slice_skip(&rest, "["))
        return scan_address(&rest, &frame->pc);
    if (!slice_cut(&rest, "+0x", &library) || !scan_digits(&rest, 16, &frame->offset) ||
        !slice_skip(&rest, "]"))
        return false;
    frame->library = parser_keep(self, library);
    const char *symbol_end = g_strrstr_len(rest.start, (gssize)rest.length, "+0x");
    if (symbol_end) {
        frame->name = parser_keep(self, slice_between(rest.start, symbol_end));
        rest = slice_between(symbol_end + 1, slice_end(rest));
        scan_address(&rest, &frame->symbol_offset);
        demangle(self, frame);
    }
    return frame->library;
}

/* 1558% c1 a.B.m(I)V module (1009 bytes) @ 0x... [0x...+0x22], of which early JDKs print less. */
static bool parse_java_frame(parser *self, slice rest, crash_frame *frame) {
    static const char *const compilers[] = {"c1", "c2", "jvmci"};
    uint64_t id;
    if (frame->kind != 'j' && scan_digits(&rest, 10, &id)) {
        slice_skip(&rest, "%");
        slice after = rest, word = scan_word(&after);
        for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
            if (word.length == strlen(compilers[i]) && slice_starts(after, " ") &&
                g_ascii_strncasecmp(word.start, compilers[i], word.length) == 0) {
                frame->compiler = compilers[i];
                rest = after;
            }
        }
    }
    slice name;
    if (!slice_cut(&rest, "(", &name) || !slice_contains(name, "."))
        return false;
    frame->name = parser_keep(self, name);
    frame->may_be_native =
        slice_contains(rest, "(0 bytes)") || slice_ends(rest, "+0") || slice_contains(rest, "+0 ");
    rest = scan_after(rest, " @ ");
    scan_address(&rest, &frame->pc);
    return frame->name;
}

static bool parse_stub_frame(parser *self, slice rest, crash_frame *frame) {
    slice name = rest;
    if (slice_cut(&rest, " 0x", &name))
        scan_digits(&rest, 16, &frame->pc);
    frame->name = parser_keep(self, name);
    return slice_starts(name, "~") || slice_is(name, "blob");
}

bool parser_frame(parser *self, slice line, crash_frame *frame) {
    if (line.length < 3 || line.start[1] != ' ')
        return false;
    crash_frame found = {.kind = *line.start};
    slice rest = slice_trim(slice_from(line, 1));
    bool is_frame = found.kind == 'C' || found.kind == 'V' ? parse_native_frame(self, rest, &found)
                    : crash_frame_is_java(&found)          ? parse_java_frame(self, rest, &found)
                    : found.kind == 'v'                    ? parse_stub_frame(self, rest, &found)
                                                           : false;
    if (is_frame) {
        found.line = parser_line(self);
        *frame = found;
    }
    return is_frame;
}

static bool add_frame(parser *self, slice line, GArray *frames) {
    crash_frame frame;
    if (!parser_frame(self, line, &frame))
        return false;
    g_array_append_val(frames, frame);
    return true;
}

static bool take_native_frame(parser *self, slice line) {
    GArray *frames = self->log->native_frames;
    return frames->len < MOST_NATIVE_FRAMES && add_frame(self, line, frames);
}

static bool take_java_frame(parser *self, slice line) {
    return add_frame(self, line, self->log->java_frames);
}

/* After a fault in the stack walk, the VM starts it again. */
static void restart_native_frames(parser *self, G_GNUC_UNUSED slice rest) {
    g_array_set_size(self->log->native_frames, 0);
}

static void take_windows_siginfo(parser *self, slice rest) {
    static const struct {
        const char *label;
        crash_access access;
    } forms[] = {{"reading address", CRASH_READ},
                 {"writing address", CRASH_WRITE},
                 {"data execution prevention violation at address", CRASH_EXECUTE}};
    enum {
        EXECUTE_FAULT = 8
    };
    crash_error *error = &self->log->error;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (slice_contains(rest, forms[i].label)) {
            error->access = forms[i].access;
            parser_set_after(self, &error->address, forms[i].label, scan_address);
        }
    }
    slice words = scan_after(rest, "ExceptionInformation=");
    uint64_t kind, address;
    if (slice_contains(rest, "0xc0000005") && scan_address(&words, &kind) &&
        scan_address(&words, &address)) {
        error->access = kind == EXECUTE_FAULT ? CRASH_EXECUTE : kind ? CRASH_WRITE : CRASH_READ;
        parser_set(self, &error->address, address);
    }
}

static void take_siginfo(parser *self, slice rest) {
    crash_error *error = &self->log->error;
    slice code = scan_after(rest, "si_code");
    if (code.length == 0) {
        take_windows_siginfo(self, rest);
        return;
    }
    /* Codes of 0 and below are those of kill, tgkill and sigqueue. */
    slice number = slice_trim(slice_from(code, 1));
    error->was_sent |= slice_starts(number, "-") || slice_contains(code, "(SI_USER)") ||
                       slice_contains(code, "(SI_QUEUE)") ||
                       (slice_starts(number, "0") && crash_is(self->log->jvm.os, "linux"));
    code = scan_after(code, "(");
    error->code = parser_keep(self, scan_word(&code));
    parser_set_after(self, &error->sender, "si_pid:", scan_number);
    parser_set_after(self, &error->sender, "sent from pid:", scan_number);
    if (!error->was_sent) {
        parser_set_after(self, &error->address, "si_addr:", scan_address);
        parser_set_after(self, &error->address, "si_addr=", scan_address);
    }
}

/* Takes `R8 =` or `x10(a0) =` off the front, and gives the name in lower case. */
static bool take_register_name(slice *rest, crash_register *named) {
    slice text = *rest, name = scan_word(&text);
    if (slice_starts(text, "("))
        text = scan_after(text, ")");
    text = slice_trim(text);
    if (name.length == 0 || name.length >= sizeof named->name || !slice_skip(&text, "="))
        return false;
    for (size_t i = 0; i < name.length; i++)
        named->name[i] = g_ascii_tolower(name.start[i]);
    *rest = text;
    return true;
}

/* NULL if it is new and has no value, or there is no room. */
static crash_register *take_register(parser *self, slice *rest) {
    GArray *registers = self->log->registers;
    crash_register added = {0};
    if (!take_register_name(rest, &added))
        return NULL;
    bool has_value = scan_address(rest, &added.value);
    const crash_register *known = crash_log_register(self->log, added.name);
    if (known || !has_value || registers->len == MOST_REGISTERS)
        return (crash_register *)known;
    added.line = parser_line(self);
    g_array_append_val(registers, added);
    return &g_array_index(registers, crash_register, registers->len - 1);
}

static bool take_registers(parser *self, slice line) {
    bool has_any = false;
    for (; take_register(self, &line); slice_skip(&line, ","))
        has_any = true;
    return has_any;
}

static bool take_register_remark(parser *self, slice line) {
    crash_register *remarked = take_register(self, &line);
    if (remarked && !remarked->remark.number)
        remarked->remark = (crash_line){self->number, parser_keep(self, line)};
    return remarked;
}

/* This one is the register. The walk of the stack may have started from the caller's. */
static void take_top_of_stack(parser *self, slice rest) {
    uint64_t sp;
    if (scan_address(&rest, &sp))
        self->log->sp = (crash_figure){sp, parser_line(self)};
}

static void take_code_heading(parser *self, G_GNUC_UNUSED slice rest) {
    parser_set_after(self, &self->log->code.pc, "pc=", scan_address);
}

/* Ports with instructions of a fixed size print them as numbers, not as bytes. */
static bool take_code_unit(slice *rest, bool is_big_endian, GByteArray *bytes) {
    slice digits = scan_word(rest);
    size_t size = digits.length / 2;
    uint64_t value;
    if (size == 0 || size > sizeof value || !scan_digits(&digits, 16, &value) || digits.length)
        return false;
    for (size_t i = 0; i < size; i++)
        g_byte_array_append(bytes, &(guint8){value >> 8 * (is_big_endian ? size - 1 - i : i)}, 1);
    return true;
}

static bool take_code_row(parser *self, slice line) {
    static const char *const big_endian[] = {"ppc", "ppc64", "s390x", "sparc", NULL};
    crash_code *code = &self->log->code;
    uint64_t address;
    slice_skip(&line, "=>");
    if (!scan_address(&line, &address) || !slice_skip(&line, ":"))
        return false;
    /* Unreadable bytes leave gaps. The run to keep is the one that reaches the pc. */
    if (address != code->address + code->bytes->len) {
        if (address > code->pc.value)
            return true;
        code->address = address;
        g_byte_array_set_size(code->bytes, 0);
    }
    bool is_big_endian = self->log->jvm.arch && g_strv_contains(big_endian, self->log->jvm.arch);
    while (slice_starts(slice_trim(line), "?") && code->bytes->len == 0) {
        line = slice_from(slice_trim(line), MIN(slice_trim(line).length, 2));
        code->address++;
    }
    while (take_code_unit(&line, is_big_endian, code->bytes)) {
    }
    if (crash_range_has((crash_range){address, code->address + code->bytes->len}, code->pc.value))
        code->line = parser_line(self);
    return true;
}

static bool take_compile_task(parser *self, G_GNUC_UNUSED slice line) {
    self->log->jvm.task = parser_line(self);
    self->list = NULL;
    return true;
}

const parser_rule parser_thread_rules[] = {
    {"Current thread ", .parse = take_current_thread},
    {"Current CompileTask:", .list = take_compile_task},
    {"Stack: [", .parse = take_stack},
    {"Native frames:", .parse = restart_native_frames, .list = take_native_frame},
    {"Java frames:", .list = take_java_frame},
    {"siginfo:", .parse = take_siginfo, LINE_AT(error.siginfo)},
    {"Error accessing class data sharing archive", LINE_AT(jvm.cds_failure)},
    {"Registers:", .list = take_registers},
    {"Register to memory mapping:", .list = take_register_remark},
    {"Top of Stack: (sp=", .parse = take_top_of_stack},
    {"Stack slot to memory mapping:", .parse = NULL},
    {"Instructions: (pc=", .parse = take_code_heading, .list = take_code_row},
    {"VM_Operation (", LINE_AT(jvm.operation)},
    {0},
};
