#include "crash/core/walk.h"
#include "crash/log.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

enum {
    MAX_STEPS = 1 << 20,
    /* Of a deeper stack, only the two ends are kept. */
    INNER_FRAMES = 200,
    OUTER_FRAMES = 56,
};

stack_reader *stack_reader_new(image *process) {
    stack_reader *self = g_new0(stack_reader, 1);
    /* The names of the JDK's own classes are in its class data archive. */
    for (EACH_ITEM(core_mapping, each, process->core->mappings)) {
        if (g_str_has_suffix(each->path, ".jsa"))
            image_use_data_file(process, each->path);
    }
    self->process = process;
    self->names = symbols_new(process);
    self->tables = unwinder_new(process, self->names);
    self->vm = vm_structs_read(process, self->names);
    self->java_threads = g_hash_table_new(NULL, NULL);
    self->texts = g_string_chunk_new(4096);
    if (self->vm)
        walk_list_java_threads(self);
    return self;
}

void stack_reader_free(stack_reader *self) {
    g_clear_pointer(&self->vm, vm_structs_free);
    symbols_free(self->names);
    unwinder_free(self->tables);
    g_hash_table_unref(self->java_threads);
    g_string_chunk_free(self->texts);
    g_free(self);
}

const char *stack_reader_signal_name(stack_reader *self, int number) {
    const char *known = sigabbrev_np(number);
    g_autofree char *name =
        known ? g_strconcat("SIG", known, NULL) : g_strdup_printf("signal %d", number);
    return g_string_chunk_insert_const(self->texts, name);
}

bool stack_frame_is_libc(const stack_frame *frame) {
    return frame->owner &&
           crash_has_any(frame->owner->name, "^libc.so|^libc-|^libpthread|^ld-musl");
}

void walk_add(stack_walk *self, stack_frame frame) {
    GArray *frames = self->stack.frames;
    frame.pc = frame.kind == FRAME_GAP ? 0 : self->at.state.pc;
    frame.repeats = 1;
    stack_frame *last = frames->len ? &g_array_index(frames, stack_frame, frames->len - 1) : NULL;
    if (last && last->kind == frame.kind && last->pc == frame.pc && !last->is_inlined &&
        !frame.is_inlined && last->place.function == frame.place.function &&
        last->place.line == frame.place.line)
        last->repeats++;
    else
        g_array_append_val(frames, frame);
}

static void add_gap(stack_walk *self, const char *why) {
    walk_add(self, (stack_frame){FRAME_GAP, .place.function = why});
}

static void enter_signal(stack_walk *self, const unwind_frame *interrupted, signal_info signal) {
    /* The kernel says which only to a handler that asks. */
    bool is_known = signal.number > 0 && signal.number < NSIG && !signal.error;
    const char *name =
        is_known ? stack_reader_signal_name(self->reader, signal.number) : "a signal";
    walk_add(self, (stack_frame){FRAME_SIGNAL, .place.function = name});
    self->at = *interrupted;
    if (is_known && unwind_is_fault(&signal)) {
        self->stack.fault = signal;
        self->stack.fault_state = interrupted->state;
        self->stack.fault_frame = self->stack.frames->len;
    }
}

static void add_native_frames(stack_walk *self, const library *owner) {
    const GArray *places = symbols_at(self->reader->names, unwind_place(&self->at));
    for (guint i = 0; i < places->len; i++)
        walk_add(self,
                 (stack_frame){strcmp(owner->name, "libjvm.so") ? FRAME_NATIVE : FRAME_VM,
                               .owner = owner, .place = g_array_index(places, source_place, i),
                               .is_inlined = i + 1 < places->len});
}

/* Takes a guessed step only if it leads to a call, or at least to code that cannot be checked. */
static bool try_step(stack_walk *self, bool (*step)(const image *, unwind_frame *)) {
    unwind_frame caller = self->at;
    if (!step(self->process, &caller))
        return false;
    uint64_t pc = caller.state.pc;
    const library *owner = image_library_at(self->process, pc);
    unwind_frame interrupted = caller;
    signal_info signal;
    /* The interpreter pushes its return addresses itself. */
    bool is_plausible = owner && owner->contents
                            ? unwind_follows_call(self->process, pc) ||
                                  unwind_signal(self->process, &interrupted, &signal)
                            : image_is_code(self->process, pc);
    if (is_plausible)
        self->at = caller;
    return is_plausible;
}

