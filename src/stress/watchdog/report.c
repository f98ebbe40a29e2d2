/* A scene as evidence: the gist in sentences, then the values asked for, then the stacks. */
#include "crash/log.h"
#include "stress/watchdog/jvm.h"
#include "stress/watchdog/scene.h"

#include <inttypes.h>

enum {
    MOST_SENTENCES = 8, /* about locks */
    MOST_LINES = 24,    /* of a stack */
    VALUE_WIDTH = 92,
    NAMED_THREADS = 3,
    NULL_PAGES = 0x10000,
};

static const char *const lock_kinds[] = {
    [LOCK_MUTEX] = "mutex",   [LOCK_READ_WRITE] = "read-write lock",
    [LOCK_THREAD] = "thread", [LOCK_CONDITION] = "condition variable",
    [LOCK_FUTEX] = "futex",
};

static void append_thread(GString *text, const scene_thread *thread) {
    g_string_append_printf(text, "%d \"%s\"", thread->about.id, thread->about.name);
}

static char *lock_words(const scene_thread *thread) {
    if (thread->lock == LOCK_THREAD)
        return g_strdup_printf("thread %d to end", thread->holder_id);
    if (thread->lock_name)
        return g_strdup_printf("%s `%s`", lock_kinds[thread->lock], thread->lock_name);
    return g_strdup_printf("the %s at 0x%" PRIx64, lock_kinds[thread->lock], thread->lock_address);
}

static char *doing(const watchdog_scene *self, const scene_thread *thread) {
    static const char *const words[] = {
        [TASK_RUNNING] = "running", [TASK_CHILD] = "waiting for a child process",
        [TASK_SLEEP] = "sleeping",  [TASK_INPUT] = "waiting for input or output",
        [TASK_OTHER] = "blocked",   [TASK_SIGNAL] = "waiting for a signal"};
    if (thread == self->death.thread)
        return g_strdup("got the signal");
    if (thread->about.state == 'T')
        return g_strdup("stopped by a signal");
    if (thread->about.wait != TASK_FUTEX)
        return g_strdup(words[thread->about.wait]);
    g_autofree char *lock = lock_words(thread);
    return g_strdup_printf("waiting for %s%s", lock,
                           thread->about.futex.has_timeout ? ", with a timeout" : "");
}

static void explain_death(const scene_death *death, report_finding *finding) {
    g_autofree char *name = signal_name(death->number);
    g_autoptr(GString) text = g_string_new("Thread ");
    append_thread(text, death->thread);
    g_string_append_printf(text, " got %s", name);
    if (death->has_address)
        g_string_append_printf(text, " at address 0x%" PRIx64 "%s", death->signal.address,
                               death->has_overflowed                ? ", just beyond its stack"
                               : death->signal.address < NULL_PAGES ? ", through a null pointer"
                                                                    : "");
    if (death->is_from_outside && death->signal.number && death->signal.code == SI_USER)
        g_string_append_printf(text, " from process %d", (pid_t)death->signal.address);
    if (death->last_number != death->number) {
        g_autofree char *last = signal_name(death->last_number);
        g_string_append_printf(text, ". A handler caught it, and ended with %s", last);
    }
    report_add_evidence(finding, "%s.", text->str);
    if (death->message)
        report_add_evidence(finding, "The C library said: %s", death->message);
    report_add_detail(finding, "signal", report_text(name));
}

static void explain_wait(const scene_thread *thread, report_finding *finding) {
    g_autofree char *lock = lock_words(thread), *place = scene_frame_place(scene_site(thread));
    g_autoptr(GString) text = g_string_new("Thread ");
    append_thread(text, thread);
    g_string_append_printf(text, " waits in %s for %s", place, lock);
    if (thread->holder == thread)
        g_string_append(text, ", which it holds itself");
    else if (thread->holder && thread->lock != LOCK_THREAD)
        g_string_append_printf(text, ", which thread %d holds", thread->holder_id);
    else if (!thread->holder)
        g_string_append_printf(text,
                               ", which thread %d locked. This process has no such thread: it "
                               "ended without unlocking, or is another process's, as after a fork",
                               thread->holder_id);
    report_add_evidence(finding, "%s.", text->str);
}

