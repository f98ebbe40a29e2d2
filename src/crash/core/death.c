/* The finding on what ended a core's process. */
#include "crash/core/model.h"
#include "crash/fault.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

static const char *code_name(const signal_info *signal) {
    static const struct {
        int number, code;
        const char *name;
    } codes[] = {
#define CODE(number, code) {number, code, #code}
        CODE(0, SI_USER),           CODE(0, SI_QUEUE),
        CODE(0, SI_TKILL),          CODE(0, SI_KERNEL),
        CODE(SIGSEGV, SEGV_MAPERR), CODE(SIGSEGV, SEGV_ACCERR),
        CODE(SIGBUS, BUS_ADRALN),   CODE(SIGBUS, BUS_ADRERR),
        CODE(SIGBUS, BUS_OBJERR),   CODE(SIGBUS, BUS_MCEERR_AR),
        CODE(SIGILL, ILL_ILLOPC),   CODE(SIGILL, ILL_ILLOPN),
        CODE(SIGILL, ILL_PRVOPC),   CODE(SIGFPE, FPE_INTDIV),
        CODE(SIGFPE, FPE_INTOVF),   CODE(SIGFPE, FPE_FLTDIV),
        CODE(SIGFPE, FPE_FLTINV),   CODE(SIGTRAP, TRAP_BRKPT),
#undef CODE
    };
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
        if (codes[i].code == signal->code &&
            (!codes[i].number || codes[i].number == signal->number))
            return codes[i].name;
    }
    return NULL;
}

static bool was_sent(const signal_info *signal) {
    return signal->code <= 0;
}

/* NULL unless the signal is about memory, and says which. */
static const uint64_t *address_of(const signal_info *signal) {
    bool is_of_memory = signal->number == SIGSEGV || signal->number == SIGBUS;
    return is_of_memory && !was_sent(signal) && signal->code != SI_KERNEL ? &signal->address : NULL;
}

static instruction decode(const core *self, const core_death *death) {
    const cpu *kind = self->process->core->cpu;
    g_autoptr(machine) state = machine_new(kind->name, death->state.pc);
    for (unsigned i = 0; i < kind->register_count; i++)
        machine_set_register(state, kind->register_names[i], death->state.values[i]);
    uint8_t code[16];
    size_t size = image_read_some(self->process, death->state.pc, code, sizeof code);
    machine_set_code(state, death->state.pc, death->state.pc, code, size);
    return instruction_decode(state, address_of(&death->signal));
}

/* A register that was copying a string holds up to eight characters of it. */
static bool holds_text(const core *self, uint64_t value) {
    unsigned characters = 0;
    for (uint64_t rest = value; rest; rest >>= 8) {
        if (g_ascii_isprint((char)rest))
            characters++;
        else if ((char)rest)
            return false;
    }
    return characters >= 4 && !image_is_mapped(self->process, value);
}

static void report_registers(const core *self, const core_death *death, report *out,
                             report_finding *finding) {
    static const report_column columns[] = {
        {"name", NULL, REPORT_TEXT}, {"value", NULL, REPORT_TEXT}, {0}};
    const cpu *kind = self->process->core->cpu;
    report_table *table = report_add_table(out, "core.fault.registers", NULL, columns);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (unsigned i = 0; i < kind->register_count; i++) {
        uint64_t value = death->state.values[i];
        report_value shown =
            holds_text(self, value) ? report_text("(text)") : core_address(self, value);
        REPORT_ROW(table, report_text(kind->register_names[i]), shown);
        bool ends_line = i % 4 == 3;
        g_string_append_printf(lines, "%-3s %-*s%s", kind->register_names[i], ends_line ? 0 : 19,
                               shown.text, ends_line ? "\n" : "");
    }
    if (!was_sent(&death->signal))
        report_add_listing(report_under_finding(finding), NULL, "Registers", lines->str);
}

/* The frames of abort() and of the JVM's error handler say how it died, not why. */
static bool is_dying(const stack_frame *frame) {
    return stack_frame_is_libc(frame) ||
           (frame->kind == FRAME_VM &&
            crash_has_any(frame->place.function, "^os::abort|^os::die|^VMError::|^report_"));
}

static const stack_frame *find_site(const core_death *death) {
    const stack_frame *frames = (const stack_frame *)death->stack->frames->data;
    guint site = death->frame;
    while (death->signal.number == SIGABRT && site + 1 < death->stack->frames->len &&
           is_dying(&frames[site]))
        site++;
    return &frames[frames[site].kind == FRAME_GAP ? death->frame : site];
}

