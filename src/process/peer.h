/* Connecting to a socket that one particular process listens on. */
#ifndef INQUEST_PROCESS_PEER_H
#define INQUEST_PROCESS_PEER_H

#include <gio/gio.h>

/* Fails unless `pid` is the listener, and belongs to this user or this user is root. */
GSocket *peer_connect(GSocketAddress *address, pid_t pid, unsigned patience_seconds,
                      GError **error);

#endif