static bool waits_for_holder(const scene_thread *thread) {
    return thread->holder_id && (thread->lock != LOCK_THREAD || thread->is_in_cycle);
}

/* Each cycle is told in its order, and then the other waits. Returns the number of cycles. */
static unsigned explain_locks(const GPtrArray *threads, report_finding *finding) {
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    unsigned cycles = 0;
    for (EACH_OF(scene_thread, first, threads)) {
        cycles += first->is_in_cycle && !g_hash_table_contains(told, first);
        scene_thread *at = first;
        while (waits_for_holder(at) && g_hash_table_add(told, at)) {
            if (g_hash_table_size(told) <= MOST_SENTENCES)
                explain_wait(at, finding);
            if (at->is_in_cycle)
                at = at->holder;
        }
    }
    if (g_hash_table_size(told) > MOST_SENTENCES)
        report_add_evidence(finding, "%u more threads wait for locks.",
                            g_hash_table_size(told) - MOST_SENTENCES);
    return cycles;
}

static void list_locks(const GPtrArray *threads, report *out) {
    static const report_column columns[] = {{"thread", NULL, REPORT_ID},
                                            {"kind", NULL, REPORT_TEXT},
                                            {"name", NULL, REPORT_NAME},
                                            {"address", NULL, REPORT_TEXT},
                                            {"holder", NULL, REPORT_ID},
                                            {"in_cycle", NULL, REPORT_FLAG},
                                            {0}};
    report_table *table = report_add_table(out, "waits", NULL, columns);
    for (EACH_OF(scene_thread, thread, threads)) {
        if (thread->lock == LOCK_NONE)
            continue;
        g_autofree char *address = g_strdup_printf("0x%" PRIx64, thread->lock_address);
        REPORT_ROW(table, report_id((uint64_t)thread->about.id),
                   report_text(lock_kinds[thread->lock]), report_name(thread->lock_name),
                   report_text(address),
                   thread->holder_id ? report_id((uint64_t)thread->holder_id) : report_none(),
                   report_flag(thread->is_in_cycle));
    }
}

/* gdb puts a whole array on one line. This breaks it after commas. */
static void append_wrapped(GString *lines, const char *name, const char *value) {
    size_t line_start = lines->len;
    g_string_append_printf(lines, "%s =", name);
    g_auto(GStrv) parts = g_strsplit(value, ", ", -1);
    for (char **part = parts; *part; part++) {
        if (part > parts && lines->len - line_start + strlen(*part) > VALUE_WIDTH) {
            line_start = lines->len + 1;
            g_string_append(lines, "\n ");
        }
        g_string_append_printf(lines, " %s%s", *part, part[1] ? "," : "");
    }
    g_string_append_c(lines, '\n');
}

static void list_answers(const watchdog_scene *self, report *out) {
    static const report_column columns[] = {
        {"expression", NULL, REPORT_TEXT}, {"value", NULL, REPORT_TEXT}, {0}};
    report_table *table = report_add_table(out, "shown", NULL, columns);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; self->answers[i]; i++) {
        REPORT_ROW(table, report_text(self->owner->shown[i]), report_text(self->answers[i]));
        append_wrapped(lines, self->owner->shown[i], self->answers[i]);
    }
    report_add_listing(out, NULL, "State", lines->str);
}

static bool has_own_frame(const scene_thread *thread) {
    const scene_frame *site = scene_site(thread);
    return site && site->is_own;
}

/* Of the system's frames, people need only the one that was called, and any that crashed. Where
 * none is the program's own, only the C library counts as the system. */
