#include "crash/core/model.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

enum {
    LISTED_LIBRARIES = 5
};

static void clear_stack(void *stack) {
    g_array_unref(((thread_stack *)stack)->frames);
}

core *core_open(const char *path, const char *root, GError **error) {
    image *process = image_open(path, root, error);
    if (!process)
        return NULL;
    core *self = g_new(core, 1);
    *self = (core){g_strdup(path), process, stack_reader_new(process),
                   g_array_new(FALSE, FALSE, sizeof(thread_stack))};
    g_array_set_clear_func(self->stacks, clear_stack);
    for (EACH_ITEM(core_thread, each, process->core->threads)) {
        thread_stack stack = stack_reader_walk(self->reader, each);
        g_array_append_val(self->stacks, stack);
    }
    return self;
}

void core_close(core *self) {
    if (!self)
        return;
    g_array_unref(self->stacks);
    stack_reader_free(self->reader);
    image_close(self->process);
    g_free(self->path);
    g_free(self);
}

report_value core_address(const core *self, uint64_t address) {
    char text[20];
    g_snprintf(text, sizeof text, "0x%" PRIx64, address);
    return report_text(g_string_chunk_insert_const(self->reader->texts, text));
}

const char *core_thread_name(const crash_log *log, uint32_t id) {
    const crash_thread *thread = log ? crash_log_thread(log, id) : NULL;
    return !thread ? NULL : thread->name ? thread->name : thread->type;
}

static bool is_reporting_error(const thread_stack *stack) {
    for (guint i = 0; i < stack->fault_frame; i++) {
        const char *function = g_array_index(stack->frames, stack_frame, i).place.function;
        if (function && g_str_has_prefix(function, "VMError::report"))
            return true;
    }
    return false;
}

/* A JVM takes harmless faults all the time, for null checks and the like. The fatal one is in the
 * thread that aborted, or else in one that is writing the log: a debugger may have taken the core,
 * or the JVM's watchdog may have lost patience. */
core_death core_find_death(const core *self, const crash_log *log) {
    const core_file *file = self->process->core;
    const thread_stack *stacks = (const thread_stack *)self->stacks->data, *faulted = NULL;
    bool was_killed =
        file->signal.number && file->signal.number != SIGSTOP && file->signal.number != SIGINT;
    for (guint i = 0; i < self->stacks->len; i++) {
        bool is_logged = log && log->thread.id == stacks[i].id;
        bool is_likely = (i == 0 && was_killed) || is_reporting_error(&stacks[i]);
        if (stacks[i].fault.number && (is_logged || (is_likely && !faulted)))
            faulted = &stacks[i];
    }
    if (faulted)
        return (core_death){faulted, faulted->fault, faulted->fault_state, faulted->fault_frame,
                            true};
    if (!was_killed)
        return (core_death){0};
    return (core_death){stacks, file->signal, g_array_index(file->threads, core_thread, 0).state, 0,
                        false};
}

/* NULL if nothing speaks against it. In containers every JVM may have pid 1, so the pid alone
 * proves little, but libraries load at a new address each time. */
static char *why_not_of(const core *self, const crash_log *log) {
    const core_file *file = self->process->core;
    if (log->jvm.os && strcmp(log->jvm.os, "linux") != 0)
        return g_strdup_printf("The log is from %s, and the core from Linux.", log->jvm.os);
    if (crash_known(log->error.pid) && log->error.pid.value != file->pid)
        return g_strdup_printf("The log is of process %" PRIu64 ", and the core of process %u.",
                               log->error.pid.value, file->pid);
    const library *jvm = image_library_named(self->process, "libjvm.so");
    for (EACH_ITEM(crash_mapping, each, log->mappings)) {
        if (!jvm || !each->path || !g_str_has_suffix(each->path, "/libjvm.so"))
            continue;
        if (each->range.start == jvm->start)
            break;
        return g_strdup_printf("libjvm.so is at 0x%" PRIx64 " in the log, and at 0x%" PRIx64
                               " in the core.",
                               each->range.start, jvm->start);
    }
    core_death death = core_find_death(self, log);
    if (death.was_caught && log->error.kind == CRASH_SIGNAL && crash_known(log->error.pc) &&
        log->error.pc.value != death.state.pc)
        return g_strdup_printf("The fault's pc is 0x%" PRIx64 " in the log, and 0x%" PRIx64
                               " in the core.",
                               log->error.pc.value, death.state.pc);
    return NULL;
}

bool core_belongs_to(core *self, const crash_log *log) {
    g_autofree char *reason = why_not_of(self, log);
    return !reason;
}

