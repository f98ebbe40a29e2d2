#include "process/jvm_process.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <linux/openat2.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REFUSE(error, ...) (g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, __VA_ARGS__), false)

/* Empty if it cannot be read. NULs become newlines. */
static char *read_about(pid_t pid, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text;
    gsize length;
    if (!g_file_get_contents(path, &text, &length, NULL))
        return g_strdup("");
    for (char *at = text; (at = memchr(at, 0, length - (size_t)(at - text)));)
        *at = '\n';
    return text;
}

/* The number in that column of a line of `status`, or in its last. 0 if there is no such line. */
static guint64 status_number(const char *status, const char *label, int column, unsigned base) {
    g_autofree char *start = g_strdup_printf("\n%s:", label);
    char *at = strstr(status, start);
    guint64 number = 0;
    for (at = at ? at + strlen(start) : NULL; at && *at == '\t' && column >= 0; column--)
        number = g_ascii_strtoull(at, &at, base);
    return number;
}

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
    g_autofree char *status = read_about(pid, "status");
    if (!*status || strstr(status, "\nState:\tZ"))
        return REFUSE(error, "there is no such process");
    pid_t leader = (pid_t)status_number(status, "Tgid", 0, 10);
    if (leader != pid)
        return REFUSE(error, "that is a thread of process %d", leader);
    pid_t own_pid = (pid_t)status_number(status, "NSpid", G_MAXINT, 10);
    *jvm = (jvm_process){pid, own_pid ? own_pid : pid, (uid_t)status_number(status, "Uid", 1, 10),
                         (gid_t)status_number(status, "Gid", 1, 10), -1};
    if (geteuid() != 0 && geteuid() != jvm->user)
        return REFUSE(error, "it belongs to another user (%u): run this as that user", jvm->user);
    g_autofree char *maps = read_about(pid, "maps");
    if (!*maps)
        return REFUSE(error,
                      "cannot read its memory map: run this as its user (%u), or with "
                      "CAP_SYS_PTRACE",
                      jvm->user);
    if (strstr(maps, "/libj9vm"))
        return REFUSE(error, "it is OpenJ9, not HotSpot: give this command one of its javacores");
    if (!strstr(maps, "/libjvm.so"))
        return REFUSE(error, "it is not a HotSpot JVM");
    if (strstr(status, "\nState:\tT") || strstr(status, "\nState:\tt"))
        return REFUSE(error, "it is stopped, and cannot answer until it continues");
    jvm->tmp = open_tmp(pid);
    return jvm->tmp >= 0 || REFUSE(error, "cannot open its /tmp: %s", g_strerror(errno));
}

/* A program that embeds a JVM may catch the signal for ends of its own. The JVM then lacks the
 * thread that would serve it, which shows wherever threads have names: from late JDK 8 on. */
static bool lacks_signal_thread(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    bool has_names = false;
    for (const char *task; tasks && (task = g_dir_read_name(tasks));) {
        g_autofree char *file = g_strdup_printf("task/%s/comm", task);
        g_autofree char *name = read_about(pid, file);
        if (g_str_has_prefix(name, "Signal Dispatch"))
            return false;
        has_names |= g_str_equal(name, "VM Thread\n");
    }
    /* The launcher's own threads, and on an old JDK all threads, are named after it. */
    g_autofree char *program = read_about(pid, "comm");
    return has_names || !g_str_equal(program, "java\n");
}

bool jvm_process_send_quit(const jvm_process *jvm, GError **error) {
    g_autofree char *arguments = read_about(jvm->pid, "cmdline");
    if (strstr(arguments, "\n-XX:+DisableAttachMechanism\n"))
        return REFUSE(error, "it runs with -XX:+DisableAttachMechanism");
    g_autofree char *status = read_about(jvm->pid, "status");
    bool catches = status_number(status, "SigCgt", 0, 16) & 1U << (SIGQUIT - 1);
    if (!catches || lacks_signal_thread(jvm->pid))
        return REFUSE(error,
                      "it does not listen, and its JVM does not catch SIGQUIT, so it was not "
                      "signalled: it may be starting, or run with -Xrs");
    return kill(jvm->pid, SIGQUIT) == 0 || REFUSE(error, "cannot signal it: %s", g_strerror(errno));
}
