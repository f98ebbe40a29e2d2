/* Stops threads for their registers, and reads their stacks as `inquest crash` reads a core's. */
#include "crash/core/model.h"
#include "stress/watchdog/scene.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STOP_PATIENCE = 2 * G_TIME_SPAN_SECOND,
    POLL_MICROS = 50,
    MOST_FRAMES = 1000,
    MESSAGE_SIZE = 400,
};

const char *scene_keep(watchdog_scene *self, const char *text) {
    return text ? g_string_chunk_insert_const(self->texts, text) : NULL;
}

scene_process *scene_add_process(watchdog_scene *self, pid_t id, pid_t witness) {
    scene_process *added = g_new0(scene_process, 1);
    *added = (scene_process){id, g_ptr_array_new(), .memory = image_of_thread(witness)};
    if (added->memory) {
        added->reader = stack_reader_new(added->memory);
        symbols_use_cache(added->reader->names, self->owner->places);
    }
    g_ptr_array_add(self->processes, added);
    return added;
}

void scene_process_release(scene_process *self) {
    g_clear_pointer(&self->reader, stack_reader_free);
    g_clear_pointer(&self->memory, image_close);
}

static scene_thread *add_thread(scene_process *process, const task *about) {
    scene_thread *added = g_new(scene_thread, 1);
    *added = (scene_thread){*about, process, .frames = g_array_new(0, 0, sizeof(scene_frame))};
    if (process->memory) {
        added->state.pc = about->pc;
        added->state.values[process->memory->core->cpu->sp] = about->sp;
    }
    g_ptr_array_add(process->threads, added);
    return added;
}

/* This works only on a thread that we trace and that has stopped, which makes it the way to wait
 * for the stop without taking the news of it from the runner. */
static bool read_registers(scene_thread *thread) {
    uint64_t array[CPU_MAX_REGISTERS + 2] = {0};
    struct iovec room = {array, sizeof array};
    if (ptrace(PTRACE_GETREGSET, thread->about.id, NT_PRSTATUS, &room) != 0)
        return false;
    const cpu *kind = cpu_of_this_machine();
    thread->state = cpu_registers(kind, &kind->in_core, array);
    return thread->has_registers = true;
}

/* Returns whether it will stop. `seized` gets the threads that nobody had traced. */
static bool ask_to_stop(const task *thread, GArray *seized) {
    if (thread->state == 'D') /* it might never */
        return false;
    if (!thread->tracer && ptrace(PTRACE_SEIZE, thread->id, 0, 0) == 0)
        g_array_append_val(seized, *thread);
    if (ptrace(PTRACE_INTERRUPT, thread->id, 0, 0) == 0)
        return true;
    return errno == EIO && tgkill(thread->process, thread->id, SIGSTOP) == 0;
}

static void await_stop(scene_thread *thread, gint64 deadline) {
    task now;
    while (!read_registers(thread) && g_get_monotonic_time() < deadline &&
           task_read(thread->about.id, &now) && now.wait != TASK_ENDED)
        g_usleep(POLL_MICROS);
}

static void let_go(const GArray *seized) {
    for (EACH_ITEM(task, each, seized)) {
        /* If it has died meanwhile, its process cannot end until we have heard of that. */
        if (ptrace(PTRACE_DETACH, each->id, 0, 0) != 0 && each->id != each->process)
            waitpid(each->id, NULL, __WALL | WNOHANG);
    }
}

/* By name alone, for a program that is linked statically. */
static bool is_of_runtime(const source_place *place) {
    static const char *const names[] = {"_start",
                                        "raise",
                                        "gsignal",
                                        "abort",
                                        "start_thread",
                                        "clone",
                                        "clone3",
                                        "syscall",
                                        "malloc_printerr",
                                        "_int_free",
                                        "_int_malloc",
                                        "malloc",
                                        "free",
                                        "execute_native_thread_routine",
                                        NULL};
    return crash_has_any(place->function, "^__|^std::|^pthread_|^_Unwind_") ||
           (place->function && !place->file && g_strv_contains(names, place->function));
}

static bool is_own(const stack_frame *frame) {
    const char *file = frame->place.file;
    if (stack_frame_is_java(frame))
        return !crash_has_any(frame->place.function, "^java.|^jdk.|^sun.");
    return frame->kind == FRAME_NATIVE && frame->owner && !stack_frame_is_libc(frame) &&
           !crash_has_any(frame->owner->name, "^libstdc++|^libc++|^libgcc_s|^ld-linux|^[vdso]|"
                                              "^libasan|^libtsan|^libubsan|^libjli") &&
           !is_of_runtime(&frame->place) &&
           !(file && g_str_has_prefix(file, "/usr/") && strstr(file, "/include/"));
}

static scene_frame keep_frame(watchdog_scene *self, const stack_frame *frame) {
    g_autofree char *text = core_describe_frame(frame);
    bool is_code = frame->kind != FRAME_GAP && frame->kind != FRAME_SIGNAL;
    scene_frame kept = {.text = scene_keep(self, text),
                        .function = is_code ? scene_keep(self, frame->place.function) : NULL,
                        .file = scene_keep(self, frame->place.file),
                        .library = frame->owner ? scene_keep(self, frame->owner->name) : NULL,
                        .line = frame->place.line,
                        .repeats = frame->repeats,
                        .is_code = is_code,
                        .is_libc = stack_frame_is_libc(frame),
                        .is_own = is_own(frame)};
    char *name_end = frame->owner && kept.function ? g_strrstr(text, " (") : NULL;
    if (name_end)
        kept.function = g_string_chunk_insert_len(self->texts, text, name_end - text);
    return kept;
}

