/* What /proc says of a running JVM, which may be in other namespaces than ours. */
#ifndef INQUEST_PROCESS_JVM_PROCESS_H
#define INQUEST_PROCESS_JVM_PROCESS_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct jvm_process {
    pid_t pid;
    pid_t own_pid; /* as it sees itself */
    uid_t user;
    gid_t group;
    int tmp; /* its /tmp, open */
} jvm_process;

/* Fails for anything but a HotSpot JVM that we may look into. Else the caller closes `tmp`. */
bool jvm_process_open(pid_t pid, jvm_process *jvm, GError **error);

/* Sends SIGQUIT, provided that HotSpot will catch it: it kills anything else. */
bool jvm_process_send_quit(const jvm_process *jvm, GError **error);

#endif
