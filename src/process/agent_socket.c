/* The client's side of the agent's socket: one line out, one line back. */
#include "process/agent.h"

#include "process/peer.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

enum {
    PATIENCE_SECONDS = 300, /* opening a window takes a snapshot of the whole heap */
    LONGEST_ANSWER = 8192
};

static GSocket *connect_to(pid_t pid, GError **error) {
    g_autofree char *name = g_strdup_printf("inquest-%d", pid);
    g_autoptr(GSocketAddress) address =
        g_unix_socket_address_new_with_type(name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
    g_autoptr(GError) refusal = NULL;
    GSocket *socket = peer_connect(address, pid, PATIENCE_SECONDS, &refusal);
    if (socket)
        return socket;

    if (kill(pid, 0) != 0 && errno == ESRCH)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no such process");
    else if (g_error_matches(refusal, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED))
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "it does not carry the agent: start it with `inquest record --delay never`, "
                    "and give the JVM's own process id");
    else
        g_propagate_error(error, g_steal_pointer(&refusal));
    return NULL;
}

static char *receive_line(GSocket *socket, GError **error) {
    char line[LONGEST_ANSWER];
    for (size_t length = 0; length < sizeof line;) {
        gssize received =
            g_socket_receive(socket, line + length, sizeof line - length, NULL, error);
        if (received < 0)
            return NULL;
        if (received == 0)
            break;
        length += (size_t)received;
        const char *end = memchr(line, '\n', length);
        if (end)
            return g_strndup(line, (size_t)(end - line));
    }
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "the agent did not finish its answer");
    return NULL;
}

static char *converse(pid_t pid, const char *request, GError **error) {
    g_autoptr(GSocket) socket = connect_to(pid, error);
    g_autofree char *line = g_strconcat(request, "\n", NULL);
    if (!socket || g_socket_send(socket, line, strlen(line), NULL, error) < 0)
        return NULL;
    g_autofree char *answer = receive_line(socket, error);
    if (!answer)
        return NULL;
    if (g_str_has_prefix(answer, "ok "))
        return g_strdup(answer + strlen("ok "));
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                        answer + (g_str_has_prefix(answer, "error ") ? strlen("error ") : 0));
    return NULL;
}

char *agent_ask(pid_t pid, const char *request, GError **error) {
    char *answer = converse(pid, request, error);
    if (!answer)
        g_prefix_error(error, "process %d: ", pid);
    return answer;
}
