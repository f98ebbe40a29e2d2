/*
 * Generated code has no unwind tables, but HotSpot's frames are regular. An interpreted one keeps a
 * frame pointer, and below it the caller's stack pointer, the method and the current bytecode. A
 * compiled one has a fixed size. Both end with a saved frame pointer and the return address.
 *
 * A signal can arrive while a frame is half built. The step from such a frame is a guess, and is
 * taken only if it arrives at a place that Java code can return to.
 */
#include "crash/core/walk.h"

#include <elf.h>
#include <string.h>

/* Words below an interpreted frame's pointer. */
enum {
    SLOT_CALLER_SP = 1,
    SLOT_METHOD = 3,
    SLOT_FIRST_BYTECODE = 7, /* in one of these, by CPU and version */
    SLOT_LAST_BYTECODE = 9,
};

enum {
    MAX_THREADS = 1 << 20
};

static const char safepoint_stub[] = "SafepointBlob";

static void list_thread(stack_reader *reader, uint64_t thread) {
    uint64_t system = vm_either(reader->vm, thread, "JavaThread::_osthread", "Thread::_osthread");
    uint32_t id = (uint32_t)vm_value(reader->vm, system, "OSThread::_thread_id");
    g_hash_table_insert(reader->java_threads, GUINT_TO_POINTER(id), GSIZE_TO_POINTER(thread));
}

void walk_list_java_threads(stack_reader *reader) {
    const vm_structs *vm = reader->vm;
    uint64_t list = vm_value(vm, 0, "ThreadsSMRSupport::_java_thread_list");
    uint64_t array = vm_value(vm, list, "ThreadsList::_threads");
    uint64_t count = vm_value(vm, list, "ThreadsList::_length");
    for (uint64_t i = 0; i < MIN(count, MAX_THREADS); i++)
        list_thread(reader, image_word(vm->process, array + 8 * i));
    uint64_t thread = vm_value(vm, 0, "Threads::_thread_list"); /* up to JDK 12 */
    for (unsigned i = 0; thread && i < MAX_THREADS; i++) {
        list_thread(reader, thread);
        thread = vm_value(vm, thread, "JavaThread::_next");
    }
}

bool walk_to_last_java_frame(stack_walk *self) {
    const vm_structs *vm = self->reader->vm;
    void *thread =
        g_hash_table_lookup(self->reader->java_threads, GUINT_TO_POINTER(self->stack.id));
    uint64_t anchor = vm_address(vm, GPOINTER_TO_SIZE(thread), "JavaThread::_anchor");
    uint64_t sp = vm_value(vm, anchor, "JavaFrameAnchor::_last_Java_sp");
    uint64_t pc = vm_value(vm, anchor, "JavaFrameAnchor::_last_Java_pc");
    if (sp <= walk_sp(self))
        return false;
    self->at.state.pc = pc ? pc : image_word(self->process, sp - 8);
    self->at.state.values[self->cpu->sp] = sp;
    self->at.state.values[self->cpu->fp] = vm_value(vm, anchor, "JavaFrameAnchor::_last_Java_fp");
    self->at.is_interrupted = false;
    return true;
}

static bool is_interpreter(const code_blob *blob) {
    return strcmp(blob->name, "Interpreter") == 0;
}

static void add_method(stack_walk *self, frame_kind kind, java_place place, bool is_inlined) {
    g_autofree char *name = vm_method_name(self->reader->vm, place.method);
    stack_frame frame = {kind, .is_inlined = is_inlined};
    if (name)
        frame.place = (source_place){g_string_chunk_insert_const(self->reader->texts, name), NULL,
                                     vm_line(self->reader->vm, place)};
    walk_add(self, frame);
}

static uint64_t slot(const stack_walk *self, unsigned number) {
    return image_word(self->process, self->at.state.values[self->cpu->fp] - 8 * (uint64_t)number);
}

static bool walk_interpreted(stack_walk *self) {
    const vm_structs *vm = self->reader->vm;
    java_place place = {slot(self, SLOT_METHOD), -1};
    /* The frame has the bytecode of the latest call. A running method has a later one in r13 or
     * x22. */
    if (self->at.is_interrupted)
        place.bytecode = vm_bytecode_index(
            vm, place.method, self->at.state.values[self->cpu->elf_machine == EM_X86_64 ? 13 : 22]);
    for (unsigned i = SLOT_FIRST_BYTECODE; i <= SLOT_LAST_BYTECODE && place.bytecode < 0; i++)
        place.bytecode = vm_bytecode_index(vm, place.method, slot(self, i));
    add_method(self, FRAME_INTERPRETED, place, false);
    /* The interpreter stretches its caller's frame, for its own locals. */
    uint64_t caller_sp = slot(self, SLOT_CALLER_SP);
    if (!unwind_by_frame_pointer(self->process, &self->at))
        return false;
    self->at.state.values[self->cpu->sp] = MAX(walk_sp(self), caller_sp);
    return true;
}

