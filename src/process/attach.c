/*
 * A JVM starts to listen on /tmp/.java_pidN when it gets SIGQUIT and finds /tmp/.attach_pidN. Both
 * are in its own /tmp and have its own idea of its pid, so from outside a container we reach them
 * through /proc, and need enter no namespace.
 */
#include "process/attach.h"

#include "process/peer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LISTEN_SECONDS = 10,
    PATIENCE_SECONDS = 120,
    POLL_MICROS = 10000,
    BLOCK_SIZE = 1 << 16
};

typedef struct identity {
    uid_t user;
    gid_t group;
} identity;

/* A JVM heeds only its own user, and root is nobody inside a user namespace. Returns who we were.
 * Where we cannot change, the JVM's answer says what comes of it. */
static identity become(identity other) {
    identity before = {geteuid(), getegid()};
    if (before.user == 0 && setegid(other.group) == 0 && seteuid(other.user) != 0)
        g_debug("cannot act as user %u", other.user);
    return before;
}

static void return_to(identity before) {
    if (seteuid(before.user) != 0 || setegid(before.group) != 0)
        g_error("cannot return to user %u", before.user);
}

static int create_in_tmp(const jvm_process *jvm, const char *name, GError **error) {
    identity ours = become((identity){jvm->user, jvm->group});
    int fd = openat(jvm->tmp, name, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int cause = errno;
    return_to(ours);
    if (fd < 0)
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(cause), "cannot write in its /tmp: %s",
                    g_strerror(cause));
    return fd;
}

static GSocket *connect_to(const jvm_process *jvm, GError **error) {
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/.java_pid%d", jvm->tmp, jvm->own_pid);
    struct stat about;
    if (lstat(path, &about) != 0 || !S_ISSOCK(about.st_mode)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED, "it does not listen");
        return NULL;
    }
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    identity ours = become((identity){jvm->user, jvm->group});
    GSocket *socket = peer_connect(address, jvm->pid, PATIENCE_SECONDS, error);
    return_to(ours);
    return socket;
}

static GSocket *await_listener(const jvm_process *jvm, GError **error) {
    gint64 deadline = g_get_monotonic_time() + LISTEN_SECONDS * G_TIME_SPAN_SECOND;
    while (g_get_monotonic_time() < deadline) {
        g_usleep(POLL_MICROS);
        GSocket *socket = connect_to(jvm, NULL);
        if (socket)
            return socket;
    }
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                "it did not start to listen within %d s. It may have printed a dump on its own "
                "standard output instead",
                LISTEN_SECONDS);
    return NULL;
}

static GSocket *connect_or_start(const jvm_process *jvm, GError **error) {
    g_autoptr(GError) refusal = NULL;
    GSocket *socket = connect_to(jvm, &refusal);
    if (socket || !g_error_matches(refusal, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED)) {
        if (refusal)
            g_propagate_error(error, g_steal_pointer(&refusal));
        return socket;
    }
    g_clear_error(&refusal);
    g_autofree char *request = g_strdup_printf(".attach_pid%d", jvm->own_pid);
    int fd = create_in_tmp(jvm, request, &refusal);
    if (fd < 0 && refusal->code != G_IO_ERROR_EXISTS) { /* another tool may be asking too */
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    socket = jvm_process_send_quit(jvm, error) ? await_listener(jvm, error) : NULL;
    if (fd >= 0) {
        close(fd);
        unlinkat(jvm->tmp, request, 0);
    }
    return socket;
}

/* The answer is a status on a line, 0 for success, and then the output or the complaint. */
static bool receive(GSocket *socket, FILE *out, GError **error) {
    g_autoptr(GString) answer = g_string_new(NULL);
    char block[BLOCK_SIZE];
    gssize size;
    bool is_good = false;
    while ((size = g_socket_receive(socket, block, sizeof block, NULL, error)) > 0) {
        g_string_append_len(answer, block, size);
        if (!is_good && (is_good = g_str_has_prefix(answer->str, "0\n")))
            g_string_erase(answer, 0, 2);
        if (is_good) {
            fwrite(answer->str, 1, answer->len, out);
            g_string_truncate(answer, 0);
        } else if (answer->len > sizeof block) {
            break;
        }
    }
    if (size < 0)
        g_prefix_error(error, "it does not answer, as when a thread never reaches a safepoint: ");
    else if (!is_good)
        g_set_error(error, G_IO_ERROR, answer->len ? G_IO_ERROR_NOT_SUPPORTED : G_IO_ERROR_CLOSED,
                    "it refused: %s", answer->len ? g_strstrip(answer->str) : "it hung up");
    return size >= 0 && is_good;
}

bool attach_run(const jvm_process *jvm, const char *operation, const char *argument, FILE *out,
                GError **error) {
    g_autoptr(GSocket) socket = connect_or_start(jvm, error);
    /* The protocol's version, the operation and three arguments, each ended by a NUL. */
    g_autoptr(GString) request = g_string_new(NULL);
    g_string_printf(request, "1%c%s%c%s%c%c%c", 0, operation, 0, argument, 0, 0, 0);
    return socket && g_socket_send(socket, request->str, request->len, NULL, error) >= 0 &&
           receive(socket, out, error);
}

bool attach_run_to_file(const jvm_process *jvm, const char *command, FILE *out, GError **error) {
    g_autofree char *name = g_strdup_printf(".inquest-%08x", g_random_int());
    int fd = create_in_tmp(jvm, name, error); /* so that only its user can read it */
    if (fd < 0)
        return false;
    g_autofree char *line = g_strdup_printf("%s /tmp/%s", command, name);
    g_autofree char *reply = NULL;
    size_t length = 0;
    FILE *replies = open_memstream(&reply, &length);
    bool is_done = attach_run(jvm, "jcmd", line, replies, error);
    fclose(replies);
    unlinkat(jvm->tmp, name, 0);
    if (is_done && !(is_done = g_str_has_prefix(reply, "Created")))
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "it said: %s", g_strstrip(reply));
    char block[BLOCK_SIZE];
    for (ssize_t size; is_done && (size = read(fd, block, sizeof block)) > 0;)
        fwrite(block, 1, (size_t)size, out);
    close(fd);
    return is_done;
}