static char *list_frames(const scene_thread *thread, bool has_died) {
    const scene_frame *frames = (const scene_frame *)thread->frames->data;
    bool has_own = has_own_frame(thread);
    guint count = thread->frames->len, lines = 0;
    g_autofree bool *is_telling = g_new0(bool, count + 1);
    for (guint i = 0; i < count; i++)
        is_telling[i] = has_own ? frames[i].is_own : frames[i].is_code && !frames[i].is_libc;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const scene_frame *frame = &frames[i];
        bool is_startup = !frame->function || g_str_has_prefix(frame->function, "__libc_start");
        bool matters = is_telling[i] || (is_telling[i + 1] && !(lines && is_startup)) ||
                       (i == 0 && (has_died || count == 1)) ||
                       (!frame->is_code && (i + 1 < count || is_telling[i - (i > 0)]));
        if (!matters || ++lines > MOST_LINES)
            continue;
        g_string_append(text, frame->text);
        if (frame->repeats > 1)
            g_string_append_printf(text, ", %u times", frame->repeats);
        g_string_append_c(text, '\n');
    }
    if (lines > MOST_LINES)
        g_string_append(text, "... and more\n");
    return g_string_free(text, FALSE);
}

static void add_frames(const scene_thread *thread, report *out) {
    static const report_column columns[] = {{"function", NULL, REPORT_NAME},
                                            {"file", NULL, REPORT_NAME},
                                            {"line", NULL, REPORT_ID},
                                            {"library", NULL, REPORT_NAME},
                                            {"text", NULL, REPORT_TEXT},
                                            {"repeats", NULL, REPORT_COUNT},
                                            {0}};
    report_table *table = report_add_table(out, "frames", NULL, columns);
    for (EACH_ITEM(scene_frame, frame, thread->frames)) {
        REPORT_ROW(table, report_name(frame->function), report_name(frame->file),
                   frame->line ? report_id(frame->line) : report_none(),
                   report_name(frame->library), report_text(frame->text),
                   report_count(frame->repeats));
    }
}

/* Threads that do the same in the same place. */
typedef struct like_threads {
    char *doing, *frames;
    GPtrArray *members;
} like_threads;

static void free_like_threads(void *data) {
    like_threads *self = data;
    g_free(self->doing);
    g_free(self->frames);
    g_ptr_array_unref(self->members);
    g_free(self);
}

static GPtrArray *group_threads(const watchdog_scene *self, const GPtrArray *threads) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_like_threads);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (EACH_OF(scene_thread, thread, threads)) {
        g_autofree char *words = doing(self, thread);
        g_autofree char *frames = list_frames(thread, thread == self->death.thread);
        g_autofree char *key = g_strconcat(words, "\n", frames, NULL);
        like_threads *group = g_hash_table_lookup(known, key);
        if (!group) {
            group = g_new(like_threads, 1);
            *group = (like_threads){g_steal_pointer(&words), g_steal_pointer(&frames),
                                    g_ptr_array_new()};
            g_ptr_array_add(groups, group);
            g_hash_table_insert(known, g_steal_pointer(&key), group);
        }
        g_ptr_array_add(group->members, thread);
    }
    return groups;
}

