#include "process/peer.h"

#include <stdbool.h>
#include <unistd.h>

/* Anyone can take a free name, so ask the kernel who is behind it. */
static bool check_peer(GSocket *socket, pid_t pid, GError **error) {
    g_autoptr(GCredentials) peer = g_socket_get_credentials(socket, error); /* SO_PEERCRED */
    if (!peer)
        return false;
    pid_t listener = g_credentials_get_unix_pid(peer, NULL);
    uid_t owner = g_credentials_get_unix_user(peer, NULL);
    if (listener != pid)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "its socket is held by another process (%d)", listener);
    else if (geteuid() != 0 && owner != geteuid())
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "it belongs to another user (%u): run this as that user", owner);
    else
        return true;
    return false;
}

GSocket *peer_connect(GSocketAddress *address, pid_t pid, unsigned patience_seconds,
                      GError **error) {
    g_autoptr(GSocket) socket =
        g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, error);
    if (!socket)
        return NULL;
    g_socket_set_timeout(socket, patience_seconds);
    bool is_connected =
        g_socket_connect(socket, address, NULL, error) && check_peer(socket, pid, error);
    return is_connected ? g_steal_pointer(&socket) : NULL;
}
