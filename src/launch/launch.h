/* What `inquest record` and the library that it preloads agree on. */
#ifndef INQUEST_LAUNCH_LAUNCH_H
#define INQUEST_LAUNCH_LAUNCH_H

#define LAUNCH_LIBRARY "libinquest-launch.so"
#define LAUNCH_AGENT_LIBRARY "libinquest-agent.so"

/* Holds what follows "-agentpath:": the agent's path, "=", and its options. */
#define LAUNCH_VARIABLE "INQUEST_AGENT"

#endif
