#include "process/attach.h"
#include "process/files.h"
#include "report/shell.h"
#include "stress/watchdog/jvm.h"
#include "stress/watchdog/scene.h"
#include "threads/activity.h"
#include "threads/history.h"
#include "threads/reader.h"
#include "threads/threads.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PATIENCE = 15 * G_TIME_SPAN_SECOND, /* a JVM that cannot reach a safepoint never answers */
    POLL_MICROS = 1000,
    OPEN_TRIES = 5,
};

/* The JVM is asked from a thread of its own, since ours must serve its ptrace stops meanwhile. That
 * thread is abandoned if it takes too long, and ends when the JVM is killed. */
typedef struct request {
    jvm_process jvm;
    FILE *text;
    GError *error;
    gint is_done;
} request;

struct jvm_dump {
    GString *text;
    char *saved_path;
};

static void request_clear(void *data) {
    request *self = data;
    fclose(self->text);
    close(self->jvm.tmp);
    g_clear_error(&self->error);
}

static void *ask(void *data) {
    request *self = data;
    fprintf(self->text, "%d:\n", self->jvm.own_pid);
    /* The second has the virtual threads, where there are such. */
    if (attach_run(&self->jvm, "threaddump", "-l", self->text, &self->error))
        attach_run_to_file(&self->jvm, "Thread.dump_to_file -overwrite", self->text, NULL);
    fflush(self->text);
    /* A JVM that is killed leaves its socket behind. */
    g_autofree char *socket = g_strdup_printf(".java_pid%d", self->jvm.own_pid);
    unlinkat(self->jvm.tmp, socket, 0);
    g_atomic_int_set(&self->is_done, true);
    g_atomic_rc_box_release_full(self, request_clear);
    return NULL;
}

static void let_run(const watchdog_tree *tree) {
    if (tree->serve)
        tree->serve(tree->context);
    g_usleep(POLL_MICROS);
}

/* A JVM is refused while its first thread is in a ptrace stop. */
static bool open_jvm(pid_t process, const watchdog_tree *tree, jvm_process *jvm, GError **error) {
    g_autofree char *maps = task_file(process, "maps");
    for (int i = 1; i <= OPEN_TRIES && maps && strstr(maps, "/libjvm.so"); i++) {
        let_run(tree);
        if (jvm_process_open(process, jvm, i == OPEN_TRIES ? error : NULL))
            return true;
    }
    return false;
}

static dump_set *parse(const GString *text, const char *name) {
    dump_set *set = dump_set_new();
    int file = memfd_create("dump", MFD_CLOEXEC);
    if (write(file, text->str, text->len) == (ssize_t)text->len) {
        g_autofree char *path = path_of_descriptor(file);
        g_autoptr(input) in = input_open(path);
        input_rename(in, name ? name : "the thread dump");
        threads_read(in, set);
    }
    close(file);
    return set;
}

static bool take_answer(jvm_dump *self, const request *asking, bool is_done, GError **error) {
    g_autofree char *path = path_of_descriptor(fileno(asking->text));
    g_autofree char *bytes = NULL;
    g_autoptr(GString) text =
        g_string_new(g_file_get_contents(path, &bytes, NULL, NULL) ? bytes : "");
    g_autoptr(dump_set) set = parse(text, NULL);
    if (set->dumps->len > 0)
        g_string_append(self->text, text->str);
    else
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            is_done && asking->error
                                ? asking->error->message
                                : "it does not answer, as when a thread never reaches a safepoint");
    return set->dumps->len > 0;
}

bool jvm_dump_add(jvm_dump *self, pid_t process, const watchdog_tree *tree, GError **error) {
    jvm_process jvm;
    if (!open_jvm(process, tree, &jvm, error))
        return false;
    FILE *text = fdopen(memfd_create("dump", MFD_CLOEXEC), "w");
    if (!text) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
        close(jvm.tmp);
        return false;
    }
    request *asking = g_atomic_rc_box_new(request);
    *asking = (request){jvm, .text = text};
    GThread *asker = g_thread_new("thread dump", ask, g_atomic_rc_box_acquire(asking));
    gint64 deadline = g_get_monotonic_time() + PATIENCE;
    bool is_done;
    while (!(is_done = g_atomic_int_get(&asking->is_done)) && g_get_monotonic_time() < deadline)
        let_run(tree);
    if (is_done)
        g_thread_join(asker);
    else
        g_thread_unref(asker);
    fflush(text);
    bool is_added = take_answer(self, asking, is_done, error);
    g_atomic_rc_box_release_full(asking, request_clear);
    return is_added;
}

jvm_dump *jvm_dump_new(void) {
    jvm_dump *self = g_new0(jvm_dump, 1);
    self->text = g_string_new(NULL);
    return self;
}

void jvm_dump_free(jvm_dump *self) {
    g_string_free(self->text, TRUE);
    g_free(self->saved_path);
    g_free(self);
}

/* Of a running thread, only where it started is the same in every run. */
static char *place_of_java_thread(const dump_thread *thread) {
    const java_stack *stack = thread->stack;
    const java_frame *site = stack->frames[activity_telling_depth(stack)];
    if (thread->activity != DOING_RUN)
        return g_strdup_printf("%s:%u", site->method, site->line);
    for (unsigned depth = 0; depth < stack->depth; depth++) {
        if (!(stack->frames[depth]->traits & FRAME_PLUMBING))
            site = stack->frames[depth];
    }
    return g_strdup_printf("%s (running)", site->method);
}

/* A build tool's JVM comes before those that it starts, and only waits for them. */
static const thread_dump *telling_dump(const dump_set *set) {
    for (EACH_OF(thread_dump, dump, set->dumps)) {
        if (dump->cycles->len > 0)
            return dump;
    }
    return set->dumps->pdata[set->dumps->len - 1];
}

char *jvm_dump_signature(const jvm_dump *self, bool *has_cycle) {
    g_autoptr(dump_set) set = parse(self->text, NULL);
    history_complete(set);
    const thread_dump *dump = telling_dump(set);
    *has_cycle = dump->cycles->len > 0;
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    for (EACH_THREAD(thread, dump->threads)) {
        bool is_in_program = thread->stack->site < thread->stack->depth;
        if (thread->stack->depth && (*has_cycle ? thread->is_in_cycle : is_in_program))
            g_ptr_array_add(places, place_of_java_thread(thread));
    }
    g_autofree char *list = scene_list_places(places);
    return g_strconcat(*has_cycle ? "Java deadlock" : "Java hang", places->len ? " in " : "", list,
                       NULL);
}

bool jvm_dump_save(jvm_dump *self, const char *path, GError **error) {
    if (!write_file(path, self->text->str, (gssize)self->text->len, 0600, error))
        return false;
    g_free(self->saved_path);
    self->saved_path = g_strdup(path);
    return true;
}

void jvm_dump_report(jvm_dump *self, report_finding *finding) {
    g_autoptr(dump_set) set = parse(self->text, self->saved_path);
    threads_analyze(set, report_under_finding(finding));
    report_add_detail(finding, "thread_dump", report_name(self->saved_path));
    if (self->saved_path) {
        g_autofree char *path = shell_word(self->saved_path);
        report_add_command(finding, "inquest threads %s", path);
    }
}