static unwind_result step_native(stack_walk *self, const library *owner) {
    add_native_frames(self, owner);
    unwind_result result = unwind_by_tables(self->reader->tables, &self->at);
    if (result != UNWIND_NO_TABLES)
        return result;
    const uint64_t start_up_code = 64;
    if (self->at.state.pc - self->process->core->entry < start_up_code)
        return UNWIND_OUTERMOST;
    unwind_frame callee = self->at;
    stack_walk to_java = *self;
    /* A link register that points close by is left from a call that this function made. */
    const uint64_t close_by = 256;
    bool has_called = self->cpu->link != CPU_NO_REGISTER &&
                      callee.state.pc - callee.state.values[self->cpu->link] < close_by;
    if ((has_called || !try_step(self, unwind_from_entry)) &&
        !try_step(self, unwind_by_frame_pointer))
        return UNWIND_FAILED;
    /* Code without a frame pointer leaves its caller's there, and the guess then goes too far. */
    if (self->reader->vm && walk_to_last_java_frame(&to_java) &&
        walk_sp(&to_java) < walk_sp(self)) {
        self->at = callee;
        return UNWIND_FAILED;
    }
    return UNWIND_DONE;
}

static unwind_result step(stack_walk *self) {
    unwind_frame interrupted = self->at;
    signal_info signal;
    if (unwind_signal(self->process, &interrupted, &signal)) {
        enter_signal(self, &interrupted, signal);
        return UNWIND_DONE;
    }
    uint64_t place = unwind_place(&self->at);
    if (!image_is_code(self->process, place)) {
        /* A bad call gets here with its return address intact. A bad return address is data. */
        if (!self->at.is_interrupted)
            return UNWIND_FAILED;
        walk_add(self, (stack_frame){.kind = FRAME_NOWHERE});
        return try_step(self, unwind_from_entry) ? UNWIND_DONE : UNWIND_FAILED;
    }
    const library *owner = image_library_at(self->process, place);
    if (owner)
        return step_native(self, owner);
    code_blob blob = self->reader->vm ? vm_blob_at(self->reader->vm, place) : (code_blob){0};
    if (blob.address)
        return walk_generated_code(self, &blob) ? UNWIND_DONE : UNWIND_FAILED;
    walk_add(self, (stack_frame){.kind = FRAME_STUB});
    return UNWIND_FAILED;
}

/* Finds firm ground further out: the frame of a fault, or the thread's last Java frame. */
static bool recover(stack_walk *self) {
    unwind_frame interrupted = self->at;
    signal_info signal;
    /* With the tables at hand, a frame found by searching is more likely a leftover. */
    const GArray *frames = self->stack.frames;
    const stack_frame *last =
        frames->len ? &g_array_index(frames, stack_frame, frames->len - 1) : NULL;
    bool lacks_file = last && last->owner && !last->owner->contents;
    if (lacks_file && !self->stack.fault.number &&
        unwind_to_fault(self->process, &interrupted, &signal)) {
        add_gap(self, "frames that cannot be followed");
        enter_signal(self, &interrupted, signal);
        return true;
    }
    if (!self->reader->vm || !walk_to_last_java_frame(self))
        return false;
    add_gap(self, "frames that cannot be followed");
    return true;
}

static void keep_the_ends(stack_walk *self) {
    GArray *frames = self->stack.frames;
    guint first = self->stack.fault_frame + INNER_FRAMES;
    if (frames->len <= first + OUTER_FRAMES + 1)
        return;
    guint count = frames->len - first - OUTER_FRAMES;
    uint64_t lost = 0;
    for (guint i = first; i < first + count; i++)
        lost += g_array_index(frames, stack_frame, i).repeats;
    g_array_remove_range(frames, first + 1, count - 1);
    g_autofree char *why = g_strdup_printf("%" PRIu64 " frames left out", lost);
    g_array_index(frames, stack_frame, first) = (stack_frame){
        FRAME_GAP, .place.function = g_string_chunk_insert_const(self->reader->texts, why),
        .repeats = 1};
}

thread_stack stack_reader_walk(stack_reader *self, const core_thread *thread) {
    stack_walk walk = {self,
                       self->process,
                       self->process->core->cpu,
                       {thread->state, true},
                       {thread->id, .frames = g_array_new(FALSE, FALSE, sizeof(stack_frame))}};
    unwind_result result = UNWIND_DONE;
    for (unsigned steps = 0; result == UNWIND_DONE && steps < MAX_STEPS; steps++) {
        unwind_frame before = walk.at;
        uint64_t sp = walk_sp(&walk);
        result = step(&walk);
        /* Only a signal's frame may lead to another stack, and only a leaf may take no room. */
        if (result == UNWIND_DONE && !walk.at.is_interrupted &&
            walk_sp(&walk) < sp + !before.is_interrupted) {
            walk.at = before;
            result = UNWIND_FAILED;
        }
        if (result == UNWIND_FAILED && recover(&walk))
            result = UNWIND_DONE;
    }
    uint8_t byte;
    if (result != UNWIND_OUTERMOST)
        add_gap(&walk, image_read(self->process, walk_sp(&walk), &byte, 1)
                           ? "the rest cannot be followed"
                           : "the rest is not in the core");
    keep_the_ends(&walk);
    return walk.stack;
}