static void append_group(GString *text, const like_threads *group) {
    guint count = group->members->len;
    g_string_append(text, count > 1 ? "Threads " : "Thread ");
    for (guint i = 0; i < MIN(count, NAMED_THREADS); i++)
        append_thread(g_string_append(text, i ? ", " : ""), group->members->pdata[i]);
    if (count > NAMED_THREADS)
        g_string_append_printf(text, " and %u more", count - NAMED_THREADS);
    g_string_append_printf(text, "%s%s\n", count > 1 ? ":\n  " : ": ", group->doing);
    g_auto(GStrv) lines = g_strsplit(group->frames, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        g_string_append_printf(text, "    %s\n", *line);
}

static void list_stacks(const watchdog_scene *self, const GPtrArray *threads, report *out) {
    static const report_column columns[] = {{"thread_count", NULL, REPORT_COUNT},
                                            {"doing", NULL, REPORT_TEXT},
                                            {"crashed", NULL, REPORT_FLAG},
                                            {0}};
    static const report_column member_columns[] = {
        {"id", NULL, REPORT_ID}, {"process", NULL, REPORT_ID}, {"name", NULL, REPORT_TEXT}, {0}};
    g_autoptr(GPtrArray) groups = group_threads(self, threads);
    report_table *table = report_add_table(out, "native_stacks", NULL, columns);
    g_autoptr(GString) text = g_string_new(NULL);
    for (EACH_OF(like_threads, group, groups)) {
        const scene_thread *first = group->members->pdata[0];
        g_assert(first);
        REPORT_ROW(table, report_count(group->members->len), report_text(group->doing),
                   report_flag(first == self->death.thread));
        report *below = report_under_row(table);
        report_table *members = report_add_table(below, "threads", NULL, member_columns);
        for (EACH_OF(scene_thread, each, group->members))
            REPORT_ROW(members, report_id((uint64_t)each->about.id),
                       report_id((uint64_t)each->about.process), report_text(each->about.name));
        add_frames(first, below);
        append_group(text, group);
    }
    if (text->len)
        report_add_listing(out, NULL, "Stacks", text->str);
}

/* A JVM's dump tells more than its native stacks, except of the mutexes of native code. */
static bool is_worth_showing(const scene_thread *thread) {
    if (!thread->process->is_dumped || waits_for_holder(thread))
        return true;
    for (EACH_OF(scene_thread, other, thread->process->threads)) {
        if (other->holder == thread && waits_for_holder(other))
            return true;
    }
    return false;
}

static int compare_threads(const void *a, const void *b, void *dying) {
    const scene_thread *first = *(scene_thread *const *)a, *second = *(scene_thread *const *)b;
    if (first == dying || second == dying)
        return (second == dying) - (first == dying);
    return scene_suspicion(second) - scene_suspicion(first);
}

/* The most telling first. */
static GPtrArray *threads_to_show(const watchdog_scene *self) {
    GPtrArray *threads = g_ptr_array_new();
    for (EACH_OF(scene_process, process, self->processes)) {
        for (EACH_OF(scene_thread, thread, process->threads)) {
            if (is_worth_showing(thread))
                g_ptr_array_add(threads, thread);
        }
    }
    g_ptr_array_sort_with_data(threads, compare_threads, self->death.thread);
    return threads;
}

static void explain_gaps(const GPtrArray *threads, report_finding *finding) {
    guint without_stack = 0, without_registers = 0;
    for (EACH_OF(scene_thread, thread, threads)) {
        without_stack += thread->frames->len == 0;
        without_registers += thread->frames->len && !thread->has_registers;
    }
    if (without_stack)
        report_add_evidence(finding, "%u of %u stacks could not be read: that takes ptrace.",
                            without_stack, threads->len);
    if (without_registers)
        report_add_evidence(finding,
                            "%u of %u stacks were read without ptrace, and may stop short.",
                            without_registers, threads->len);
}

static void report_jvms(const watchdog_scene *self, report_finding *finding) {
    for (EACH_OF(scene_process, process, self->processes)) {
        if (process->why_no_dump)
            report_add_evidence(finding, "The JVM in process %d gave no thread dump: %s.",
                                process->id, process->why_no_dump);
    }
    if (self->jvm_dump)
        jvm_dump_report(self->jvm_dump, finding);
}

void watchdog_report(watchdog_scene *scene, report_finding *finding) {
    report *below = report_under_finding(finding);
    g_autoptr(GPtrArray) threads = threads_to_show(scene);
    if (scene->jvm_crash) {
        jvm_crash_report(scene->jvm_crash, finding);
    } else {
        if (scene->death.thread)
            explain_death(&scene->death, finding);
        report_add_detail(finding, "lock_cycles", report_count(explain_locks(threads, finding)));
        report_add_detail(finding, "proved_stuck", report_flag(scene->is_proved));
        if (scene->is_proved)
            report_add_evidence(finding, "Every thread waits with no timeout, and none is left to "
                                         "wake another.");
        explain_gaps(threads, finding);
    }
    if (scene->answers)
        list_answers(scene, below);
    else if (scene->owner->gdb)
        report_add_evidence(finding, "Nothing could be shown: the process's memory was not there "
                                     "to read, or that takes ptrace.");
    if (scene->jvm_crash)
        return;
    list_locks(threads, below);
    list_stacks(scene, threads, below);
    report_jvms(scene, finding);
}