static thread_stack walk(const scene_thread *thread) {
    unwinder_limit(thread->process->reader->tables, MOST_FRAMES);
    return stack_reader_walk(thread->process->reader,
                             &(core_thread){(uint32_t)thread->about.id, thread->state});
}

/* Frees the stack's own frames. */
static void keep_frames(watchdog_scene *self, scene_thread *thread, thread_stack stack,
                        guint first) {
    for (guint i = first; i < stack.frames->len; i++) {
        scene_frame frame = keep_frame(self, &g_array_index(stack.frames, stack_frame, i));
        g_array_append_val(thread->frames, frame);
    }
    g_array_unref(stack.frames);
}

void scene_add_threads(watchdog_scene *self, scene_process *process) {
    const scene_thread *dying = self->death.thread;
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    g_autoptr(GArray) ids = task_threads(process->id);
    for (EACH_ITEM(pid_t, id, ids)) {
        task about;
        if (!(dying && dying->about.id == *id) && task_read(*id, &about) &&
            about.wait != TASK_ENDED)
            g_ptr_array_add(added, add_thread(process, &about));
    }
    if (!process->memory)
        return;
    g_autoptr(GArray) seized = g_array_new(FALSE, FALSE, sizeof(task));
    g_autoptr(GPtrArray) stopping = g_ptr_array_new();
    for (EACH_OF(scene_thread, thread, added)) {
        if (!read_registers(thread) && ask_to_stop(&thread->about, seized))
            g_ptr_array_add(stopping, thread);
    }
    gint64 deadline = g_get_monotonic_time() + STOP_PATIENCE;
    for (EACH_OF(scene_thread, thread, stopping))
        await_stop(thread, deadline);
    for (EACH_OF(scene_thread, thread, added)) {
        if (thread->has_registers || thread->state.pc)
            keep_frames(self, thread, walk(thread), 0);
    }
    let_go(seized);
}

static void read_signal(scene_death *death) {
    siginfo_t whole;
    if (ptrace(PTRACE_GETSIGINFO, death->thread->about.id, 0, &whole) == 0 &&
        whole.si_signo == death->number)
        memcpy(&death->signal, &whole, sizeof death->signal);
}

static bool is_from_outside(const scene_death *death) {
    const signal_info *signal = &death->signal;
    if (signal->number && signal->code <= 0)
        return signal->code == SI_TIMER || (pid_t)signal->address != death->thread->about.process;
    return death->number != SIGABRT && death->number != SIGSYS &&
           !unwind_is_fault(&(signal_info){.number = death->number});
}

/* The fault is in memory that cannot be written, just where the stack was about to grow. */
static bool has_overflowed(const scene_death *death, const image *memory, const registers *state) {
    const uint64_t largest_frame = 0x10000, address = death->signal.address;
    uint64_t sp = state->values[memory->core->cpu->sp];
    return death->number == SIGSEGV && death->has_address && address != state->pc &&
           (sp - address < largest_frame ||
            (address - sp < largest_frame && !image_read(memory, sp, &(char){0}, 1)));
}

void scene_add_death(watchdog_scene *self, scene_process *process, const task *about, int number) {
    scene_death *death = &self->death;
    scene_thread *thread = add_thread(process, about);
    *death = (scene_death){thread, .number = number, .last_number = number};
    read_signal(death);
    death->is_from_outside = is_from_outside(death);
    if (!process->memory || (!read_registers(thread) && !thread->state.pc))
        return;
    thread_stack stack = walk(thread);
    bool was_caught = stack.fault.number && !death->is_from_outside;
    if (was_caught) {
        death->signal = stack.fault;
        death->number = stack.fault.number;
        thread->state = stack.fault_state;
    }
    death->has_address = (death->number == SIGSEGV || death->number == SIGBUS) &&
                         death->signal.code > 0 && death->signal.code != SI_KERNEL;
    death->has_overflowed = has_overflowed(death, process->memory, &thread->state);
    keep_frames(self, thread, stack, was_caught ? stack.fault_frame : 0);
}

/* glibc keeps its last words for debuggers, after their size. */
void scene_read_abort_message(watchdog_scene *self) {
    const scene_process *process = self->death.thread->process;
    const library *libc =
        process->memory ? image_library_named(process->memory, "libc.so.6") : NULL;
    if (!libc || self->death.number != SIGABRT)
        return;
    uint64_t variable;
    symbols_find(process->reader->names, libc, (const char *[]){"__abort_msg", NULL}, &variable);
    uint64_t record = image_word(process->memory, variable);
    char text[MESSAGE_SIZE] = {0};
    if (record &&
        image_read_some(process->memory, record + sizeof(unsigned), text, sizeof text - 1))
        self->death.message = scene_keep(self, g_strstrip(text));
}