/* The kernel gives no address if it cannot even build the signal's frame. */
static bool has_overflowed(const core *self, const core_death *death) {
    const core_file *file = self->process->core;
    const uint64_t *address = address_of(&death->signal), probe = 0x20000;
    uint64_t sp = death->state.values[file->cpu->sp];
    const core_segment *stack = core_file_segment_at(file, sp);
    bool is_in_guard = stack && !stack->is_writable;
    bool is_just_below = address && *address != death->state.pc && sp - *address < probe;
    const core_segment *below = core_file_segment_at(file, sp - 1024);
    bool has_no_room = stack && death->signal.code == SI_KERNEL && !death->was_caught &&
                       (!below || !below->is_writable);
    return death->signal.number == SIGSEGV && (is_in_guard || is_just_below || has_no_room);
}

static bool ends_in_gap(const thread_stack *stack) {
    return g_array_index(stack->frames, stack_frame, stack->frames->len - 1).kind == FRAME_GAP;
}

static void explain_signal(const core *self, const core_death *death, report_finding *finding) {
    const core_file *file = self->process->core;
    uint32_t sender = (uint32_t)death->signal.address;

    if (death->was_caught && file->signal.number == SIGABRT)
        report_add_evidence(
            finding, "The core's own signal, SIGABRT, is only how the handler ended the process.");
    if (was_sent(&death->signal) && sender != file->pid) {
        report_add_evidence(finding,
                            "It was sent by process %u: the code that it stopped is not to blame.",
                            sender);
    } else if (death->signal.number == SIGABRT && ends_in_gap(death->stack)) {
        report_add_evidence(finding, "The JVM ends every crash with SIGABRT. A fault before it "
                                     "would be in the part of the stack that cannot be read.");
    } else if (was_sent(&death->signal)) {
        report_add_evidence(
            finding, "The process raised it itself%s.",
            death->signal.number == SIGABRT ? ": its last words may be on its standard error" : "");
    } else if (has_overflowed(self, death)) {
        report_add_evidence(finding, "The thread had no stack left: it overflowed.");
        report_add_advice(finding, "Look for runaway recursion in the stack below. If it is meant "
                                   "to be so deep, raise `-Xss`.");
    }
}

static void report_instruction(const core *self, const core_death *death, const crash_log *log,
                               report *out, report_finding *finding) {
    instruction decoded = was_sent(&death->signal) ? (instruction){.kind = INSTRUCTION_NO_BYTES}
                                                   : decode(self, death);
    report_add_fact(out, "core.fault.instruction", NULL,
                    report_text(*decoded.text ? decoded.text : NULL));
    if (log && instruction_of_log(log).kind != INSTRUCTION_NO_BYTES)
        return; /* the log's own finding has it */
    if (*decoded.text)
        report_add_evidence(finding, "`%s` %s", decoded.text,
                            *decoded.summary ? decoded.summary : "is the instruction");
    else if (*decoded.summary)
        report_add_evidence(finding, "The code %s", decoded.summary);
    if (decoded.problem)
        report_add_note(out, "%s", decoded.problem);
}

void core_report_death(const core *self, const core_death *death, const crash_log *log,
                       report *out) {
    if (!death->stack) {
        report_add_fact(out, "core.fault", NULL, report_none());
        report_add_finding(out, REPORT_INFO, "core_no_fault",
                           "The core was taken from a running process, and shows no fault");
        return;
    }
    const char *signal = stack_reader_signal_name(self->reader, death->signal.number);
    const char *name = core_thread_name(log, death->stack->id);
    const uint64_t *address = address_of(&death->signal);
    report_add_fact(out, "core.fault.signal", NULL, report_text(signal));
    report_add_fact(out, "core.fault.code", NULL, report_text(code_name(&death->signal)));
    report_add_fact(out, "core.fault.address", NULL,
                    address ? core_address(self, *address) : report_none());
    report_add_fact(out, "core.fault.pc", NULL, core_address(self, death->state.pc));
    report_add_fact(out, "core.fault.thread", NULL, report_id(death->stack->id));

    const stack_frame *site = find_site(death);
    g_autofree char *place = core_describe_frame(site);
    report_finding *finding = report_add_finding(out, REPORT_ERROR, "core_fault",
                                                 "The core shows %s in %s", signal, place);
    g_autoptr(GString) where = g_string_new(NULL);
    g_string_printf(where, "Thread %u", death->stack->id);
    if (name)
        g_string_append_printf(where, " \"%s\"", name);
    g_string_append_printf(where, ", pc 0x%" PRIx64, death->state.pc);
    if (address)
        g_string_append_printf(where, ", address 0x%" PRIx64, *address);
    if (code_name(&death->signal))
        g_string_append_printf(where, " (%s)", code_name(&death->signal));
    report_add_evidence(finding, "%s", where->str);
    report_instruction(self, death, log, out, finding);
    const stack_frame *end = &g_array_index(death->stack->frames, stack_frame,
                                            death->stack->frames->len),
                      *java = site;
    while (java < end && !stack_frame_is_java(java))
        java++;
    if (java < end && java != site) {
        g_autofree char *caller = core_describe_frame(java);
        report_add_evidence(finding, "The nearest Java frame is %s", caller);
    }
    explain_signal(self, death, finding);
    report_registers(self, death, out, finding);
}