static void report_cut(const core *self, report *out) {
    const core_file *file = self->process->core;
    report_add_fact(out, "core.complete", NULL, report_flag(file->size >= file->whole_size));
    if (file->size >= file->whole_size)
        return;
    guint lost = 0;
    for (EACH_ITEM(core_thread, each, file->threads)) {
        uint64_t word;
        lost += !core_file_read(file, each->state.values[file->cpu->sp], &word, sizeof word);
    }
    g_autofree char *size = report_format(report_bytes(file->size));
    g_autofree char *whole = report_format(report_bytes(file->whole_size));
    report_finding *finding =
        report_add_finding(out, REPORT_WARNING, "core_cut_short",
                           "The core is cut short: it has %s of %s", size, whole);
    report_add_evidence(finding, "The stacks of %u of its %u threads are in the lost part.", lost,
                        file->threads->len);
    report_add_advice(finding, "Check `ulimit -c`, the disk's free space, and ProcessSizeMax and "
                               "ExternalSizeMax in systemd's coredump.conf.");
}

static bool is_on_a_stack(const core *self, const library *wanted) {
    for (EACH_ITEM(thread_stack, stack, self->stacks)) {
        for (EACH_ITEM(stack_frame, frame, stack->frames)) {
            if (frame->owner == wanted)
                return true;
        }
    }
    return false;
}

static void explain_library(report_finding *finding, const library *each) {
    if (each->state == LIBRARY_MISSING)
        report_add_evidence(finding, "%s is not here.", each->path);
    else if (each->build_id)
        report_add_evidence(finding, "%s has build id %s, but the process's had %s.", each->file,
                            each->file_build_id ? each->file_build_id : "none", each->build_id);
    else
        report_add_evidence(finding, "%s is laid out differently from the process's.", each->file);
}

/* Only those that some stack needs are worth a warning. */
static void report_libraries(const core *self, report *out) {
    static const report_column columns[] = {{"path", NULL, REPORT_NAME},
                                            {"start", NULL, REPORT_TEXT},
                                            {"build_id", NULL, REPORT_TEXT},
                                            {"state", NULL, REPORT_TEXT},
                                            {0}};
    static const char *const states[] = {
        [LIBRARY_FOUND] = "found", [LIBRARY_MISSING] = "missing", [LIBRARY_DIFFERS] = "differs"};
    report_table *table = report_add_table(out, "core.libraries", NULL, columns);
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    for (guint i = 0; i < self->process->libraries->len; i++) {
        library *each = self->process->libraries->pdata[i];
        REPORT_ROW(table, report_name(each->path), core_address(self, each->start),
                   report_text(each->build_id), report_text(states[each->state]));
        if (!each->contents && (strcmp(each->name, "libjvm.so") == 0 || is_on_a_stack(self, each)))
            g_ptr_array_add(needed, each);
    }
    if (!needed->len)
        return;
    report_finding *finding =
        report_add_finding(out, REPORT_WARNING, "core_libraries",
                           "%u of the libraries on the stacks %s missing or of another build",
                           needed->len, needed->len == 1 ? "is" : "are");
    for (guint i = 0; i < MIN(needed->len, LISTED_LIBRARIES); i++)
        explain_library(finding, needed->pdata[i]);
    report_add_evidence(finding, "Their frames have no names, and their callers may be skipped.");
    report_add_advice(finding,
                      "Read the core where it was made, or copy the files from there and "
                      "give their directory, or the container's root, as `--sysroot DIR`.");
}

void core_report(core *self, const crash_log *log, report *out) {
    const core_file *file = self->process->core;
    g_autofree char *mismatch = log ? why_not_of(self, log) : NULL;
    report_add_fact(out, "core.file", "Core", report_name(self->path));
    report_add_fact(out, "core.pid", NULL, report_id(file->pid));
    report_add_fact(out, "core.arch", NULL, report_text(file->cpu->name));
    report_add_fact(out, "core.thread_count", NULL, report_count(file->threads->len));
    report_add_fact(out, "core.belongs_to_log", NULL, log ? report_flag(!mismatch) : report_none());
    if (mismatch) {
        report_finding *finding = report_add_finding(out, REPORT_WARNING, "core_of_another_process",
                                                     "The core does not belong to %s", log->file);
        report_add_evidence(finding, "%s", mismatch);
        report_add_advice(finding, "Look for hs_err_pid%u.log. The core is read without the log.",
                          file->pid);
        log = NULL;
    }
    core_death death = core_find_death(self, log);
    core_report_death(self, &death, log, out);
    report_cut(self, out);
    report_libraries(self, out);
    core_report_stacks(self, &death, log, out);
    if (file->mappings->len && !image_library_named(self->process, "libjvm.so"))
        report_add_note(out, "The core's process had not loaded libjvm.so: it is no HotSpot JVM.");
    else if (!file->mappings->len)
        report_add_note(out,
                        "The core does not list the process's files, so frames have no names.");
    else if (!log)
        report_add_note(out, "Threads have no names without the process's hs_err log.");
}
