#include "process/jvm_process.h"

#include "process/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <linux/openat2.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REFUSE(error, ...) (g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, __VA_ARGS__), false)

/* A link in a container must not lead out of it. */
static int open_tmp(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/root", pid);
    int root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return -1;
    struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    int tmp = openat(root, "tmp", (int)how.flags | O_NOFOLLOW);
    if (tmp < 0 && errno == ENOTDIR)
        tmp = (int)syscall(SYS_openat2, root, "tmp", &how, sizeof how);
    int cause = errno;
    close(root);
    errno = cause;
    return tmp;
}

bool jvm_process_open(pid_t pid, jvm_process *jvm, GError **error) {
    task about;
    if (!task_read(pid, &about) || about.wait == TASK_ENDED)
        return REFUSE(error, "there is no such process");
    if (about.process != pid)
        return REFUSE(error, "that is a thread of process %d", about.process);
    *jvm = (jvm_process){pid, about.own_id ? about.own_id : pid, about.user, about.group, -1};
    if (geteuid() != 0 && geteuid() != jvm->user)
        return REFUSE(error, "it belongs to another user (%u): run this as that user", jvm->user);
    g_autofree char *maps = task_file(pid, "maps");
    if (!maps || !*maps)
        return REFUSE(error,
                      "cannot read its memory map: run this as its user (%u), or with "
                      "CAP_SYS_PTRACE",
                      jvm->user);
    if (strstr(maps, "/libj9vm"))
        return REFUSE(error, "it is OpenJ9, not HotSpot: give this command one of its javacores");
    if (!strstr(maps, "/libjvm.so"))
        return REFUSE(error, "it is not a HotSpot JVM");
    if (about.state == 'T' || about.state == 't')
        return REFUSE(error, "it is stopped, and cannot answer until it continues");
    jvm->tmp = open_tmp(pid);
    return jvm->tmp >= 0 || REFUSE(error, "cannot open its /tmp: %s", g_strerror(errno));
}

/* A program that embeds a JVM may catch the signal for ends of its own. The JVM then lacks the
 * thread that would serve it, which shows wherever threads have names: from late JDK 8 on. */
static bool lacks_signal_thread(const task *first) {
    g_autoptr(GArray) threads = task_threads(first->process);
    bool has_names = false;
    for (guint i = 0; i < threads->len; i++) {
        task each;
        if (!task_read(g_array_index(threads, pid_t, i), &each))
            continue;
        if (g_str_has_prefix(each.name, "Signal Dispatch"))
            return false;
        has_names |= g_str_equal(each.name, "VM Thread");
    }
    /* The launcher's own threads, and on an old JDK all threads, are named after it. */
    return has_names || !g_str_equal(first->name, "java");
}

bool jvm_process_send_quit(const jvm_process *jvm, GError **error) {
    g_autofree char *arguments = task_file(jvm->pid, "cmdline");
    if (arguments && strstr(arguments, "\n-XX:+DisableAttachMechanism\n"))
        return REFUSE(error, "it runs with -XX:+DisableAttachMechanism");
    task about;
    if (!task_read(jvm->pid, &about) || !signal_is_in(about.caught, SIGQUIT) ||
        lacks_signal_thread(&about))
        return REFUSE(error,
                      "it does not listen, and its JVM does not catch SIGQUIT, so it was not "
                      "signalled: it may be starting, or run with -Xrs");
    return kill(jvm->pid, SIGQUIT) == 0 || REFUSE(error, "cannot signal it: %s", g_strerror(errno));
}
