/* Has gdb print the user's expressions. */
#include "process/files.h"
#include "process/words.h"
#include "stress/watchdog/scene.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 60, /* for each of gdb's steps: it may have much to read */
    MOST_PROCESSES = 3,
};

#define MARK "@@inquest@@"

static void add_command(GStrvBuilder *words, const char *verb, const char *object) {
    g_autofree char *command = g_strconcat(verb, object, NULL);
    g_strv_builder_add_many(words, "-ex", command, NULL);
}

/* A mark stands before each answer, and after the last. */
static GStrv command_for(const watchdog *owner, const scene_thread *thread, const char *socket) {
    static const char *const settings[] = {"debuginfod enabled off", "sysroot /",
                                           "may-call-functions off", "print array-indexes on",
                                           "remotetimeout 60",       "max-value-size 16777216"};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, owner->gdb, "-nx", "-batch", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        add_command(words, "set ", settings[i]);
    g_autofree char *program = g_strdup_printf("/proc/%d/exe", thread->about.id);
    add_command(words, "file ", program);
    add_command(words, "target remote ", socket);
    const scene_frame *site = scene_site(thread);
    if (site && site->function)
        add_command(words, "frame function ", site->function);
    for (char **expression = owner->shown; *expression; expression++) {
        add_command(words, "echo ", MARK);
        add_command(words, "print ", *expression);
    }
    add_command(words, "echo ", MARK);
    add_command(words, "disconnect", "");
    return g_strv_builder_end(words);
}

static GSocket *listen_at(const char *path, GError **error) {
    g_autoptr(GSocket) door = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    if (!door || !g_socket_bind(door, address, FALSE, error) || !g_socket_listen(door, error))
        return NULL;
    return g_steal_pointer(&door);
}

/* gdb holds the other end of `lifeline`, so that we wait no longer than it lives. */
static void serve(const scene_thread *thread, int door, int lifeline) {
    GPollFD events[] = {{door, G_IO_IN, 0}, {lifeline, G_IO_HUP, 0}};
    TEMP_FAILURE_RETRY(g_poll(events, G_N_ELEMENTS(events), PATIENCE_SECONDS * 1000));
    int socket = events[0].revents ? accept4(door, NULL, NULL, SOCK_CLOEXEC) : -1;
    if (socket < 0)
        return;
    const struct timeval patience = {PATIENCE_SECONDS, 0};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    scene_serve_gdb(thread, socket);
    close(socket);
}

static char *run_gdb(const watchdog *owner, const scene_thread *thread, const char *socket,
                     GError **error) {
    g_autoptr(GSocket) door = listen_at(socket, error);
    g_auto(GStrv) command = command_for(owner, thread, socket);
    int output = memfd_create("gdb", MFD_CLOEXEC), lifeline;
    GPid gdb;
    char *text = NULL;
    if (door && g_spawn_async_with_pipes_and_fds(
                    NULL, AS_WORDS(command), NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, -1,
                    output, output, NULL, NULL, 0, &gdb, &lifeline, NULL, NULL, error)) {
        serve(thread, g_socket_get_fd(door), lifeline);
        kill(gdb, SIGKILL); /* it has printed all before it hangs up */
        TEMP_FAILURE_RETRY(waitpid(gdb, NULL, 0));
        close(lifeline);
        g_autofree char *path = path_of_descriptor(output);
        g_file_get_contents(path, &text, NULL, error);
    }
    close(output);
    return text;
}

static char *ask(const watchdog *owner, const scene_thread *thread, GError **error) {
    g_autofree char *directory = g_dir_make_tmp("inquest-XXXXXX", error);
    if (!directory)
        return NULL;
    g_autofree char *socket = g_build_filename(directory, "gdb", NULL);
    char *text = run_gdb(owner, thread, socket, error);
    g_unlink(socket);
    g_rmdir(directory);
    return text;
}

/* Sets the answers, unless there are better ones. Returns whether any is a value. */
static bool take_answers(watchdog_scene *self, const scene_thread *thread) {
    g_autoptr(GError) error = NULL;
    g_autofree char *text = ask(self->owner, thread, &error);
    g_auto(GStrv) parts = g_strsplit(text ? text : "", MARK, -1);
    guint count = g_strv_length(self->owner->shown), answered = g_strv_length(parts);
    g_auto(GStrv) answers = g_new0(char *, count + 1);
    bool has_value = false;
    for (guint i = 0; i < count; i++) {
        const char *said = i + 2 < answered ? g_strstrip(parts[i + 1])
                           : error          ? error->message
                                            : "no answer";
        const char *value = *said == '$' ? strstr(said, " =") : NULL;
        answers[i] = value ? g_strchug(g_strdup(value + 2))
                           : g_strdelimit(g_strdup_printf("<gdb: %s>", said), "\n", ' ');
        has_value |= value != NULL;
    }
    if (has_value || !self->answers) {
        g_strfreev(self->answers);
        self->answers = g_steal_pointer(&answers);
    }
    return has_value;
}

static int compare_suspicions(const void *a, const void *b) {
    return scene_suspicion(*(scene_thread *const *)b) - scene_suspicion(*(scene_thread *const *)a);
}

/* At a hang it is not known which process has the variables, so the likeliest few are tried. */
void scene_ask_gdb(watchdog_scene *self) {
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (EACH_OF(scene_process, process, self->processes))
        g_ptr_array_extend(threads, process->threads, NULL, NULL);
    g_ptr_array_sort(threads, compare_suspicions);
    if (self->death.thread)
        g_ptr_array_insert(threads, 0, self->death.thread);
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    for (EACH_OF(scene_thread, thread, threads)) {
        if (thread->process->memory && g_hash_table_size(tried) < MOST_PROCESSES &&
            g_hash_table_add(tried, thread->process) && take_answers(self, thread))
            return;
    }
}
