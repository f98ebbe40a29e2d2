/* Getting the agent into other programs, and talking to it there. */
#ifndef INQUEST_PROCESS_AGENT_H
#define INQUEST_PROCESS_AGENT_H

#include <glib.h>
#include <sys/types.h>

/* Appends one of the agent's options, escaped. `value` may be NULL. */
void agent_add_option(GString *options, const char *name, const char *value);

/* Where the agent and the launcher's library are installed. The caller frees it. */
char *agent_directory(GError **error);

/* Our environment, changed so that every JVM started in it loads the agent with these options. */
char **agent_environment(const char *options, GError **error);

/* Sends one line to the agent in a running JVM, and returns its answer without the "ok ". */
char *agent_ask(pid_t pid, const char *request, GError **error);

#endif
