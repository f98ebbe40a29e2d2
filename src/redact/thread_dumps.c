/* Writes dumps anew from what the reader understood, so that nothing else can get through. */
#include "redact/shapes.h"
#include "threads/reader.h"

#include <inttypes.h>

static const char code_name[] = "(java\\.lang\\.Class for )?\\[*" SHAPE_JAVA_NAME ";?$";
static const char source_name[] =
    "[\\w$]+\\.(java|kt|scala|groovy|clj)|Native Method|Unknown Source";

typedef struct dump_writer {
    redactor *names;
    FILE *out;
    const thread_dump *dump;
    GHashTable *passed; /* from a text to the shape that it has */
} dump_writer;

/* The same few names come up a million times. */
static const char *checked(dump_writer *self, const char *shape, const char *text,
                           const char *stem) {
    if (g_hash_table_lookup(self->passed, text) == shape)
        return text;
    const char *safe = shape_or_alias(self->names, text, shape, stem);
    if (safe == text)
        g_hash_table_insert(self->passed, (void *)text, (void *)shape);
    return safe;
}

static void write_lock(dump_writer *self, const char *verb, lock_name lock, uint64_t owner) {
    const char *type = lock.type ? checked(self, code_name, lock.type, "redacted.Class") : NULL;
    fprintf(self->out, "\t- %s", verb);
    if (lock.number)
        fprintf(self->out, "<0x%016" PRIx64 ">", lock.number);
    else if (!type)
        fputs("<no object reference available>", self->out);
    if (type)
        fprintf(self->out, lock.number ? " (a %s)" : "%s", type);
    if (owner)
        fprintf(self->out, ", owner #%" PRIu64, owner);
    fputc('\n', self->out);
}

static void write_wait(dump_writer *self, const dump_thread *thread) {
    static const char *const verbs[] = {
        [WAIT_NOTIFY] = "waiting on ",
        [WAIT_PARK] = "parking to wait for  ",
        [WAIT_MONITOR] = "waiting to lock ",
        [WAIT_CLASS] = "waiting on the Class initialization monitor for ",
    };
    if (thread->wait != WAIT_NONE && (thread->wait != WAIT_CLASS || thread->awaited.type))
        write_lock(self, verbs[thread->wait], thread->awaited, thread->owner_id);
}

static void write_held(dump_writer *self, const dump_thread *thread, int depth, guint *next) {
    for (const held_lock *lock; (lock = dump_thread_next_held(thread, depth, next));)
        write_lock(self, depth == HELD_SYNCHRONIZER ? "" : "locked ", lock->name, 0);
}

/* Returns how many of its locks it wrote. */
static guint write_stack(dump_writer *self, const dump_thread *thread) {
    guint held = 0;
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned depth = 0; depth < MAX(thread->stack->depth, 1); depth++) {
        if (depth < thread->stack->depth) {
            java_frame frame = *thread->stack->frames[depth];
            frame.method = checked(self, code_name, frame.method, "redacted.method");
            frame.source = checked(self, source_name, frame.source, "source");
            java_frame_append(g_string_truncate(text, 0), &frame);
            fprintf(self->out, "\tat %s\n", text->str);
        }
        if (depth == 0)
            write_wait(self, thread);
        write_held(self, thread, (int)depth, &held);
    }
    return held;
}

static void write_times(dump_writer *self, const dump_thread *thread) {
    if (thread->cpu_nanos >= 0)
        fprintf(self->out, " cpu=%.2fms", (double)thread->cpu_nanos / 1e6);
    if (thread->age_nanos >= 0)
        fprintf(self->out, " elapsed=%.2fs", (double)thread->age_nanos / 1e9);
}

