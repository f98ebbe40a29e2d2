#include "threads/reader.h"

#include "input/console.h"
#include "input/margin.h"
#include "threads/activity.h"
#include "threads/dialects.h"

enum {
    MOST_DUMPS = 20000,
    MOST_THREADS = 10000000,
    MOST_FRAMES = 1000000
};

static int by_depth(const void *one, const void *other) {
    unsigned a = (unsigned)((const held_lock *)one)->depth;
    unsigned b = (unsigned)((const held_lock *)other)->depth;
    return (a > b) - (a < b);
}

/* JSON may list a thread's monitors in any order, and at any depth. */
static void sort_locks(dump_thread *thread) {
    int outermost = (int)MAX(thread->stack->depth, 1) - 1;
    for (guint i = 0; i < thread->held->len; i++) {
        held_lock *lock = &g_array_index(thread->held, held_lock, i);
        lock->depth = MIN(lock->depth, outermost);
    }
    g_array_sort(thread->held, by_depth);
}

void builder_end_thread(dump_builder *self) {
    dump_thread *thread = g_steal_pointer(&self->thread);
    if (!thread)
        return;
    thread->stack = stack_store_stack(self->set->store, self->frames);
    g_ptr_array_set_size(self->frames, 0);
    if (thread->held)
        sort_locks(thread);
    /* The header's hint counts only where a state line bore it out. */
    if (thread->wait == WAIT_CLASS && !thread->awaited.type &&
        (thread->state != THREAD_RUNNABLE || thread->stack->depth == 0 ||
         thread->stack->frames[0]->traits & FRAME_WAITS))
        thread->wait = WAIT_NONE;
    if (self->dump->dialect == DUMP_FILE_JSON && thread->state == THREAD_UNSTATED)
        thread->is_virtual |=
            thread->stack->traits & FRAME_VIRTUAL || (thread->stack->depth == 0 && !*thread->name);
}

void builder_start_dump(dump_builder *self, dump_dialect dialect) {
    builder_end_thread(self);
    self->dump = dump_set_add(self->set, self->file, self->line, dialect);
    if (++self->dump_count > MOST_DUMPS)
        self->excess = "the file has over 20,000 thread dumps";
}

void builder_start_thread(dump_builder *self, dump_thread *thread) {
    builder_end_thread(self);
    thread->line = self->line;
    g_ptr_array_add(self->dump->threads, thread);
    self->thread = thread;
    if (++self->thread_count > MOST_THREADS)
        self->excess = "the file has over 10,000,000 threads";
}

bool builder_add_frame(dump_builder *self, slice text) {
    const java_frame *frame = stack_store_frame(self->set->store, text);
    if (frame)
        g_ptr_array_add(self->frames, (void *)frame);
    if (self->frames->len > MOST_FRAMES)
        self->excess = "the thread has over 1,000,000 frames";
    return frame != NULL;
}

int builder_depth(const dump_builder *self) {
    return MAX((int)self->frames->len - 1, 0);
}

/* A line of a log can look like a header, but it has no banner before it, and no stack after. */
static bool is_real(const thread_dump *dump) {
    for (EACH_THREAD(thread, dump->threads)) {
        if (thread->stack->depth || thread->os_id || dump->vm)
            return true;
    }
    return false;
}

unsigned threads_read(input *in, dump_set *set) {
    guint before = set->dumps->len;
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    g_autoptr(GString) margin = g_string_new(NULL);
    dump_builder builder = {.set = set, .file = input_name(in), .frames = frames, .margin = margin};
    g_autoptr(console) output = console_new(in);
    g_autoptr(text_reader) text = text_reader_new(&builder);
    g_autoptr(json_reader) json = json_reader_new(&builder);
    for (slice line; !builder.excess && console_next_line(output, &line);) {
        builder.line = console_line_number(output);
        if (margin->len && !slice_contains(line, DUMP_BANNER) &&
            !slice_contains(line, DUMP_JSON_KEY))
            line = margin_remove(margin, line);
        if (!json_reader_add_line(json, line) && !javacore_add_line(&builder, line))
            text_reader_add_line(text, line);
    }
    builder_end_thread(&builder);
    if (builder.excess) {
        input_refuse(in, builder.line, builder.excess);
        builder.dump->is_cut = true;
    }
    for (guint i = set->dumps->len; i-- > before;) {
        if (!is_real(set->dumps->pdata[i]))
            g_ptr_array_remove_index(set->dumps, i);
    }
    return set->dumps->len - before;
}