static void add_compiled(stack_walk *self, const code_blob *blob) {
    const vm_structs *vm = self->reader->vm;
    /* The compiler says where in the source a call is, but not where any other instruction is. */
    g_autoptr(GArray) places =
        self->at.is_interrupted ? NULL : vm_scopes_at(vm, blob, self->at.state.pc);
    if (places && !places->len) {
        /* A frame that is to be deoptimized returns elsewhere, and keeps its real pc in a slot. */
        int32_t offset = (int32_t)vm_value(vm, blob->address, "nmethod::_orig_pc_offset");
        uint64_t original = image_word(self->process, walk_sp(self) + (uint64_t)offset);
        if (original > blob->code && original < blob->end) {
            g_array_unref(places);
            places = vm_scopes_at(vm, blob, original);
        }
    }
    if (!places || !places->len)
        add_method(self, FRAME_COMPILED, (java_place){blob->method, -1}, false);
    for (guint i = 0; places && i < places->len; i++)
        add_method(self, FRAME_COMPILED, g_array_index(places, java_place, i), i + 1 < places->len);
}

static bool can_return_to(const stack_walk *self, uint64_t pc) {
    code_blob blob = vm_blob_at(self->reader->vm, pc);
    return is_interpreter(&blob) || unwind_follows_call(self->process, pc);
}

/* Looks for the frame's return address in the first `reach` bytes of the stack. */
static bool search_for_caller(stack_walk *self, uint64_t reach) {
    for (uint64_t end = walk_sp(self) + 16; end <= walk_sp(self) + reach; end += 8) {
        if (can_return_to(self, image_word(self->process, end - 8)))
            return unwind_to(self->process, end, &self->at);
    }
    return false;
}

static bool guess_caller(stack_walk *self, const code_blob *blob) {
    unwind_frame from_entry = self->at, by_pointer = self->at, by_size = self->at;
    bool entry_fits =
        unwind_from_entry(self->process, &from_entry) && can_return_to(self, from_entry.state.pc);
    bool pointer_fits = unwind_by_frame_pointer(self->process, &by_pointer) &&
                        can_return_to(self, by_pointer.state.pc);
    bool size_fits = unwind_to(self->process, walk_sp(self) + blob->frame_size, &by_size) &&
                     can_return_to(self, by_size.state.pc);
    if (size_fits && self->at.state.pc >= blob->frame_complete)
        self->at = by_size;
    /* A link register still has the return address after the frame is built. */
    else if (entry_fits && !(self->cpu->link != CPU_NO_REGISTER && pointer_fits &&
                             by_pointer.state.pc == from_entry.state.pc))
        self->at = from_entry;
    else if (blob->frame_size)
        return search_for_caller(self, blob->frame_size);
    else if (pointer_fits)
        self->at = by_pointer;
    else
        return false;
    return true;
}

/* A method's last poll for a safepoint comes after it has taken its frame down. */
static bool stopped_while_returning(const stack_walk *self) {
    const GArray *frames = self->stack.frames;
    const char *callee =
        frames->len ? g_array_index(frames, stack_frame, frames->len - 1).place.function : NULL;
    uint8_t code[16];
    if (g_strcmp0(callee, safepoint_stub) != 0 ||
        !image_read(self->process, self->at.state.pc, code, sizeof code))
        return false;
    if (self->cpu->elf_machine == EM_AARCH64)
        return memmem(code, sizeof code, "\xc0\x03\x5f\xd6", 4);
    return memchr(code, 0xc3, sizeof code) &&
           can_return_to(self, image_word(self->process, walk_sp(self)));
}

bool walk_generated_code(stack_walk *self, const code_blob *blob) {
    if (is_interpreter(blob))
        return walk_interpreted(self);
    /* A virtual thread's older frames stay on the heap until it returns to them, through this stub.
     * Its carrier's frames follow, after a small record. */
    const uint64_t largest_record = 512;
    if (!self->at.is_interrupted && strstr(blob->name, "continuation")) {
        walk_add(self,
                 (stack_frame){FRAME_GAP, .place.function =
                                              "the virtual thread's older frames are on the heap"});
        return search_for_caller(self, largest_record);
    }
    if (blob->method) {
        bool is_returning = stopped_while_returning(self);
        add_compiled(self, blob);
        if (is_returning) {
            self->at.is_interrupted = true;
            return unwind_from_entry(self->process, &self->at);
        }
    } else {
        bool calls_java = self->at.state.pc ==
                          vm_value(self->reader->vm, 0, "StubRoutines::_call_stub_return_address");
        const char *name = calls_java ? "call_stub" : blob->name;
        walk_add(self,
                 (stack_frame){FRAME_STUB, .place.function = *name ? g_string_chunk_insert_const(
                                                                         self->reader->texts, name)
                                                                   : NULL});
    }
    /* A signal's handler enters that one, so at first it has no return address at all. */
    if (self->at.is_interrupted)
        return strcmp(blob->name, safepoint_stub) != 0 && guess_caller(self, blob);
    return blob->frame_size ? unwind_to(self->process, walk_sp(self) + blob->frame_size, &self->at)
                            : unwind_by_frame_pointer(self->process, &self->at);
}
