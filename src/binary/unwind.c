#include "binary/unwind.h"

#include <elfutils/libdwfl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* libdw walks whole threads. It is given a thread that starts at our frame, and is stopped at its
 * second. */
struct unwinder {
    const image *process;
    Dwfl *modules;
    Elf *core; /* tells libdw the CPU, as a living process's libraries do */
    unwind_frame frame;
    unsigned frames_seen;
    uint64_t steps_left;
};

enum {
    THREAD_ID = 1
};

static pid_t next_thread(Dwfl *modules G_GNUC_UNUSED, void *self, void **thread) {
    bool is_first = !*thread;
    *thread = self;
    return is_first ? THREAD_ID : 0;
}

static bool read_memory(Dwfl *modules G_GNUC_UNUSED, Dwarf_Addr address, Dwarf_Word *word,
                        void *data) {
    const unwinder *self = data;
    return image_read(self->process, address, word, sizeof *word);
}

static bool give_registers(Dwfl_Thread *thread, void *data) {
    const unwinder *self = data;
    dwfl_thread_state_register_pc(thread, unwind_place(&self->frame));
    const cpu *kind = self->process->core->cpu;
    /* x86 numbers its pc next, and the tables for a PLT compute with it. */
    if (kind->elf_machine == EM_X86_64)
        dwfl_thread_state_registers(thread, (int)kind->register_count, 1, &self->frame.state.pc);
    return dwfl_thread_state_registers(thread, 0, kind->register_count, self->frame.state.values);
}

unwinder *unwinder_new(const image *process, symbols *names) {
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_memory,
                                                    .set_initial_registers = give_registers};
    unwinder *self = g_new0(unwinder, 1);
    self->process = process;
    self->steps_left = UINT64_MAX;
    self->modules = symbols_modules(names);
    if (!process->live)
        self->core =
            elf_memory(g_mapped_file_get_contents(process->core->contents), process->core->size);
    dwfl_attach_state(self->modules, self->core, THREAD_ID, &callbacks, self);
    return self;
}

void unwinder_free(unwinder *self) {
    elf_end(self->core);
    g_free(self);
}

void unwinder_limit(unwinder *self, unsigned steps) {
    self->steps_left = steps;
}

/* aarch64 may sign a return address, in the bits that addresses do not use. */
static uint64_t without_signature(const image *process, uint64_t address) {
    return process->core->cpu->elf_machine == EM_AARCH64 ? address & UINT64_MAX >> 16 : address;
}

static int take_frame(Dwfl_Frame *frame, void *data) {
    unwinder *self = data;
    if (++self->frames_seen == 1)
        return DWARF_CB_OK;
    dwfl_frame_pc(frame, &self->frame.state.pc, NULL);
    self->frame.state.pc = without_signature(self->process, self->frame.state.pc);
    /* A register that the tables do not mention keeps its value. */
    for (unsigned i = 0; i < self->process->core->cpu->register_count; i++) {
        Dwarf_Word value;
        if (dwfl_frame_reg(frame, i, &value) == 0)
            self->frame.state.values[i] = value;
    }
    self->frame.is_interrupted = false;
    return DWARF_CB_ABORT;
}

/* Whether these tables cover the address, and if so whether they say that it has no caller. */
static bool look_up(Dwarf_CFI *tables, uint64_t address, bool *is_outermost) {
    Dwarf_Frame *rules;
    if (dwarf_cfi_addrframe(tables, address, &rules) != 0)
        return false;
    Dwarf_Op space[3], *operations;
    size_t count;
    int return_address = dwarf_frame_info(rules, NULL, NULL, NULL);
    *is_outermost = dwarf_frame_register(rules, return_address, space, &operations, &count) == 0 &&
                    !count && operations;
    free(rules);
    return true;
}

static bool has_tables(const unwinder *self, uint64_t address, bool *is_outermost) {
    Dwfl_Module *module = dwfl_addrmodule(self->modules, address);
    Dwarf_Addr bias = 0;
    Dwarf_CFI *tables = dwfl_module_eh_cfi(module, &bias);
    if (look_up(tables, address - bias, is_outermost))
        return true;
    tables = dwfl_module_dwarf_cfi(module, &bias);
    return look_up(tables, address - bias, is_outermost);
}

unwind_result unwind_by_tables(unwinder *self, unwind_frame *frame) {
    bool is_outermost;
    if (!has_tables(self, unwind_place(frame), &is_outermost))
        return UNWIND_NO_TABLES;
    if (is_outermost)
        return UNWIND_OUTERMOST;
    if (!self->steps_left)
        return UNWIND_FAILED;
    self->steps_left--;
    self->frame = *frame;
    self->frames_seen = 0;
    dwfl_getthread_frames(self->modules, THREAD_ID, take_frame, self);
    if (self->frames_seen < 2)
        return UNWIND_FAILED;
    *frame = self->frame;
    return UNWIND_DONE;
}

