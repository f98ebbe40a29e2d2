/* The threads in an OpenJ9 javacore, where each line starts with a tag. */
#include "threads/dialects.h"
#include "threads/fields.h"

static char *dotted(slice text) {
    return g_strdelimit(slice_dup(slice_trim(text)), "/", '.');
}

static lock_name read_lock(dump_builder *builder, slice text) {
    g_autofree char *lock = dotted(text);
    return fields_read_lock(builder->set->store, slice_of(lock), NULL);
}

static void start_thread(dump_builder *builder, slice text) {
    slice name;
    builder_end_thread(builder);
    if (!slice_cut(&text, "\"", NULL) || !slice_cut(&text, "\" J9VMThread:", &name))
        return;
    dump_thread *thread = dump_thread_new();
    thread->name = stack_store_text(builder->set->store, name);
    thread->id = fields_take_number(&text, 16); /* other threads name it by this */
    thread->is_java = true;
    slice_cut(&text, "state:", NULL);
    thread->state = slice_starts(text, "R")   ? THREAD_RUNNABLE
                    : slice_starts(text, "B") ? THREAD_BLOCKED
                                              : THREAD_WAITING;
    builder_start_thread(builder, thread);
}

static void read_wait(dump_builder *builder, slice text) {
    dump_thread *thread = builder->thread;
    text = slice_trim(text);
    thread->wait = slice_starts(text, "Blocked")  ? WAIT_MONITOR
                   : slice_starts(text, "Parked") ? WAIT_PARK
                                                  : WAIT_NOTIFY;
    slice_cut(&text, " on: ", NULL);
    thread->awaited = read_lock(builder, text);
    while (slice_cut(&text, "(J9VMThread:", NULL))
        thread->owner_id = fields_take_number(&text, 16);
}

static void read_thread_line(dump_builder *builder, slice tag, slice text) {
    if (slice_is(tag, "4XESTACKTRACE") && slice_cut(&text, "at ", NULL)) {
        g_autofree char *frame = dotted(text);
        builder_add_frame(builder, slice_of(frame));
    } else if (slice_is(tag, "5XESTACKTRACE") && slice_cut(&text, "entered lock: ", NULL)) {
        lock_name lock = read_lock(builder, text);
        if (lock_is_named(lock))
            dump_thread_hold(builder->thread, lock, builder_depth(builder));
    } else if (slice_is(tag, "3XMTHREADBLOCK")) {
        read_wait(builder, text);
    } else if (slice_is(tag, "3XMCPUTIME") && slice_cut(&text, "total: ", NULL)) {
        g_autofree char *seconds = slice_dup(text);
        double nanos = g_ascii_strtod(seconds, NULL) * 1e9;
        builder->thread->cpu_nanos = nanos >= 0 && nanos < 1e18 ? (int64_t)nanos : -1;
    }
}

bool javacore_add_line(dump_builder *builder, slice line) {
    if (line.length < 2 || !g_ascii_isdigit(line.start[0]) || !g_ascii_isupper(line.start[1]))
        return false;
    slice tag = line;
    slice_cut(&line, " ", &tag);
    if (slice_is(tag, "1TISIGINFO"))
        builder_start_dump(builder, DUMP_JAVACORE);
    if (!builder->dump || builder->dump->dialect != DUMP_JAVACORE)
        return false;
    if (slice_is(tag, "1XMTHDINFO")) { /* the current thread came first, and is listed again */
        builder_end_thread(builder);
        g_ptr_array_set_size(builder->dump->threads, 0);
    } else if (slice_is(tag, "1LKDEADLOCK")) {
        builder->dump->reported_deadlocks++;
    } else if (slice_is(tag, "3XMTHREADINFO")) {
        start_thread(builder, line);
    } else if (builder->thread) {
        read_thread_line(builder, tag, line);
    }
    return true;
}