/* HotSpot's header can say all that those of the JMX tools do. */
static void write_header(dump_writer *self, const dump_thread *thread) {
    const char *name = alias_of_thread(self->names, thread->name);
    const char *state = thread_state_name(thread->state);
    const char *virtual = thread->is_virtual ? " virtual" : "";
    if (thread_dump_is_sampled(self->dump)) {
        fprintf(self->out, "#%" PRIu64 " \"%s\"%s%s%s\n", thread->id, name, virtual,
                state ? " " : "", state ? state : "");
        return;
    }
    fprintf(self->out, "\"%s\"", name);
    if (thread->id)
        fprintf(self->out, " #%" PRIu64, thread->id);
    fprintf(self->out, "%s%s", virtual, thread->is_daemon ? " daemon" : "");
    write_times(self, thread);
    bool has_state_line = state && thread->is_java;
    fprintf(self->out, " tid=0x%016" PRIx64 " nid=0x%" PRIx64 "%s\n", thread->address,
            thread->os_id,
            thread->wait == WAIT_CLASS || (!has_state_line && thread->state == THREAD_WAITING)
                ? " in Object.wait()"
            : thread->state == THREAD_BLOCKED ? " waiting for monitor entry"
                                              : "");
    if (has_state_line)
        fprintf(self->out, "   java.lang.Thread.State: %s\n", state);
}

/* `mounted` is the virtual thread that is shown under it, or NULL. */
static void write_thread(dump_writer *self, const dump_thread *thread, const dump_thread *mounted) {
    write_header(self, thread);
    if (thread->carried_id)
        fprintf(self->out, "   Carrying virtual thread #%" PRIu64 "\n", thread->carried_id);
    guint held = write_stack(self, thread);
    if (mounted) {
        fprintf(self->out, "   Mounted virtual thread #%" PRIu64 "\n", mounted->id);
        write_stack(self, mounted);
    }
    if (self->dump->lists_synchronizers)
        fputs("\n   Locked ownable synchronizers:\n", self->out);
    else if (held < dump_thread_held_count(thread))
        fputs("\n   " DUMP_OWNED_MARK "\n", self->out);
    write_held(self, thread, HELD_SYNCHRONIZER, &held);
    fputc('\n', self->out);
}

/* Only the version's numbers: a vendor's or a builder's words are left out. */
static void write_banner(dump_writer *self) {
    const thread_dump *dump = self->dump;

    const char *version =
        shape_start(self->names, thread_dump_version(dump).start, "\\d+([._+]\\d+|-b\\d+)*");
    if (dump->pid)
        fprintf(self->out, "%" PRIu64 "%s\n", dump->pid, thread_dump_is_sampled(dump) ? "" : ":");
    if (dump->time)
        fprintf(self->out, "%s\n", dump->time);
    if (!thread_dump_is_sampled(dump))
        fprintf(self->out, "Full thread dump (%s, redacted by Inquest):\n",
                version ? version : "unknown");
    else if (dump->time && version)
        fprintf(self->out, "%s\n", version);
    fputc('\n', self->out);
}

static void write_dump(dump_writer *self) {
    const GPtrArray *threads = self->dump->threads;
    write_banner(self);
    for (guint i = 0; i < threads->len; i++) {
        const dump_thread *thread = threads->pdata[i];
        const dump_thread *next = i + 1 < threads->len ? threads->pdata[i + 1] : NULL;
        if (!thread->is_unlisted)
            write_thread(self, thread, next && next->is_unlisted ? next : NULL);
    }
    if (self->dump->is_cut)
        fputs(DUMP_CUT_MARK "\n", self->out);
    else if (!thread_dump_is_sampled(self->dump))
        fputs("JNI global refs: redacted\n", self->out);
    for (unsigned i = 0; i < self->dump->reported_deadlocks; i++)
        fputs("\nFound one Java-level deadlock:\n", self->out);
    fputc('\n', self->out);
}

unsigned redact_thread_dumps(redactor *self, input *in) {
    g_autoptr(dump_set) set = dump_set_new();
    unsigned count = threads_read(in, set);
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    dump_writer writer = {self, self->out, NULL, passed};
    for (guint i = 0; i < set->dumps->len; i++) {
        writer.dump = set->dumps->pdata[i];
        write_dump(&writer);
    }
    return count;
}