bool unwind_to(const image *process, uint64_t end, unwind_frame *frame) {
    const cpu *kind = process->core->cpu;
    uint64_t saved[2];
    if (end <= frame->state.values[kind->sp] ||
        !image_read(process, end - sizeof saved, saved, sizeof saved))
        return false;
    frame->state.values[kind->sp] = end;
    frame->state.values[kind->fp] = saved[0];
    frame->state.pc = without_signature(process, saved[1]);
    frame->is_interrupted = false;
    return true;
}

bool unwind_by_frame_pointer(const image *process, unwind_frame *frame) {
    const cpu *kind = process->core->cpu;
    uint64_t pointer = frame->state.values[kind->fp];
    const core_segment *stack = core_file_segment_at(process->core, frame->state.values[kind->sp]);
    return pointer % 8 == 0 && (!stack || pointer < stack->end) &&
           unwind_to(process, pointer + 16, frame);
}

bool unwind_from_entry(const image *process, unwind_frame *frame) {
    const cpu *kind = process->core->cpu;
    uint64_t *values = frame->state.values;
    if (!frame->is_interrupted)
        return false;
    if (kind->link != CPU_NO_REGISTER) {
        frame->state.pc = without_signature(process, values[kind->link]);
    } else {
        frame->state.pc = image_word(process, values[kind->sp]);
        values[kind->sp] += 8;
    }
    frame->is_interrupted = false;
    return true;
}

static bool read_signal_frame(const image *process, uint64_t start, unwind_frame *frame,
                              signal_info *signal) {
    const cpu *kind = process->core->cpu;
    uint64_t saved[CPU_MAX_REGISTERS + 1];
    if (!image_read(process, start + kind->signal_info, signal, sizeof *signal) ||
        !image_read(process, start + kind->signal_registers, saved, sizeof saved))
        return false;
    *frame = (unwind_frame){cpu_registers(kind, &kind->in_signal_frame, saved), true};
    return true;
}

bool unwind_is_fault(const signal_info *signal) {
    int number = signal->number;
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGTRAP;
}

/* What the kernel puts in every signal frame. */
static bool has_kernel_mark(const image *process, uint64_t start) {
    const uint64_t code_segment = 184, user_code = 0x33, first_record = 592, fpsimd = 0x46508001;
    return process->core->cpu->elf_machine == EM_X86_64
               ? image_number(process, start + code_segment, 2) == user_code
               : image_number(process, start + first_record, 4) == fpsimd;
}

/* The kernel builds the frame just below the stack pointer that it saves. */
static bool looks_like_fault_frame(const image *process, uint64_t start) {
    const uint64_t largest_frame = 0x4000;
    unwind_frame frame;
    signal_info signal;
    return has_kernel_mark(process, start) && read_signal_frame(process, start, &frame, &signal) &&
           unwind_is_fault(&signal) && !signal.error &&
           frame.state.values[process->core->cpu->sp] - start <= largest_frame;
}

bool unwind_signal(const image *process, unwind_frame *frame, signal_info *signal) {
    const cpu *kind = process->core->cpu;
    uint64_t start = frame->state.values[kind->sp];
    uint8_t code[sizeof kind->signal_return];
    if (!image_read(process, frame->state.pc, code, sizeof code))
        return looks_like_fault_frame(process, start) &&
               read_signal_frame(process, start, frame, signal);
    if (memcmp(code, kind->signal_return, sizeof code) != 0)
        return false;
    /* On aarch64 a step by frame pointer leaves the handler's locals between here and there. */
    const uint64_t most_locals = 0x4000;
    for (uint64_t skipped = 0; skipped < most_locals; skipped += 16) {
        if (has_kernel_mark(process, start + skipped))
            return read_signal_frame(process, start + skipped, frame, signal);
    }
    return false;
}

bool unwind_to_fault(const image *process, unwind_frame *frame, signal_info *signal) {
    /* Handlers need far less stack than this, and a segment may go on into other memory. */
    const uint64_t reach = 0x40000;
    uint64_t sp = frame->state.values[process->core->cpu->sp];
    const core_segment *stack = core_file_segment_at(process->core, sp);
    if (!stack || sp - stack->start >= stack->stored)
        return false;
    uint64_t end = MIN(stack->start + stack->stored, sp + reach);
    for (uint64_t start = end & ~(uint64_t)15; start > sp; start -= 16) {
        if (looks_like_fault_frame(process, start))
            return read_signal_frame(process, start, frame, signal);
    }
    return false;
}

bool unwind_follows_call(const image *process, uint64_t address) {
    uint8_t code[8];
    if (!image_is_code(process, address) ||
        !image_read(process, address - sizeof code, code, sizeof code))
        return false;
    if (process->core->cpu->elf_machine == EM_AARCH64) {
        uint32_t word;
        memcpy(&word, code + 4, sizeof word);
        return word >> 26 == 0x25 /* bl */ || (word & 0xfefff000) == 0xd63f0000 /* blr */;
    }
    /* e8 and four bytes, or ff /2 with an operand of some length. */
    for (size_t length = 2; length <= 7; length++) {
        const uint8_t *call = code + sizeof code - length;
        if (length == 5 ? call[0] == 0xe8 : call[0] == 0xff && (call[1] >> 3 & 7) == 2)
            return true;
    }
    return false;
}
